import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { constants } from "node:http2";
import { createServer, type Socket } from "node:net";
import { describe, expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../../src/http/limits.ts";
import { converse, dial, http2Over, open, overHttp2, record, request } from "../support/client.ts";
import { secureTunnel, tunnel, whole } from "../support/client.ts";
import { stopClock } from "../support/clock.ts";
import { echo, listen, startOrigin } from "../support/origin.ts";
import { allowing, startEmbedded } from "../support/proxy.ts";
import { HOST, WEBSOCKET_HEADERS, startSite, times } from "../support/site.ts";

const HOUR = 3_600_000;

describe("slow and idle clients", () => {
  test("a crowd that drips its heads is timed out, while others are served", async () => {
    const { proxy, url, connections } = await startSite();
    const pass = stopClock();
    const sockets = await times(200, () => dial(proxy.port));
    const seen = sockets.map(record);
    for (const socket of sockets) socket.write(`GET ${url}/ HTTP/1.1\r\nX-Slow: `);
    const drip = setInterval(() => sockets.forEach((socket) => socket.writable && socket.write("a")), 50);
    try {
      expect((await request(proxy, url)).status).toBe(200);
      await pass(DEFAULT_LIMITS.head_timeout_ms + 1);
      await expect.poll(() => seen.every(({ closed }) => closed)).toBe(true);
    } finally {
      clearInterval(drip);
    }
    for (const { text } of seen) expect(text).toMatch(/^HTTP\/1.1 408 [^]*head_timeout_ms/);
    await expect.poll(connections).toBeLessThanOrEqual(1);
  });

  test("a crowd that stalls its bodies is timed out, and the origin gets none of them whole", async () => {
    const { proxy, url, origin, completed } = await startSite();
    const pass = stopClock();
    const stalled = times(100, async (nth) => {
      const framing = nth % 2 ? "Content-Length: 9\r\n\r\npart" : "Transfer-Encoding: chunked\r\n\r\n4\r\npart\r\n";
      return converse(await dial(proxy.port), `POST ${url}/stalled HTTP/1.1\r\n${framing}`);
    });
    expect((await request(proxy, `${url}/other`, { body: "whole" })).status).toBe(200);
    await expect.poll(() => origin.requests.length).toBe(101);
    await pass(DEFAULT_LIMITS.body_idle_timeout_ms + 1);
    for (const answer of await stalled) expect(answer).toMatch(/^HTTP\/1.1 408 [^]*body_idle_timeout_ms/);
    await expect.poll(() => origin.sockets.size).toBeLessThanOrEqual(1);
    expect(completed).toEqual(["/other"]);
  });

  test("connections that stall at any step of opening a tunnel are all let go", async () => {
    const { proxy, origin, authority, connections } = await startSite({ tls: true });
    const pass = stopClock();
    const stubborn = { allowHalfOpen: true };
    const steps = [
      () => dial(proxy.port, stubborn),
      async () => (await dial(proxy.port, stubborn)).write("CONNECT "),
      () => tunnel(proxy, authority, stubborn),
      async () => (await tunnel(proxy, authority, stubborn)).write("GE"),
      async () => (await tunnel(proxy, authority, stubborn)).write(Buffer.of(0x16, 3, 1, 2, 0)),
      async () => (await tunnel(proxy, authority, stubborn)).write("PRI * HTTP/2.0\r\n"),
      () => secureTunnel(proxy, HOST, origin.port),
      () => secureTunnel(proxy, HOST, origin.port, { ALPNProtocols: ["h2"] }),
    ];
    await times(40, async (nth) => steps[nth % steps.length]());
    // The first wait ends in a close, and the second in giving up on those that do not follow.
    await pass(HOUR);
    await pass(HOUR);
    await expect.poll(connections).toBe(0);
    expect(origin.accepted()).toBe(0);
  });

  test("idle connections that fill the proxy get others a 503, until they are timed out", async () => {
    const { proxy, url, health } = await startSite({ limits: { connections: 50 } });
    const pass = stopClock();
    await times(50, () => dial(proxy.port));
    expect((await request(proxy, url)).json()).toMatchObject({ error: "too_many_connections" });
    expect(await health()).toBe(503);
    await pass(DEFAULT_LIMITS.head_timeout_ms + 1);
    await expect.poll(health).toBe(200);
    expect((await request(proxy, url)).status).toBe(200);
  });

  test("a client that never reads its response is let go, and so is its origin", async () => {
    const { proxy, url, origin, connections } = await startSite({ limits: { stream_idle_timeout_ms: 500 } });
    (await dial(proxy.port)).pause().write(`GET ${url}/endless HTTP/1.1\r\n\r\n`);
    await expect.poll(proxy.auditText).toContain("stream_idle_timeout");
    await expect.poll(() => origin.sockets.size).toBe(0);
    await expect.poll(connections).toBe(0);
  });

  test("requests queued behind a refusal do not keep the connection open", async () => {
    const { proxy, url, connections } = await startSite({ limits: { head_timeout_ms: 500 } });
    const socket = await dial(proxy.port, { allowHalfOpen: true });
    const seen = record(socket);
    socket.write(`GET http://other.example/ HTTP/1.1\r\n\r\nGET ${url}/ HTTP/1.1\r\n\r\n`);
    await expect.poll(() => seen.text).toContain("policy_denied");
    await expect.poll(connections).toBe(0);
  });
});

describe("half-closed sockets", () => {
  test.each([
    ["in its head", "GET URL/ HTTP/1.1\r\nX-A"],
    ["in a body of stated length", "POST URL/ HTTP/1.1\r\nContent-Length: 9\r\n\r\npart"],
    ["between chunks", "POST URL/ HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n4\r\npart\r\n"],
    [
      "in the body of an upgrade offer",
      "POST URL/ HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: h2c\r\nContent-Length: 9\r\n\r\npart",
    ],
  ])("a request that stops %s is audited, and never completed", async (_, bytes) => {
    const { proxy, url, completed, connections } = await startSite();
    (await dial(proxy.port, { allowHalfOpen: true })).end(bytes.replace("URL", url)).resume();
    await expect.poll(proxy.auditText).toContain("client_disconnected");
    await expect.poll(connections).toBe(0);
    expect(completed).toEqual([]);
  });

  test.each([
    { tls: false, http2: false },
    { tls: true, http2: false },
    { tls: false, http2: true },
    { tls: true, http2: true },
  ])("a client that dies during a silent response frees the origin: %j", async ({ tls, http2 }) => {
    const { proxy, origin, url, authority, connections } = await startSite({ tls });
    const ALPNProtocols = [http2 ? "h2" : "http/1.1"];
    // A relay stands in for the client's kernel, which sends a bare FIN when the process is killed.
    let outer: Socket | undefined;
    const relay = await listen(
      createServer((inner) => void dial(proxy.port).then((socket) => inner.pipe((outer = socket)).pipe(inner))),
    );
    const via = { ...proxy, port: relay.port };
    const socket = tls ? await secureTunnel(via, HOST, origin.port, { ALPNProtocols }) : await tunnel(via, authority);
    if (http2) await overHttp2(http2Over(socket, url), "/silent");
    else {
      socket.write(`GET /silent HTTP/1.1\r\nHost: ${authority}\r\n\r\n`);
      await once(socket, "data");
    }
    outer?.end();
    await expect.poll(() => origin.sockets.size).toBe(0);
    await expect.poll(connections).toBe(0);
  });

  test("a client that dies while its WebSocket is being set up frees the origin", async () => {
    const { proxy, origin, url, connections } = await startSite({ webSockets: true });
    const socket = await dial(proxy.port);
    socket.end(`GET ${url}/ HTTP/1.1\r\n${WEBSOCKET_HEADERS}\r\n\r\n`, () => socket.destroy());
    await expect.poll(proxy.auditText).toContain("client_disconnected");
    await expect.poll(() => origin.sockets.size).toBe(0);
    await expect.poll(connections).toBe(0);
  });

  test("a client that dies while its WebSocket handshake goes unanswered frees the origin", async () => {
    const { proxy, origin, url } = await startSite({ limits: { half_close_timeout_ms: 300 } });
    const socket = await dial(proxy.port);
    socket.write(`GET ${url}/never HTTP/1.1\r\n${WEBSOCKET_HEADERS}\r\n\r\n`);
    await expect.poll(() => origin.requests.length).toBe(1);
    socket.destroy();
    await expect.poll(() => origin.sockets.size).toBe(0);
  });

  test("a raw tunnel whose ends are both left half open is let go", async () => {
    const origin = await listen(createServer({ allowHalfOpen: true }, (socket) => socket.resume()));
    const proxy = await startEmbedded({
      policy: allowing({ host: HOST, port: origin.port, tls: "skip" }),
      hosts: [HOST],
      settings: "limits.stream_idle_timeout_ms = 300",
    });
    const socket = await tunnel(proxy, `${HOST}:${origin.port}`, { allowHalfOpen: true });
    const seen = record(socket.end("bye"));
    await expect.poll(() => seen.closed).toBe(true);
    await expect.poll(proxy.auditText).toContain("stream_idle_timeout");
  });
});

describe("HTTP/2", () => {
  test("rapid resets close that connection with ENHANCE_YOUR_CALM, and no other", async () => {
    const { proxy, origin, url, session } = await startSite({ tls: true, limits: { http2_resets_per_second: 20 } });
    const bystander = await session();
    const flooder = await session();
    let code: number | undefined;
    flooder.on("goaway", (received) => (code ??= received));
    while (!flooder.destroyed && !flooder.closed) {
      const streams = Array.from({ length: 50 }, () => flooder.request({ ":path": "/never" }).on("error", () => {}));
      await new Promise((resolve) => flooder.ping(resolve));
      for (const stream of streams) stream.destroy(new Error("reset"));
    }
    await expect.poll(proxy.auditText).toContain("reset streams too fast");
    expect((await whole(await overHttp2(bystander, "/"))).status).toBe(200);
    expect((await request(proxy, url)).status).toBe(200);
    expect(code).toBe(constants.NGHTTP2_ENHANCE_YOUR_CALM);
    expect(origin.requests.length).toBeLessThan(1000);
  });

  test("thousands of streams on one connection never have more open than the limit", async () => {
    let open = 0;
    let most = 0;
    const { session } = await startSite({
      tls: true,
      limits: { streams_per_connection: 16 },
      handler(_, response) {
        most = Math.max(most, ++open);
        setImmediate(() => (open--, response.end()));
      },
    });
    const client = await session();
    const statuses = await times(2000, async () => (await whole(await overHttp2(client, "/"))).status);
    expect(new Set(statuses)).toEqual(new Set([200]));
    expect(most).toBeLessThanOrEqual(16);
  });

  test("streams that are never read do not hold up another client of the same origin", async () => {
    const { proxy, url, session } = await startSite({ tls: true, http2: true });
    const stalled = await session();
    await times(40, () => overHttp2(stalled, "/endless"));
    expect((await request(proxy, `${url}/other`, { body: Buffer.alloc(1 << 20), http2: true })).status).toBe(200);
  });

  test("a status that HTTP/2 cannot carry is the origin's fault", async () => {
    const { proxy, url } = await startSite({ tls: true, handler: (_, response) => response.writeHead(999).end() });
    expect((await request(proxy, url)).status).toBe(999);
    expect((await request(proxy, url, { http2: true })).json().error).toBe("upstream_failure");
  });
});

test("a request that is withdrawn while its origin is being dialled is never sent", async () => {
  const origin = await startOrigin(echo, { http2: true });
  const waiting: Socket[] = [];
  const slow = await listen(createServer({ pauseOnConnect: true }, (socket) => waiting.push(socket)));
  const endpoint = { host: HOST, port: slow.port, protocol: "rest", access: "full" };
  const proxy = await startEmbedded({ policy: allowing(endpoint), hosts: [HOST] });
  const url = `https://${HOST}:${slow.port}`;

  const answer = open(proxy, `${url}/withdrawn`, { method: "DELETE" });
  await expect.poll(() => waiting.length).toBe(1);
  writeFileSync(proxy.policyFile, JSON.stringify(allowing({ ...endpoint, access: "read-only" })));
  await proxy.proxy.reload();
  expect((await answer).status).toBe(403);

  waiting[0].pipe(await dial(origin.port)).pipe(waiting[0]);
  await request(proxy, `${url}/later`);
  expect(origin.requests.map((seen) => seen.url)).toEqual(["/later"]);
});
