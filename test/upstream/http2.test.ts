import { once } from "node:events";
import { connect, createSecureServer, type ServerHttp2Stream } from "node:http2";
import { buffer } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { secureTunnel } from "../support/client.ts";
import { listen, originCa } from "../support/origin.ts";
import { allowing, startEmbedded } from "../support/proxy.ts";

const HOST = "api.shop.example";

test("a slow reader gets the whole of an early answer, though it goes on uploading", async () => {
  const size = 600_000;
  const answered = Promise.withResolvers<void>();
  const answer = async (stream: ServerHttp2Stream) => {
    stream.on("error", () => {}).respond();
    stream.write("a");
    await delay(50);
    await once(stream.end(Buffer.alloc(size - 1)), "finish");
    // A reset with code 0 asks the client to stop sending (RFC 9113, section 8.1).
    stream.close(0);
  };
  const server = createSecureServer(originCa.issue(HOST));
  server.on("stream", (stream: ServerHttp2Stream) => answered.resolve(answer(stream)));
  const { port } = await listen(server);
  const proxy = await startEmbedded({ policy: allowing({ host: HOST, port }), hosts: [HOST] });
  const socket = await secureTunnel(proxy, HOST, port, { ALPNProtocols: ["h2"] });
  const settings = { initialWindowSize: 16_384 };
  const session = connect(`https://${HOST}:${port}`, { createConnection: () => socket, settings });
  onTestFinished(() => session.destroy());

  const stream = session.on("error", () => {}).request({ ":method": "POST" });
  stream.on("error", () => {}).write("first");
  await answered.promise;
  await delay(100);
  stream.write("late");
  await delay(100);
  expect((await buffer(stream.iterator({ destroyOnReturn: false }))).length).toBe(size);
});
