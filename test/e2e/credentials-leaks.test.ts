import { once } from "node:events";
import { Readable } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { WebSocketServer } from "ws";
import { cut, encodingName, ENCODINGS, leaks } from "../credentials/echoes.ts";
import { fakeToken } from "../credentials/harness.ts";
import { converse, curl, request, secureTunnel, tunnel, webSocket } from "../support/client.ts";
import { echo, startOrigin, type Handler } from "../support/origin.ts";
import { allowing, startCommand } from "../support/proxy.ts";
import { startService } from "../support/service.ts";
import { needs } from "../support/tools.ts";

const HOST = "api.shop.example";
const OTHER = "other.example";
const VERSIONS = [
  { name: "HTTP/1.1", http2: false },
  { name: "HTTP/2", http2: true },
];
const CODINGS = { identity: (bytes: Buffer) => bytes, gzip: gzipSync, deflate: deflateSync, br: brotliCompressSync };

/** A proxy with one secret bound to the shop, and a middleware service that is shown everything. */
async function setUp(handler: Handler, { endpoint = {}, screened = true, http2 = false } = {}) {
  const secret = `${fakeToken()}/"+&=${fakeToken("")}`;
  const origin = await startOrigin(handler, { http2 });
  const service = await startService({
    operations: ["request", "response", "websocket", "websocket-return"],
    mode: "stream",
    binary: true,
  });
  const { port } = origin;
  const watch = { middleware: "watch", endpoints: { include: ["**"] } };
  const proxy = await startCommand({
    policy: {
      ...allowing({ host: HOST, port, ...endpoint }, { host: OTHER, port }),
      network_middlewares: screened ? { watch } : {},
    },
    settings: `${service.toml("watch")}
[providers.shop]
key = "SHOP_TOKEN"
endpoints = ["${HOST}:${port}"]
header = "authorization"
query = "key"
path = "/bot{credential}"`,
    hosts: [HOST, OTHER],
    env: { SHOP_TOKEN: secret },
  });
  const placeholder = (await proxy.environment()).SHOP_TOKEN;

  /** Stops the proxy, and names each form of the secret that the client, the service, the log or the operator saw. */
  async function leaked(received: unknown) {
    await proxy.stop();
    const texts = [received, service.transcript(), proxy.auditText(), proxy.diagnostics()].map(String);
    // Each half is checked too, since it needs no escaping and so reads the same wherever it was written down.
    const forms = [secret, secret.slice(0, 40), secret.slice(-36)].flatMap((part) =>
      Object.values(ENCODINGS).map((encode) => encode(part)),
    );
    return forms.filter((form) => texts.some((text) => leaks(text, form) && text.includes(form.slice(8, -8))));
  }
  return {
    secret,
    placeholder,
    origin,
    service,
    proxy,
    leaked,
    url: `https://${HOST}:${port}`,
    headers: { authorization: `Bearer ${placeholder}` },
  };
}

