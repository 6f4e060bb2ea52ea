// The soak's middleware service. Usage: service.ts PORT
import { defineMiddleware, serve } from "sallyport/middleware";
import { FORBIDDEN, SECRET, inspected } from "./content.ts";

function judge(bytes) {
  const text = bytes.toString();
  if (text.includes(SECRET)) process.send({ violation: "the middleware was shown the secret" });
  return text.includes(FORBIDDEN) ? { deny: "forbidden" } : { replace: inspected(text) };
}

async function judgeHttp(message) {
  const head = judge(Buffer.from(JSON.stringify(message.headers)));
  if (head.deny) return head;
  const headers = { "x-inspected": "yes" };
  if (message.length === 0) return { headers };
  return message.canBuffer && message.length !== undefined
    ? { headers, ...judge(await message.bytes()) }
    : { headers, stream: judge };
}

const guard = defineMiddleware({
  name: "soak",
  maxPayloadBytes: 64 * 1024,
  request: judgeHttp,
  response: judgeHttp,
  clientMessage: (message) => judge(message.bytes()),
  serverMessage: (message) => judge(message.bytes()),
  // Bodies are cut off all the time here.
  onError() {},
});

const { port } = await serve(guard, { listen: `127.0.0.1:${process.argv[2]}`, log() {} });
process.on("disconnect", () => process.exit()).send({ ready: [port] });
