// Timeouts, at the limit and a millisecond past it. The clock is the test's, so a slow machine changes nothing.
import { once } from "node:events";
import { Socket, connect, createServer } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { DEFAULT_LIMITS } from "../../src/http/limits.ts";
import { Identifier } from "../../src/identity/identifier.ts";
import { defineMiddleware } from "../../src/sdk/index.ts";
import { Resolver } from "../../src/upstream/resolver.ts";
import { openRegistry } from "../middleware/rig.ts";
import { dial, open, overHttp2, record, request, webSocket, whole } from "../support/client.ts";
import { stopClock } from "../support/clock.ts";
import { listen } from "../support/origin.ts";
import { startService } from "../support/service.ts";
import { startSite, times } from "../support/site.ts";

const LIMIT = 7000;

/** Takes over the timers that are set from now on. */
function stopTimers() {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  onTestFinished(() => void vi.useRealTimers());
}

describe("clients", () => {
  test.each([
    ["head_timeout_ms", "GET URL/ HTTP/1.1\r\nX-Slow: ", /^HTTP\/1.1 408 [^]*head_timeout_ms/],
    [
      "body_idle_timeout_ms",
      "POST URL/ HTTP/1.1\r\nContent-Length: 2\r\n\r\na",
      /^HTTP\/1.1 408 [^]*body_idle_timeout_ms/,
    ],
    ["stream_idle_timeout_ms", "GET URL/never HTTP/1.1\r\n\r\n", /^HTTP\/1.1 504 [^]*stream_idle_timeout_ms/],
    ["client_idle_timeout_ms", "GET URL/ HTTP/1.1\r\n\r\n", /^HTTP\/1.1 200 [^]*\r\n\r\n0$/],
    ["half_close_timeout_ms", "GET URL/never HTTP/1.1\r\n\r\n", /^HTTP\/1.1 499 /],
  ])("%s", async (name, bytes, answer) => {
    const { proxy, origin, url } = await startSite({ limits: { [name]: LIMIT } });
    const pass = stopClock();
    const socket = await dial(proxy.port);
    const seen = record(socket);
    socket[name === "half_close_timeout_ms" ? "end" : "write"](bytes.replace("URL", url));
    await expect.poll(() => origin.requests.length).toBe(name === "head_timeout_ms" ? 0 : 1);
    if (name === "client_idle_timeout_ms") await expect.poll(() => seen.text).toMatch(answer);

    await pass(LIMIT);
    expect(seen.closed).toBe(false);
    await pass(1);
    await expect.poll(() => seen.closed).toBe(true);
    expect(seen.text).toMatch(answer);
  });

  test("a transfer that keeps moving has no deadline", async () => {
    const limits = { head_timeout_ms: LIMIT, body_idle_timeout_ms: LIMIT, stream_idle_timeout_ms: LIMIT };
    let arrived = 0;
    const { proxy, url } = await startSite({
      limits,
      handler: (incoming, response) => incoming.on("data", () => arrived++).on("end", () => response.end("whole")),
    });
    const pass = stopClock();
    const socket = await dial(proxy.port);
    const seen = record(socket);
    socket.write(`POST ${url}/ HTTP/1.1\r\nContent-Length: 4\r\n\r\n`);
    for (const count of [1, 2, 3]) {
      socket.write("a");
      await expect.poll(() => arrived).toBe(count);
      await pass(LIMIT);
    }
    socket.write("a");
    await expect.poll(() => seen.text).toMatch(/whole$/);
  });

  test("with the default limits, an answer may start after 59 minutes of silence", async () => {
    let answer: (() => void) | undefined;
    const { proxy, url } = await startSite({ handler: (_, response) => (answer = () => response.end("at last")) });
    const pass = stopClock();
    const response = request(proxy, url, { body: "think hard" });
    await expect.poll(() => answer).toBeDefined();
    await pass(59 * 60_000);
    answer?.();
    expect((await response).text).toBe("at last");
  });

  test("websocket_assembly_timeout_ms, which a quiet WebSocket never meets", async () => {
    const { proxy, url } = await startSite({ webSockets: true, limits: { websocket_assembly_timeout_ms: LIMIT } });
    const pass = stopClock();
    const { socket, stream, closed, messages } = await webSocket(proxy, url.replace("http", "ws"));
    await pass(59 * 60_000);
    stream.cork();
    socket.send("whole");
    socket.send("part", { fin: false });
    stream.uncork();
    await expect.poll(() => messages).toEqual(["whole"]);

    await pass(LIMIT);
    expect(socket.readyState).toBe(socket.OPEN);
    await pass(1);
    expect(await closed).toBe(1002);
  });

  test("http2_resets_per_second", async () => {
    const { origin, session } = await startSite({ tls: true, limits: { http2_resets_per_second: 5 } });
    const client = await session();
    const pass = stopClock(0);
    const reset = async (count: number) => {
      const expected = origin.requests.length + count;
      const streams = await times(count, async () => client.request({ ":path": "/never" }).on("error", () => {}));
      await expect.poll(() => origin.requests.length).toBe(expected);
      await times(count, (nth) => new Promise<void>((resolve) => streams[nth].close(8, resolve)));
    };
    for (const milliseconds of [0, 1000]) {
      await pass(milliseconds);
      await reset(5);
      expect((await whole(await overHttp2(client, "/"))).status).toBe(200);
    }
    await reset(1);
    await expect.poll(() => client.destroyed).toBe(true);
  });

  test("shutdown_timeout_ms", async () => {
    const { proxy, url } = await startSite({ limits: { shutdown_timeout_ms: LIMIT } });
    const { stream } = await open(proxy, `${url}/silent`);
    stream.on("error", () => {}).resume();
    const pass = stopClock(50);
    const closing = proxy.proxy.close();
    await pass(LIMIT - 1);
    expect(stream.destroyed).toBe(false);
    await pass(1);
    await closing;
    await expect.poll(() => stream.destroyed).toBe(true);
  });

  test.runIf(process.platform === "linux")("identify_timeout_ms", async () => {
    const { server, port } = await listen(createServer());
    const [[accepted]] = await Promise.all([once(server, "connection"), dial(port)]);
    const identifier = new Identifier({ ...DEFAULT_LIMITS, identify_timeout_ms: LIMIT });
    onTestFinished(() => identifier.close());
    stopTimers();
    const reasonAfter = async (milliseconds: number) => {
      const caller = identifier.identify(accepted);
      vi.advanceTimersByTime(milliseconds);
      return JSON.stringify(await caller);
    };
    expect(await reasonAfter(LIMIT - 1)).not.toContain("identify_timeout_ms");
    expect(await reasonAfter(LIMIT)).toContain("identify_timeout_ms");
  });
});

