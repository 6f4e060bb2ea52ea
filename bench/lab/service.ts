// A middleware service that looks at as much as its config says, and allows everything.
import { defineMiddleware, serve } from "../../src/sdk/index.ts";

async function look(message, mode) {
  if (mode === "stream") return { stream() {} };
  if (mode === "whole") await message.bytes();
  return undefined;
}

const HANDLERS = {
  request: (request, { mode }) => look(request, mode),
  response: (response, { mode }) => look(response, mode),
  clientMessage() {},
};

const [generation, handler] = process.argv.slice(2);
const middleware = defineMiddleware({ name: "bench", [handler]: HANDLERS[handler] });
const { url } = await serve(middleware, { listen: "127.0.0.1:0", legacy: generation === "legacy" });
console.log(`serving ${url}`);