test("an echo, however it is encoded, compressed and split, reaches neither client, middleware, log nor operator", async () => {
  const plans = await fc.sample(
    fc.record({
      encoding: encodingName,
      coding: fc.constantFrom(...Object.keys(CODINGS)),
      cuts: fc.array(fc.nat(), { maxLength: 8 }),
      framing: fc.constantFrom("length", "chunks", "broken", "garbage"),
      status: fc.constantFrom(200, 302, 401),
      carrier: fc.constantFrom("header", "query"),
      http2: fc.boolean(),
    }),
    { seed: 20_270_102, numRuns: 100 },
  );
  const { proxy, url, headers, placeholder, secret, service, origin, leaked } = await setUp(
    async (incoming, response) => {
      const { pathname, searchParams } = new URL(incoming.url, "https://origin.example");
      const plan = plans[Number(pathname.slice(1))];
      const echoed = ENCODINGS[plan.encoding](searchParams.get("key") ?? incoming.headers.authorization.slice(7));
      if (plan.framing === "garbage") return void incoming.socket.end(`HTTP/1.1 ${echoed}\r\n${echoed}\r\n\r\n`);

      const body = CODINGS[plan.coding](Buffer.from(`<${echoed}|${echoed}>`));
      response.writeEarlyHints({ link: "</a>; rel=preload", "x-echo": echoed });
      response.writeHead(plan.status, echoed, {
        location: `/again?key=${echoed}`,
        "content-encoding": plan.coding,
        ...(plan.framing === "length" && { "content-length": body.length }),
      });
      for (const piece of cut(body, plan.cuts)) {
        response.write(piece);
        // Without a gap, the proxy would read the pieces as one.
        await setTimeout(5);
      }
      response.addTrailers({ "x-echo": echoed });
      if (plan.framing === "broken") response.destroy();
      else response.end();
    },
  );

  const received = [];
  for (const [index, plan] of plans.entries()) {
    const target = `${url}/${index}${plan.carrier === "query" ? `?key=${placeholder}` : ""}`;
    const reply = await request(proxy, target, {
      http2: plan.http2,
      headers: plan.carrier === "header" ? headers : {},
    }).catch((error) => error);
    received.push(reply.text, reply.statusText, ...Object.values({ ...reply.headers, ...reply.trailers }));
    if (plan.framing === "garbage") expect(reply.status).toBe(502);
    if (plan.framing === "length" || plan.framing === "chunks") {
      expect(reply, JSON.stringify(plan)).toMatchObject({
        status: plan.status,
        text: expect.stringMatching(/^<[^*]{0,9}\*+[^*]{0,24}\*+[^*]{0,12}>$/),
        headers: { location: expect.stringContaining(placeholder) },
      });
    }
  }
  // An HTTP/1.1 client that is read byte for byte also shows the interim response.
  const raw = `GET /${plans.findIndex(({ framing }) => framing === "chunks")} HTTP/1.1\r\nHost: ${HOST}:${origin.port}\r\nConnection: close\r\nAuthorization: ${headers.authorization}\r\n\r\n`;
  received.push(await converse(await secureTunnel(proxy, HOST, origin.port), raw));
  expect(received.at(-1)).toMatch(/^HTTP\/1.1 103 /);

  expect(origin.requests.some((seen) => seen.headers.authorization === `Bearer ${secret}`)).toBe(true);
  expect(await leaked(received)).toEqual([]);
  expect(service.transcript()).toContain("****");
  expect(proxy.auditText()).toContain("scrubbed");
});

test("a WebSocket takes the secret in a fragmented message, and cannot give it back", async () => {
  const endpoint = { protocol: "websocket", access: "full", websocket_credential_rewrite: true };
  const { proxy, origin, placeholder, secret, leaked } = await setUp(echo, { endpoint });
  const tokens = [];
  new WebSocketServer({ server: origin.server, perMessageDeflate: true }).on("connection", (socket) =>
    socket.on("message", (data: Buffer) => {
      const { token } = JSON.parse(data.toString());
      tokens.push(token);
      for (const encode of Object.values(ENCODINGS)) {
        socket.send(encode(token).slice(0, 20), { fin: false });
        socket.send(encode(token).slice(20));
        socket.send(Buffer.from(encode(token)));
      }
      socket.ping(token);
      socket.close(1000, token);
    }),
  );

  const { socket, messages } = await webSocket(proxy, `wss://${HOST}:${origin.port}/`);
  const pinged = once(socket, "ping");
  socket.send(`{"token":"${placeholder.slice(0, 30)}`, { fin: false });
  socket.send(`${placeholder.slice(30)}"}`);
  const closed = await once(socket, "close");
  expect(tokens).toEqual([secret]);
  expect(messages).toHaveLength(2 * Object.keys(ENCODINGS).length);
  expect(await leaked([messages, await pinged, closed])).toEqual([]);
});

test("without its flag a WebSocket message keeps the placeholder, and a binary one ends the connection", async () => {
  const { proxy, origin, placeholder } = await setUp(echo, { screened: false });
  const arrived = [];
  new WebSocketServer({ server: origin.server }).on("connection", (socket) =>
    socket.on("message", (data: Buffer) => arrived.push(data.toString())),
  );
  const { socket, closed } = await webSocket(proxy, `wss://${HOST}:${origin.port}/`);
  socket.send(placeholder);
  await expect.poll(() => arrived).toHaveLength(1);
  socket.send(Buffer.from("binary"));
  expect([await closed, arrived]).toEqual([1008, [placeholder]]);
});

