import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { PassThrough } from "node:stream";
import { buffer } from "node:stream/consumers";
import { createGzip, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { WebSocketServer } from "ws";
import { stringify } from "yaml";
import { converse, curl, dial, open, record, request, tunnel, webSocket } from "../support/client.ts";
import { echo, type Handler, originCa, type OriginOptions, startOrigin } from "../support/origin.ts";
import { allowing, startCommand, startEmbedded } from "../support/proxy.ts";
import { replaceTerm, type ServiceScript, startService, type Wire } from "../support/service.ts";
import { needs } from "../support/tools.ts";

const HOST = "api.shop.example";
const GUARD = { term: "tulip", deny: "forbidden" };

function policyFor(port: number, entries: Record<string, Wire>, endpoint: Wire = {}) {
  const listed = Object.entries(entries).map(([key, entry], order) => [
    key,
    { middleware: "guard", order, endpoints: { include: ["*.shop.example"] }, config: GUARD, ...entry },
  ]);
  return { ...allowing({ host: HOST, port, ...endpoint }), network_middlewares: Object.fromEntries(listed) };
}

async function guarded(
  script: ServiceScript,
  more: { handler?: Handler; entry?: Wire; endpoint?: Wire; origin?: OriginOptions } = {},
) {
  const origin = await startOrigin(more.handler, more.origin);
  const service = await startService({ judge: replaceTerm, ...script });
  const policy = policyFor(origin.port, { dlp: more.entry ?? {} }, more.endpoint);
  const proxy = await startEmbedded({ policy, settings: service.toml("guard"), hosts: [HOST] });
  const url = `${more.origin?.tls === false ? "http" : "https"}://${HOST}:${origin.port}`;
  return { origin, service, proxy, url };
}

test.runIf(needs("curl"))("a body passes two stages in order, and only the origin gets the real secret", async () => {
  const secret = "shop-live-4f9a2c7e1b8d6053";
  const origin = await startOrigin();
  const first = await startService({
    judge: replaceTerm,
    operations: ["request", "response"],
    tls: originCa.issue("localhost"),
  });
  const second = await startService({ judge: replaceTerm, operations: ["request", "response"], generation: 2 });
  const proxy = await startCommand({
    hosts: [HOST],
    env: { SHOP_TOKEN: secret },
    policy: policyFor(origin.port, {
      late: { middleware: "second", order: 20, config: { term: "[flower]", with: "[REDACTED]" } },
      early: { middleware: "first", order: 10, config: { term: "tulip", with: "[flower]" } },
    }),
    settings: `${first.toml("first", { tls_ca_cert_path: "origin-ca.pem" })}${second.toml("second")}
      [providers.shop]
      key = "SHOP_TOKEN"
      endpoints = ["${HOST}:${origin.port}"]`,
  });
  const { SHOP_TOKEN: placeholder } = await proxy.environment();

  const url = `https://${HOST}:${origin.port}/notes`;
  const { stdout } = await curl(proxy, url, "-H", `Authorization: Bearer ${placeholder}`, "-d", "project tulip ships");
  expect(JSON.parse(stdout)).toMatchObject({ body: "project [REDACTED] ships", headers: { "content-length": "24" } });
  expect(origin.requests[0]!.headers.authorization).toBe(`Bearer ${secret}`);
  expect(String(second.seen("wholeBody")[0]!.data)).toBe("project [flower] ships");
  // The origin echoed the secret, and the response stages saw that echo.
  expect(first.transcript()).toContain("authorization");
  expect(first.steps.every(({ token }) => token)).toBe(true);
  if (process.platform === "linux")
    expect(first.seen("request")[0]!.context.originatingProcess.binary).toMatch(/curl$/);

  expect(await proxy.stop()).toBe(0);
  expect(proxy.auditText()).toMatch(/early[^]*late/);
  for (const text of [first.transcript(), second.transcript(), proxy.auditText(), proxy.diagnostics(), stdout]) {
    expect(text).not.toContain(secret);
  }
  expect(proxy.auditText()).not.toContain("tulip");
});

describe.each([
  ["HTTP/1.1", false],
  ["HTTP/2", true],
])("over %s", (_version, http2) => {
  describe.each([1, 2] as const)("generation %i", (generation) => {
    test.each(["fail_closed", "fail_open"])("a denial, a timeout and a dead service under %s", async (onError) => {
      const answer: ServiceScript["answer"] = ({ kind, event, proper }) => {
        if (kind === "describe") proper[0]!.bindings[0].requestTimeout = { seconds: 1 };
        return (event.request ?? event).target?.path === "/silent" ? [] : undefined;
      };
      const { proxy, url, origin, service } = await guarded({ generation, answer }, { entry: { on_error: onError } });
      const post = (path: string, body: string) => request(proxy, url + path, { body, http2 });

      const denied = await post("/a", "forbidden");
      expect([denied.status, denied.json()]).toMatchObject([
        403,
        {
          error: "middleware_denied",
          middleware: "dlp",
          reason_code: "not_allowed",
          policy: "test",
          layer: "l7",
          host: HOST,
          path: "/a",
        },
      ]);
      const replies = [await post("/silent", "tulip")];
      service.kill();
      replies.push(await post("/dead", "tulip"));

      const expected = onError === "fail_open" ? [200, { body: "tulip" }] : [403, { error: "middleware_failed" }];
      expect(replies.map((reply) => [reply.status, reply.json()])).toMatchObject([expected, expected]);
      expect(origin.requests).toHaveLength(onError === "fail_open" ? 2 : 0);
      await expect
        .poll(proxy.auditText)
        .toMatch(/middleware_denied:dlp:not_allowed[^]*middleware_timeout[^]*external_service_error/);
    });

    test.each(["identity", "gzip"])(
      "an event stream in %s arrives event by event, and a denial breaks it off",
      async (coding) => {
        const events = coding === "gzip" ? createGzip({ flush: 2 }) : new PassThrough();
        const handler: Handler = (_request, response) => {
          response.writeHead(200, { "content-type": "text/event-stream", "content-encoding": coding }).flushHeaders();
          events.pipe(response);
        };
        const { proxy, url, service } = await guarded(
          { generation, operations: ["response"], mode: "stream" },
          { handler },
        );
        const { stream, headers } = await open(proxy, url, { http2 });
        expect(headers["content-encoding"]).not.toBe("gzip");
        const chunks = stream[Symbol.asyncIterator]();
        for (const n of [1, 2, 3]) {
          events.write(`data: tulip ${n}\n\n`);
          expect(String((await chunks.next()).value)).toBe(`data: [X] ${n}\n\n`);
        }
        events.write("data: forbidden\n\n");
        await expect(chunks.next()).rejects.toThrow();
        await expect.poll(() => service.seen("sessionEnd")).toMatchObject([{ reason: 4 }]);
      },
    );

    test("a compressed response is redacted; a denied one, a ranged one and a bomb are refused", async () => {
      const bodies = { "/": "a tulip", "/denied": "forbidden", "/range": "tul", "/bomb": Buffer.alloc(20_000_000) };
      const handler: Handler = ({ url }, response) =>
        response
          .writeHead(url === "/range" ? 206 : 200, { "content-encoding": "gzip", etag: "1" })
          .end(gzipSync(bodies[url as "/"]));
      const { proxy, url } = await guarded({ generation, operations: ["response"] }, { handler });
      const { headers, text } = await request(proxy, url, { http2 });
      expect([text, headers["content-length"], headers["content-encoding"], headers.etag]).toEqual([
        "a [X]",
        "5",
        undefined,
        undefined,
      ]);
      const refused = await Promise.all(
        ["/denied", "/range", "/bomb"].map((path) => request(proxy, url + path, { http2 })),
      );
      expect(refused.map((reply) => [reply.status, reply.json().error, reply.json().layer])).toEqual([
        [403, "middleware_denied", "http_response_pre_return"],
        [502, "response_delivery_failed", "http_response_pre_return"],
        [502, "response_delivery_failed", "http_response_pre_return"],
      ]);
    });

    test("a client that leaves mid-response ends the stage's stream and the origin's", async () => {
      const handler: Handler = (_request, response) => response.write("first");
      const { proxy, url, service, origin } = await guarded(
        { generation, operations: ["response"], mode: "stream" },
        { handler },
      );
      const head = await open(proxy, url, { http2 });
      await once(head.stream, "readable");
      head.stream.on("error", () => {});
      head.abort();
      await expect.poll(() => [service.openCalls(), origin.sockets.size]).toEqual([0, 0]);
      expect(service.seen("sessionEnd")).toMatchObject([{ reason: 2 }]);
    });
  });

  test("a duplex upload that is denied midway is cut off upstream, and the client is told", async () => {
    const received: string[] = [];
    const handler: Handler = (incoming) =>
      buffer(incoming.on("data", (chunk) => received.push(String(chunk)))).then(
        () => received.push("complete"),
        () => received.push("broken"),
      );
    const { proxy, url } = await guarded({ generation: 2, mode: "stream" }, { handler });
    const body = new PassThrough();
    const reply = request(proxy, url, { body, http2 });
    body.write("a tulip");
    await expect.poll(() => received).toEqual(["a [X]"]);
    body.write("forbidden");
    expect((await reply).json()).toMatchObject({ error: "middleware_denied" });
    await expect.poll(() => received).toEqual(["a [X]", "broken"]);
  });
});

test("a two-way HTTP/2 stream is inspected in both directions, turn by turn, and keeps its trailers", async () => {
  const handler: Handler = (incoming, response) => {
    response.writeHead(200, { "content-type": "application/grpc" }).addTrailers({ "grpc-status": "0" });
    incoming.on("data", (chunk) => response.write(`${chunk} and a tulip`)).on("end", () => response.end());
  };
  const script: ServiceScript = { generation: 2, operations: ["request", "response"], mode: "stream" };
  const { proxy, url } = await guarded(script, { handler, origin: { http2: true } });
  const body = new PassThrough();
  const head = await open(proxy, url, {
    body,
    http2: true,
    headers: { "content-type": "application/grpc", te: "trailers" },
  });
  const chunks = head.stream[Symbol.asyncIterator]();
  for (const turn of [1, 2]) {
    body.write(`tulip ${turn}`);
    expect(String((await chunks.next()).value)).toBe(`[X] ${turn} and a [X]`);
  }
  body.end();
  expect([(await chunks.next()).done, head.trailers()["grpc-status"]]).toEqual([true, "0"]);
});

test("an upload that waits for 100 Continue gets it at once, or a refusal without sending its body", async () => {
  const { proxy, url, origin, service } = await guarded({ limit: 8 }, { origin: { tls: false } });
  async function announce(length: number) {
    const socket = await dial(proxy.port);
    socket.write(
      `POST ${url}/ HTTP/1.1\r\nHost: ${new URL(url).host}\r\nExpect: 100-continue\r\nContent-Length: ${length}\r\n\r\n`,
    );
    const seen = record(socket);
    await expect.poll(() => seen.text).toContain("\r\n\r\n");
    return { socket, seen };
  }
  expect((await announce(9)).seen.text).toMatch(/^HTTP\/1.1 403/);
  const { socket, seen } = await announce(5);
  socket.write("tulip");
  await expect.poll(() => seen.text).toMatch(/^HTTP\/1.1 100 Continue\r\n\r\nHTTP\/1.1 200[^]*"body":"\[X\]"/);
  expect(JSON.stringify([origin.requests, service.seen("request")])).not.toMatch(/expect/i);
});

test("a response to HEAD that is blocked gets the refusal's head and no body", async () => {
  const answer: ServiceScript["answer"] = ({ kind }) =>
    kind === "preflight" ? [{ preflightResult: { blockDelivery: {} } }] : undefined;
  const { proxy, url } = await guarded({ operations: ["response"], answer }, { origin: { tls: false } });
  const reply = await converse(
    await dial(proxy.port),
    `HEAD ${url}/ HTTP/1.1\r\nHost: ${new URL(url).host}\r\nConnection: close\r\n\r\n`,
  );
  expect(reply).toMatch(/^HTTP\/1.1 403[^]*content-length: [1-9][^]*\r\n\r\n$/i);
  expect(reply).toMatch(/x-openshell-policy: test/i);
});

test("bytes that are not HTTP never reach a host that a fail_closed entry selects", async () => {
  const { proxy, origin } = await guarded({}, { origin: { tls: false } });
  await converse(await tunnel(proxy, `${HOST}:${origin.port}`), "\x00\x01 not HTTP\r\n");
  await expect.poll(proxy.auditText).toContain("traffic_uninspectable");
  expect(origin.accepted()).toBe(0);
});

test("middleware sees nothing that policy denied, and is enforced where rules only audit", async () => {
  const enforced = await guarded({}, { endpoint: { protocol: "rest", access: "read-only" } });
  expect((await request(enforced.proxy, enforced.url, { body: "x" })).json().error).toBe("policy_denied");
  expect(enforced.service.seen("request")).toEqual([]);
  const audited = await guarded({}, { endpoint: { protocol: "rest", access: "read-only", enforcement: "audit" } });
  expect((await request(audited.proxy, audited.url, { body: "forbidden" })).json().error).toBe("middleware_denied");
});

test("a body that a stage turned into a forbidden operation is refused", async () => {
  const endpoint = { protocol: "graphql", rules: [{ allow: { operation_type: "query" } }] };
  const { proxy, url, origin } = await guarded(
    {},
    { endpoint, entry: { on_error: "fail_open", config: { term: "query Bad", with: "mutation" } } },
  );
  const post = (query: string) =>
    request(proxy, url, { body: JSON.stringify({ query }), headers: { "content-type": "application/json" } });
  expect((await post("query Good { id }")).status).toBe(200);
  expect((await post("query Bad { id }")).json().error).toBe("middleware_failed");
  expect(origin.requests).toHaveLength(1);
});

describe("a WebSocket", () => {
  async function chat(script: ServiceScript = {}, entry?: Wire) {
    const setup = await guarded(
      { operations: ["request", "websocket", "websocket-return"], binary: true, ...script },
      { entry },
    );
    const received: string[] = [];
    const closes: number[] = [];
    new WebSocketServer({ server: setup.origin.server, perMessageDeflate: true }).on("connection", (socket) => {
      socket.on(
        "message",
        (data: Buffer, binary) => (received.push(String(data)), socket.send("a tulip for you", { binary })),
      );
      socket.on("close", (code) => closes.push(code));
    });
    const connect = () =>
      webSocket(setup.proxy, setup.url.replace("https", "wss"), { perMessageDeflate: { threshold: 0 } });
    return { ...setup, received, closes, connect };
  }

  test("is inspected both ways, whole messages at a time, until a denial closes it", async () => {
    const { connect, received, closes, service } = await chat();
    const { socket, messages, closed } = await connect();
    socket.send("my tu", { fin: false });
    socket.ping();
    await once(socket, "pong");
    socket.send("lip");
    socket.send(Buffer.from("binary tulip"));
    await expect.poll(() => messages).toEqual(["a [X] for you", Buffer.from("a [X] for you")]);
    socket.send("forbidden");
    expect(await closed).toBe(1008);
    await expect.poll(() => [closes, service.openCalls()]).toEqual([[1008], 0]);
    expect(received).toEqual(["my [X]", "binary [X]"]);
    expect(service.seen("sessionEnd")).toMatchObject([{ reason: 4 }, { reason: 4 }]);
    expect(service.seen("request")).toHaveLength(1);
  });

  test("is refused before the origin is contacted, and ends normally when closed", async () => {
    const { connect, service, origin } = await chat({
      answer: ({ kind }) => (kind === "preflight" ? [{ preflightDecision: { action: 3 } }] : undefined),
    });
    await expect(connect()).rejects.toThrow("403");
    expect(origin.accepted()).toBe(0);
    service.script.answer = undefined;
    (await connect()).socket.close(1000);
    await expect.poll(() => service.seen("sessionEnd").map(({ reason }) => reason)).toEqual([4, 4, 1, 1]);
  });

  test.each([
    ["fail_closed", []],
    ["fail_open", ["tulip"]],
  ])("whose service dies, under %s", async (onError, expected) => {
    const { connect, service, received } = await chat({}, { on_error: onError });
    const { socket, closed } = await connect();
    service.kill();
    socket.send("tulip");
    socket.once("message", () => socket.close(1000));
    expect([await closed, received]).toEqual([onError === "fail_open" ? 1000 : 1008, expected]);
  });
});

test("traffic recovers by itself after a service restarts", async () => {
  const { proxy, url, service } = await guarded({});
  const send = async () => (await request(proxy, url, { body: "tulip" })).json();
  service.kill();
  expect((await send()).error).toBe("middleware_failed");
  await service.restart();
  await expect.poll(async () => (await send()).body).toBe("[X]");
});

test("a reload is validated by the service, and closes only the streams whose stage changed", async () => {
  const handler: Handler = (incoming, response) =>
    incoming.url === "/stream" ? response.write("open") : echo(incoming, response);
  const answer: ServiceScript["answer"] = ({ kind, event }) =>
    kind === "validateConfig" && event.config.fields.typo ? [{ valid: false, reason: "unknown key typo" }] : undefined;
  const { proxy, url, service, origin } = await guarded(
    { operations: ["request", "response"], mode: "stream", answer },
    { handler },
  );
  const reload = (entries: Record<string, Wire>, port = origin.port) => {
    writeFileSync(proxy.policyFile, stringify(policyFor(port, entries), { aliasDuplicateObjects: false }));
    return proxy.proxy.reload();
  };
  const send = async () => (await request(proxy, url, { body: "tulip rose" })).json();
  const { stream } = await open(proxy, `${url}/stream`);
  const broken = once(stream.resume(), "error");

  expect(await reload({ dlp: { config: { typo: 1 } } })).toMatchObject([
    { message: expect.stringContaining("unknown key typo") },
  ]);
  await reload({ dlp: { name: "Only a new display name" } });
  expect([(await send()).body, stream.destroyed]).toEqual(["[X] rose", false]);

  await reload({ dlp: { config: { term: "rose" } } });
  await broken;
  expect((await send()).body).toBe("tulip [X]");
  expect(service.seen("sessionEnd").map(({ reason }) => reason)).toContain(3);

  service.kill();
  await reload({ dlp: { config: { term: "rose" } } }, 1);
  expect((await request(proxy, url)).statusText).toMatch(/port/);
});
