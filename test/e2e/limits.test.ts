// Sizes and counts, at the limit and one past it.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { Body } from "../../src/http/body.ts";
import { decodeBody } from "../../src/http/coding.ts";
import { DEFAULT_LIMITS } from "../../src/http/limits.ts";
import { converse, dial, overHttp2, record, request, webSocket, whole } from "../support/client.ts";
import { startSite, times } from "../support/site.ts";
import { ROOT } from "../support/tools.ts";

function refusedFor(limit: string, status: number) {
  return new RegExp(`^HTTP/1.1 ${status} [^]*set ${limit} under \\[limits\\]`);
}

test("the page of limits gives every limit with its default", () => {
  const units = { "": 1, KiB: 1024, MiB: 1024 ** 2, s: 1000, min: 60_000 };
  const page = readFileSync(join(ROOT, "docs/limits.md"), "utf8").split("## Fixed bounds")[0];
  const rows = [...page.matchAll(/^\| `(\w+)` +\| ([\d,]+) ?(\w*) +\|/gm)];
  const documented = rows.map(([, name, amount, unit]) => [name, Number(amount.replaceAll(",", "")) * units[unit]]);
  expect(documented).toEqual(Object.entries(DEFAULT_LIMITS));
});

test("connections", async () => {
  const { proxy, url } = await startSite({ limits: { connections: 3 } });
  const held = await times(3, () => dial(proxy.port));
  const get = `GET ${url}/ HTTP/1.1\r\nConnection: close\r\n\r\n`;
  expect(await converse(await dial(proxy.port), get)).toMatch(refusedFor("connections", 503));
  for (const socket of held) expect(await converse(socket, get)).toMatch(/^HTTP\/1.1 200 /);
});

test("head_bytes, in HTTP/1.1", async () => {
  const { proxy, url } = await startSite({ limits: { head_bytes: 1000 } });
  const send = async (size: number) => {
    const padding = "a".repeat(size - `${url}/ConnectioncloseX`.length);
    return converse(await dial(proxy.port), `GET ${url}/ HTTP/1.1\r\nConnection: close\r\nX: ${padding}\r\n\r\n`);
  };
  expect(await send(1000)).toMatch(/^HTTP\/1.1 200 /);
  expect(await send(1001)).toMatch(refusedFor("head_bytes", 431));
});

test("head_bytes, in HTTP/2", async () => {
  const { session, authority } = await startSite({ tls: true, limits: { head_bytes: 1000 } });
  const client = await session();
  const send = async (size: number) => {
    const x = "a".repeat(size - `:methodGET:path/:schemehttps:authority${authority}x`.length);
    return whole(await overHttp2(client, "/", { headers: { x } }));
  };
  expect((await send(1001)).json().hint).toContain("head_bytes");
  expect((await send(1000)).status).toBe(200);
});

test("head_bytes, in a response", async () => {
  const { proxy, url } = await startSite({
    limits: { head_bytes: 1000 },
    handler: ({ socket, url: path = "" }) =>
      socket.end(`HTTP/1.1 204 OK\r\nX: ${"a".repeat(Number(path.slice(1)) - "OKX".length)}\r\n\r\n`),
  });
  expect((await request(proxy, `${url}/1000`)).status).toBe(204);
  const refused = await request(proxy, `${url}/1001`);
  expect([refused.status, refused.json().hint]).toEqual([502, expect.stringContaining("head_bytes")]);
});

test("header_count, in heads and in trailers", async () => {
  const { proxy, url, completed } = await startSite({ limits: { header_count: 5 } });
  const send = async (headers: number, trailers: number) => {
    const head = `POST ${url}/ HTTP/1.1\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n${"X: 1\r\n".repeat(headers - 2)}`;
    return converse(await dial(proxy.port), `${head}\r\n0\r\n${"X: 1\r\n".repeat(trailers)}\r\n`);
  };
  expect(await send(5, 5)).toMatch(/^HTTP\/1.1 200 /);
  expect(await send(6, 0)).toMatch(refusedFor("header_count", 431));
  expect(await send(2, 6)).toMatch(refusedFor("header_count", 431));
  expect(await send(10, 0)).toMatch(refusedFor("header_count", 431));
  expect(await send(2, 10)).toMatch(refusedFor("header_count", 431));
  expect(await send(100, 0)).toMatch(/^HTTP\/1.1 431 [^]*header_count/);
  expect(completed).toHaveLength(1);
});

