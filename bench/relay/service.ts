import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { Client, credentials } from "@grpc/grpc-js";
import { METHODS } from "../../src/middleware/wire/methods.ts";

const PRE_CREDENTIALS = 1;
const ALLOW = 1;
const HIDDEN = new Set(["authorization", "host", "content-length"]);

export type Stage = (request: IncomingMessage, body: Buffer, next: (body: Buffer) => void) => void;

/** Gives a stage that makes one unary grpc-js call for each request. */
export function connectService(url: string): Stage {
  const options = { "grpc.enable_channelz": 0, "grpc.enable_retries": 0 };
  const client = new Client(new URL(url).host, credentials.createInsecure(), options);
  const { path: method, requestSerialize, responseDeserialize } = METHODS.request;

  return (request, body, next) => {
    const [host, port] = request.headers.host!.split(":");
    const [path, query] = request.url!.split("?");
    const shown = Object.entries(request.headers).filter(([name]) => !HIDDEN.has(name));
    const evaluation = {
      phase: PRE_CREDENTIALS,
      context: { requestId: randomUUID(), sandboxId: "bench" },
      target: { scheme: "https", host, port: Number(port), method: request.method, path, query },
      headers: shown.map(([name, value]) => ({ name, value: String(value) })),
      body,
    };
    client.makeUnaryRequest(method, requestSerialize, responseDeserialize, evaluation, (_error, result) => {
      if (result?.decision === ALLOW) next(body);
      else request.socket.destroy();
    });
  };
}