describe("origins", () => {
  test("connect_timeout_ms", async () => {
    let takes = LIMIT;
    const network = {
      resolve: async () => [],
      connect({ port }) {
        queueMicrotask(() => vi.advanceTimersByTime(takes));
        return takes < LIMIT ? connect(port, "127.0.0.1") : new Socket();
      },
    };
    const { proxy, url } = await startSite({ limits: { connect_timeout_ms: LIMIT }, options: { network } });
    stopTimers();
    const late = await request(proxy, url);
    expect([late.status, late.json().hint]).toEqual([504, expect.stringContaining("connect_timeout_ms")]);
    takes = LIMIT - 1;
    expect((await request(proxy, url)).status).toBe(200);
  });

  test("upstream_idle_timeout_ms", async () => {
    const { proxy, origin, url } = await startSite({ limits: { upstream_idle_timeout_ms: 100 } });
    const pass = stopClock(100);
    await request(proxy, url);
    await pass(100);
    expect(origin.sockets.size).toBe(1);
    await pass(1);
    await expect.poll(() => origin.sockets.size).toBe(0);
  });

  test("dns_cache_ms", async () => {
    let now = 1;
    const clock = vi.spyOn(performance, "now").mockImplementation(() => now);
    onTestFinished(() => clock.mockRestore());
    const resolve = vi.fn(async () => ["127.0.0.1"]);
    const resolver = new Resolver({ resolve, connect: () => new Socket() }, { ...DEFAULT_LIMITS, dns_cache_ms: LIMIT });
    const lookupsAfter = async (milliseconds: number) => {
      now += milliseconds;
      // The cache reads the clock at most once a millisecond.
      await delay(5);
      await resolver.resolve("shop.example");
      return resolve.mock.calls.length;
    };
    expect([await lookupsAfter(0), await lookupsAfter(LIMIT), await lookupsAfter(1)]).toEqual([1, 1, 2]);
  });
});

describe("middleware", () => {
  test.each([
    [0, "open"],
    [1, "refused"],
  ])("middleware_connect_timeout_ms, and %i ms more", async (more, outcome) => {
    const service = await startService();
    const held: Socket[] = [];
    const gate = await listen(createServer((socket) => held.push(socket)));
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] });
    onTestFinished(() => void vi.useRealTimers());
    const table = service.table("guard", { grpc_endpoint: `http://127.0.0.1:${gate.port}`, timeout: "10ms" });
    // The first call has 10 ms of its own after the wait for a connection.
    const opening = openRegistry([table], { limits: { middleware_connect_timeout_ms: LIMIT } }).then(
      () => "open",
      () => "refused",
    );
    while (held.length === 0) await delay(5);
    await vi.advanceTimersByTimeAsync(LIMIT + 9 + more);
    await delay(20);
    held[0].pipe(connect(Number(new URL(service.endpoint).port), "127.0.0.1").on("error", () => {})).pipe(held[0]);
    expect(await opening).toBe(outcome);
  });

  test("middleware_chain_timeout_ms", async () => {
    const guard = defineMiddleware({
      name: "slow",
      async request({ path }) {
        await delay(1);
        vi.advanceTimersByTime(Number(path.slice(1)));
        await delay(50);
      },
    });
    const { proxy, url } = await startSite({ guard, limits: { middleware_chain_timeout_ms: LIMIT } });
    stopTimers();
    expect((await request(proxy, `${url}/${LIMIT - 1}`)).status).toBe(200);
    expect((await request(proxy, `${url}/${LIMIT}`)).json().hint).toContain("middleware_chain_timeout_ms");
  });

  test.each(["middleware_idle_timeout_ms", "middleware_body_timeout_ms"])("%s", async (name) => {
    let reading = false;
    const guard = defineMiddleware({
      name: "reader",
      async request(message) {
        reading = true;
        await message.bytes();
      },
      onError() {},
    });
    const { proxy, url } = await startSite({ guard, limits: { [name]: LIMIT } });
    stopTimers();
    const answerAfter = async (milliseconds: number) => {
      const socket = await dial(proxy.port);
      socket.write(`POST ${url}/ HTTP/1.1\r\nContent-Length: 2\r\n\r\na`);
      for (reading = false; !reading;) await delay(5);
      await delay(5);
      vi.advanceTimersByTime(milliseconds);
      return String(await once(socket.end("b"), "data"));
    };
    expect(await answerAfter(LIMIT - 1)).toMatch(/^HTTP\/1.1 200 /);
    expect(await answerAfter(LIMIT)).toContain(name);
  });
});
