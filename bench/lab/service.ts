// A middleware service that looks at as much as its config says, and allows everything.
import { defineMiddleware, serve, type HttpMessage, type HttpVerdict } from "../../src/sdk/index.ts";
import type { Generation, HandlerName } from "./lab.ts";

async function look(message: HttpMessage, { mode }: Record<string, unknown>): Promise<HttpVerdict | undefined> {
  if (mode === "stream") return { stream() {} };
  if (mode === "whole") await message.bytes();
  return undefined;
}

const HANDLERS = { request: look, response: look, clientMessage() {} };

const [generation, handler] = process.argv.slice(2) as [Generation, HandlerName];
const middleware = defineMiddleware({ name: "bench", [handler]: HANDLERS[handler] });
const { url } = await serve(middleware, { listen: "127.0.0.1:0", legacy: generation === "legacy" });
console.log(`serving ${url}`);
