// The built command under a heap cap. Buffers lie outside the heap, so the peak of resident memory is checked too.
import { createHash, randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { Readable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { WebSocketServer } from "ws";
import { dial, open, record, request, webSocket } from "../support/client.ts";
import { echo, startOrigin, type Handler } from "../support/origin.ts";
import { allowing, startCommand } from "../support/proxy.ts";
import { HOST, times } from "../support/site.ts";

const MIB = 1024 * 1024;
const BLOCK = randomBytes(MIB);

async function setUp({ handler = echo as Handler, tls = false, http2 = false, protocol = "rest", more = {} } = {}) {
  const origin = await startOrigin(handler, { tls, http2 });
  const proxy = await startCommand({
    policy: { ...allowing({ host: HOST, port: origin.port, protocol, access: "full" }), ...more },
    hosts: [HOST],
    nodeArgs: ["--max-old-space-size=64"],
  });
  const resident = (field: string) =>
    Number(readFileSync(`/proc/${proxy.child.pid}/status`, "utf8").split(`${field}:`)[1].trim().split(" ")[0]) * 1024;
  const before = resident("VmRSS");
  const grownMib = () => (resident("VmHWM") - before) / MIB;
  return { origin, proxy, grownMib, url: `${tls ? "https" : "http"}://${HOST}:${origin.port}` };
}

const blocks = (count: number) => Readable.from(Array(count).fill(BLOCK));

/** Lets the sender run ahead for a second first, which is time enough to send all of it. */
async function slowDigest(chunks: AsyncIterable<Buffer>, pauseMs = 1000) {
  await delay(pauseMs);
  const hash = createHash("sha1");
  for await (const chunk of chunks) hash.update(chunk);
  return hash.digest("hex");
}

describe.runIf(process.platform === "linux")("with 64 MiB of heap", () => {
  test.each([false, true])(
    "300 MiB go down and up to slow readers, whole (HTTP/2: %s)",
    { timeout: 180_000 },
    async (http2) => {
      const { proxy, url, grownMib } = await setUp({
        tls: true,
        http2,
        handler: async (incoming, response) =>
          incoming.method === "GET" ? blocks(300).pipe(response) : response.end(await slowDigest(incoming)),
      });
      const expected = await slowDigest(blocks(300), 0);
      expect(await slowDigest((await open(proxy, url, { http2 })).stream)).toBe(expected);
      expect((await request(proxy, url, { http2, body: blocks(300) })).text).toBe(expected);
      expect(grownMib()).toBeLessThan(150);
    },
  );

  test("a head without end is refused", async () => {
    const { proxy, url, grownMib } = await setUp();
    const socket = await dial(proxy.port, { allowHalfOpen: true });
    const seen = record(socket);
    socket.write(`GET ${url}/ HTTP/1.1\r\nX: `);
    const filler = Buffer.alloc(MIB, "a");
    for (let sent = 0; sent < 300; sent++) await new Promise((resolve) => socket.write(filler, resolve));
    expect(seen.text).toContain("head_bytes");
    expect((await request(proxy, url)).status).toBe(200);
    expect(grownMib()).toBeLessThan(150);
  });

  test("unfinished heads of many tiny headers cost little more than their size", async () => {
    const { proxy, url, grownMib } = await setUp();
    const head = `GET ${url}/ HTTP/1.1\r\n${"ab:cd\r\n".repeat(16_000)}`;
    await times(200, async () => {
      const socket = await dial(proxy.port);
      await new Promise((resolve) => socket.write(head, resolve));
    });
    expect((await request(proxy, url)).status).toBe(200);
    expect(grownMib()).toBeLessThan(150);
  });

  test("large requests do not pile up behind one that hangs", async () => {
    const { proxy, url, grownMib } = await setUp({
      handler: (incoming, response) => incoming.url === "/" && response.end(),
    });
    const flood = `GET ${url}/never HTTP/1.1\r\nX: ${"a".repeat(60_000)}\r\n\r\n`.repeat(1000);
    const sockets = await times(3, () => dial(proxy.port));
    await Promise.race([times(3, (nth) => new Promise((resolve) => sockets[nth].write(flood, resolve))), delay(2000)]);
    expect((await request(proxy, url)).status).toBe(200);
    expect(grownMib()).toBeLessThan(150);
  });

  test("a body in chunks of one byte is relayed", async () => {
    const { proxy, url, grownMib } = await setUp({
      handler: async (incoming, response) => response.end(await slowDigest(incoming)),
    });
    const socket = await dial(proxy.port);
    const seen = record(socket);
    socket.write(`POST ${url}/ HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n${"1\r\na\r\n".repeat(200_000)}0\r\n\r\n`);
    await expect.poll(() => seen.text).toContain(createHash("sha1").update("a".repeat(200_000)).digest("hex"));
    expect(grownMib()).toBeLessThan(150);
  });

  test("a WebSocket frame that announces a gigabyte is refused at its header", async () => {
    const { origin, proxy, url, grownMib } = await setUp({ protocol: "websocket" });
    new WebSocketServer({ server: origin.server });
    const { stream, closed } = await webSocket(proxy, url.replace("http", "ws"));
    stream.write(Buffer.from("81ff000000004000000000000000", "hex"));
    expect(await closed).toBe(1009);
    expect(grownMib()).toBeLessThan(150);
  });

  test("a gigabyte of zeros, compressed, is refused by the stage that would read it", async () => {
    const scan = { middleware: "sallyport/secrets", endpoints: { include: [HOST] } };
    const { proxy, url, grownMib } = await setUp({ more: { network_middlewares: { scan } } });
    const body = Buffer.concat(Array(1024).fill(gzipSync(Buffer.alloc(MIB))));
    const answer = await request(proxy, url, { body, headers: { "content-encoding": "gzip" } });
    expect(answer.json().hint).toContain("decompression_ratio");
    expect(grownMib()).toBeLessThan(150);
  });
});