test.each(VERSIONS)(
  "over $name a rewritten body has its new length, and middleware cannot ask for one",
  async ({ http2 }) => {
    const endpoint = { protocol: "rest", access: "full", request_body_credential_rewrite: true };
    const bodies = [];
    const { proxy, url, placeholder, secret, origin, service, leaked } = await setUp(
      async (incoming, response) =>
        response.end(bodies[bodies.push(Buffer.concat(await incoming.toArray()).toString()) - 1]),
      { endpoint, http2 },
    );
    const post = (token: string) =>
      request(proxy, url, {
        http2,
        headers: { "content-type": "application/json" },
        body: Readable.from([JSON.stringify({ token, é: 1 })]),
      });
    const reply = await post(placeholder);
    expect(bodies).toEqual([JSON.stringify({ token: secret, é: 1 })]);
    expect(origin.requests[0].headers["content-length"]).toBe(String(Buffer.byteLength(bodies[0])));

    service.script.judge = (data) => data.toString().replace("nothing", placeholder);
    expect([(await post("nothing")).status, bodies.length]).toEqual([403, 1]);
    expect(await leaked(reply.text)).toEqual([]);
  },
);

test.runIf(needs("curl"))("the secret follows no redirect, forged Host, clear text or raw tunnel", async () => {
  const { proxy, url, origin, headers, placeholder, leaked } = await setUp(
    (incoming, response) =>
      response.writeHead(302, { location: `https://${OTHER}:${origin.port}${incoming.url}` }).end(),
    { screened: false },
  );
  const redirected = await curl(proxy, "--location", `${url}/?key=${placeholder}`);
  expect(JSON.parse(redirected.stdout)).toMatchObject({ error: "credential_endpoint_mismatch" });
  expect(origin.requests).toHaveLength(1);

  const get = (host: string) =>
    `GET / HTTP/1.1\r\nHost: ${host}:${origin.port}\r\nConnection: close\r\nAuthorization: ${headers.authorization}\r\n\r\n`;
  const replies = [
    await converse(await secureTunnel(proxy, OTHER, origin.port), get(HOST)),
    await converse(await secureTunnel(proxy, HOST, origin.port), get(OTHER)),
    await converse(await tunnel(proxy, `${HOST}:${origin.port}`), get(HOST)),
  ];
  for (const reply of replies) expect(reply).toMatch(/^HTTP\/1.1 403 /);
  await converse(await tunnel(proxy, `${HOST}:${origin.port}`), `\0\0\0\0${placeholder}`);
  // This secret holds a slash, which a path cannot take.
  expect((await request(proxy, `${url}/bot${placeholder}/me`)).status).toBe(403);

  expect(origin.requests).toHaveLength(1);
  expect(await leaked([redirected.stdout, replies])).toEqual([]);
  expect(proxy.auditText()).toContain("/bot[CREDENTIAL]/me");
  expect(proxy.auditText()).toContain("uninspected_credentials");
  expect(proxy.auditText()).not.toContain("SHOP_TOKEN");
});

test.each(VERSIONS)(
  "over $name an upload keeps its length, no compression is asked for, and echoes are scrubbed",
  async ({ http2 }) => {
    const { proxy, url, headers, origin, secret } = await setUp(
      async (incoming, response) => {
        await incoming.toArray();
        const { authorization } = incoming.headers;
        response.writeHead(200, { authorization, "content-encoding": "gzip" }).addTrailers({ "x-echo": authorization });
        response.end(gzipSync(authorization));
      },
      { screened: false, http2 },
    );
    const reply = await request(proxy, url, {
      http2,
      headers: { ...headers, "accept-encoding": "gzip" },
      body: Buffer.alloc(1 << 20),
    });
    expect(reply).toMatchObject({
      headers,
      text: `Bearer ${"*".repeat(secret.length)}`,
      trailers: { "x-echo": headers.authorization },
    });
    expect(origin.requests[0]).toMatchObject({
      httpVersion: http2 ? "2.0" : "1.1",
      headers: { authorization: `Bearer ${secret}`, "accept-encoding": "identity", "content-length": String(1 << 20) },
    });
    expect(origin.requests[0].headers).not.toHaveProperty("transfer-encoding");
  },
);