test("header_count, in HTTP/2", async () => {
  const client = await (await startSite({ tls: true, limits: { header_count: 5 } })).session();
  const send = async (count: number) => whole(await overHttp2(client, "/", { headers: { x: Array(count).fill("1") } }));
  expect((await send(6)).json().hint).toContain("header_count");
  expect((await send(5)).status).toBe(200);
});

test("path_bytes, which leaves out the query", async () => {
  const { proxy, url } = await startSite({ limits: { path_bytes: 10 } });
  expect((await request(proxy, `${url}/123456789?${"q".repeat(100)}`)).status).toBe(200);
  expect((await request(proxy, `${url}/1234567890`)).json().hint).toContain("path_bytes");
});

test("streams_per_connection, for pipelined requests", async () => {
  const { proxy, url } = await startSite({ limits: { streams_per_connection: 3 } });
  const send = async (count: number) =>
    converse(await dial(proxy.port), `${`GET ${url}/ HTTP/1.1\r\n\r\n`.repeat(count - 1)}GET ${url}/ HTTP/1.0\r\n\r\n`);
  expect((await send(3)).match(/HTTP\/1.1 200/g)).toHaveLength(3);
  expect(await send(4)).toMatch(refusedFor("streams_per_connection", 429));
});

test("streams_per_connection, for an HTTP/2 client that ignores the setting", async () => {
  const { proxy, origin, authority } = await startSite({ limits: { streams_per_connection: 3 } });
  const frame = (type: number, flags: number, id: number, payload = "") => {
    const head = Buffer.of(0, 0, payload.length, type, flags, 0, 0, 0, id);
    return head.toString("latin1") + payload;
  };
  const literal = (index: number, value: string) => String.fromCharCode(index, value.length) + value;
  // :method GET and :scheme http are in HPACK's static table, as are the names :path and :authority.
  const get = (id: number) => frame(1, 5, id, `\x82\x86${literal(4, "/never")}${literal(1, authority)}`);

  const socket = await dial(proxy.port);
  const seen = record(socket);
  const preface = `PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n${frame(4, 0, 0)}`;
  socket.write(`CONNECT ${authority} HTTP/1.1\r\n\r\n${preface}${[1, 3, 5, 7].map(get).join("")}`, "latin1");
  const refusedStream = frame(3, 0, 7, "\0\0\0\x07");
  await expect.poll(() => seen.text).toContain(refusedStream);
  await expect.poll(() => origin.requests.length).toBe(3);
});

test("websocket_message_bytes, in both directions and across fragments", async () => {
  const { proxy, url, peers } = await startSite({ webSockets: true, limits: { websocket_message_bytes: 100 } });
  for (const fromClient of [true, false]) {
    const { socket, closed } = await webSocket(proxy, url.replace("http", "ws"));
    const [sender, receiver] = fromClient ? [socket, peers.at(-1)!] : [peers.at(-1)!, socket];
    const send = (size: number) => {
      sender.send("a".repeat(60), { fin: false });
      sender.send("a".repeat(size - 60));
    };
    send(100);
    expect((await once(receiver, "message"))[0]).toHaveLength(100);
    send(101);
    expect(await closed).toBe(1009);
  }
  await expect.poll(proxy.auditText).toContain("too large to inspect");
});

test("decompression_free_bytes and decompression_ratio", async () => {
  const coded = gzipSync(Buffer.alloc(100_000));
  const ratio = Math.ceil(100_000 / coded.length);
  const decode = (decompression_free_bytes: number, decompression_ratio: number) => {
    const limits = { ...DEFAULT_LIMITS, decompression_free_bytes, decompression_ratio };
    return buffer(decodeBody(Body.of(coded), ["gzip"], limits)!).then(
      ({ length }) => length,
      ({ refusal }) => refusal.error,
    );
  };
  expect([await decode(100_000, 1), await decode(99_999, 1)]).toEqual([100_000, "decompression_limit"]);
  expect([await decode(1, ratio), await decode(1, ratio - 1)]).toEqual([100_000, "decompression_limit"]);
});
