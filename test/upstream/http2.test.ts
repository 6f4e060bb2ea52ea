import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect, constants, createSecureServer, type ServerHttp2Stream } from "node:http2";
import { buffer } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { secureTunnel } from "../support/client.ts";
import { listen, originCa } from "../support/origin.ts";
import { allowing, startEmbedded } from "../support/proxy.ts";

const HOST = "api.shop.example";
const SIZE = 600_000;

async function slowReaderOf(onStream: (stream: ServerHttp2Stream) => void) {
  const server = createSecureServer(originCa.issue(HOST));
  server.on("stream", onStream);
  const { port } = await listen(server);
  const proxy = await startEmbedded({ policy: allowing({ host: HOST, port }), hosts: [HOST] });
  const socket = await secureTunnel(proxy, HOST, port, { ALPNProtocols: ["h2"] });
  const settings = { initialWindowSize: 16_384 };
  const session = connect(`https://${HOST}:${port}`, { createConnection: () => socket, settings });
  onTestFinished(() => session.destroy());
  return session.on("error", () => {});
}

test("a slow reader gets the whole of an early answer, though it goes on uploading", async () => {
  const answered = Promise.withResolvers<void>();
  const answer = async (stream: ServerHttp2Stream) => {
    stream.on("error", () => {}).respond();
    stream.write("a");
    await delay(50);
    await once(stream.end(Buffer.alloc(SIZE - 1)), "finish");
    // A reset with code 0 asks the client to stop sending (RFC 9113, section 8.1).
    stream.close(0);
  };
  const session = await slowReaderOf((stream) => answered.resolve(answer(stream)));

  const stream = session.request({ ":method": "POST" });
  stream.on("error", () => {}).write("first");
  await answered.promise;
  await delay(100);
  stream.write("late");
  await delay(100);
  expect((await buffer(stream.iterator({ destroyOnReturn: false }))).length).toBe(SIZE);
});

test.each([undefined, new Error("a fault")])(
  "a slow reader gets the whole of an answer whose origin then leaves: %s",
  async (error) => {
    const left = Promise.withResolvers<void>();
    const answer = async (stream: ServerHttp2Stream) => {
      const origin = stream.session!.on("error", () => {});
      stream.respond();
      stream.write("a");
      await delay(50);
      await once(stream.end(Buffer.alloc(SIZE - 1)), "close");
      await delay(50);
      origin.destroy(error);
    };
    const session = await slowReaderOf((stream) => left.resolve(answer(stream)));

    const stream = session.request().on("error", () => {});
    await left.promise;
    await delay(100);
    expect((await buffer(stream)).length).toBe(SIZE);
  },
);

describe("an upload of unknown length that the origin turns away", () => {
  /** The origin refuses the first stream once it has had `first`. The client sends the rest only after that. */
  async function upload(first: Buffer) {
    const refused = Promise.withResolvers<void>();
    let streams = 0;
    const session = await slowReaderOf((stream) => {
      stream.on("error", () => {});
      if (++streams > 1) return void buffer(stream).then((bytes) => (stream.respond(), stream.end(bytes)));
      let received = 0;
      stream.on("close", refused.resolve).on("data", (chunk) => {
        if ((received += chunk.length) === first.length) stream.close(constants.NGHTTP2_REFUSED_STREAM);
      });
    });
    const stream = session.request({ ":method": "POST" }).on("error", () => {});
    const response = once(stream, "response");
    stream.write(first);
    await refused.promise;
    await delay(50);
    stream.end("the rest");
    return { status: (await response)[0][":status"], stream, streams };
  }

  test("is sent again whole", async () => {
    const first = randomBytes(1024 * 1024);
    const { status, stream } = await upload(first);
    expect(status).toBe(200);
    expect((await buffer(stream)).equals(Buffer.concat([first, Buffer.from("the rest")]))).toBe(true);
  });

  test("fails if more had gone out than is kept", async () => {
    expect(await upload(randomBytes(1024 * 1024 + 1))).toMatchObject({ status: 502, streams: 1 });
  });
});
