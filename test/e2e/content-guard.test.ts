import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { acceptWebSockets, registration, startProgram, using } from "../sdk/programs.ts";
import { curl, open, request, webSocket } from "../support/client.ts";
import { echo, startOrigin, type Handler } from "../support/origin.ts";
import { allowing, exec, startCommand, startEmbedded } from "../support/proxy.ts";
import { findTool, needs, ROOT, shared } from "../support/tools.ts";

const EXAMPLE = join(ROOT, "examples/content-guard");
const TERM = "prototype-secret";

async function startGuard() {
  const port = await startProgram(
    process.execPath,
    [join(EXAMPLE, "serve.ts"), "127.0.0.1:0"],
    /listening on \S+:(\d+)\n/,
  );
  return registration({
    name: "content-guard-example",
    grpc_endpoint: `http://127.0.0.1:${port}`,
    max_payload_bytes: 262_144,
    allow_insecure_transport: true,
  });
}

async function guarded(handler: Handler, config = {}) {
  const origin = await startOrigin(handler);
  const policy = {
    ...allowing({ host: "notes.example", port: origin.port }),
    ...using("content-guard-example", "notes.example", { terms: [TERM], ...config }),
  };
  const proxy = await startCommand({ policy, settings: await startGuard(), hosts: ["notes.example"] });
  return { origin, proxy, url: `https://notes.example:${origin.port}` };
}

const page = Buffer.from(`a ${TERM} b`);
const PAGES = {
  "/gzip": [200, { "content-encoding": "gzip" }, gzipSync(page)],
  "/brotli": [200, { "content-encoding": "br" }, brotliCompressSync(page)],
  "/no-transform": [200, { "cache-control": "no-transform" }, page],
  "/range": [206, { "content-range": `bytes 0-9/${page.length}` }, page.subarray(0, 10)],
  "/nothing": [204, {}, undefined],
};
const pages: Handler = (incoming, reply) => {
  const [status, headers, body] = PAGES[incoming.url];
  reply.writeHead(status, headers).end(body);
};

test("the demo redacts and denies", async () => {
  const { status, stdout, stderr } = await exec(process.execPath, [join(EXAMPLE, "demo.ts")]);
  expect(status, stderr).toBe(0);
  expect(stdout.match(/(?<= got +)\S.*/g)).toEqual([
    "The key is [FILTERED].",
    "200 Saved.",
    "403 middleware_denied by stop-codenames: content_match",
    "200 These minutes are [FILTERED].",
    "403 middleware_denied by stop-codenames: content_match",
  ]);
});

test("no coding, directive or range takes a response past the guard", async () => {
  const { proxy, url } = await guarded(pages);
  for (const path of ["/gzip", "/brotli", "/no-transform"]) {
    const { text, headers } = await request(proxy, url + path);
    expect([path, text, headers["content-encoding"]]).toEqual([path, "a [REDACTED] b", undefined]);
  }
  const ranged = await request(proxy, `${url}/range`, { headers: { range: "bytes=0-9" } });
  expect([ranged.status, ranged.json().error]).toEqual([502, "response_delivery_failed"]);
  expect((await request(proxy, `${url}/nothing`)).status).toBe(204);
  expect((await request(proxy, `${url}/gzip`, { method: "HEAD" })).status).toBe(200);

  await expect.poll(proxy.auditText).toContain("content_guard.match");
  expect(proxy.auditText()).not.toContain(TERM);
});

test("a gzip request is redacted, and so is one above the payload limit", async () => {
  const bodies: string[] = [];
  const { origin, proxy, url } = await guarded(async (incoming, reply) =>
    reply.end(void bodies.push(String(await buffer(incoming)))),
  );
  await request(proxy, url, { body: gzipSync(page), headers: { "content-encoding": "gzip" } });
  await request(proxy, url, { body: page.toString().repeat(50_000) });
  expect(bodies).toEqual(["a [REDACTED] b", "a [REDACTED] b".repeat(50_000)]);
  expect(origin.requests[0].headers["content-encoding"]).toBeUndefined();
});

test("an event stream is redacted and still arrives event by event", async () => {
  let reply;
  const { proxy, url } = await guarded((_incoming, response) =>
    (reply = response).writeHead(200, { "content-type": "text/event-stream" }).flushHeaders(),
  );
  let seen = "";
  (await open(proxy, url)).stream.on("data", (chunk) => (seen += chunk)).on("error", () => {});
  reply.write("data: one\n\ndata: proto");
  await expect.poll(() => seen).toBe("data: one\n\ndata: ");
  reply.write("type-secret\n\n");
  await expect.poll(() => seen).toBe("data: one\n\ndata: [REDACTED]\n\n");
});

test("WebSocket messages are redacted in both directions, text and binary", async () => {
  const { origin, proxy, url } = await guarded(echo);
  const received = acceptWebSockets(origin, (message) => (message === "binary" ? page : page.toString()));
  const { socket, messages } = await webSocket(proxy, url.replace("https", "wss"));
  for (const message of [TERM, "binary"]) socket.send(message);
  await expect.poll(() => messages).toEqual(["a [REDACTED] b", Buffer.from("a [REDACTED] b")]);
  expect(received).toEqual(["[REDACTED]", "binary"]);
});

test("in deny mode a server's message closes the WebSocket unseen", async () => {
  const { origin, proxy, url } = await guarded(echo, { mode: "deny" });
  acceptWebSockets(origin, () => TERM);
  const { socket, messages, closed } = await webSocket(proxy, url.replace("https", "wss"));
  socket.send("tell me");
  expect([await closed, messages]).toEqual([1008, []]);
});

const sample = shared("policies/openshell-content-guard.yaml");
test.runIf(sample && needs("curl"))("OpenShell's own example policy runs unchanged", async () => {
  const origin = await startOrigin(async (incoming, reply) =>
    reply.end(`got ${(await buffer(incoming)).toString("hex")}, internal-only`),
  );
  // The policy names port 443, which a test cannot bind.
  const network = {
    resolve: () => Promise.reject(new Error("tests resolve no names")),
    connect: () => connect(origin.port, "127.0.0.1"),
  };
  const proxy = await startEmbedded({
    policy: readFileSync(sample, "utf8"),
    settings: await startGuard(),
    hosts: ["httpbin.org", "httpbingo.org"],
    options: { network, ignoreBinaries: process.platform !== "linux" || findTool("curl") !== "/usr/bin/curl" },
  });
  const post = async (host) => (await curl(proxy, "-d", TERM, `https://${host}/anything`)).stdout;
  const hex = (text) => Buffer.from(text).toString("hex");
  expect(await post("httpbin.org")).toBe(`got ${hex("[FILTERED]")}, [FILTERED]`);
  expect(await post("httpbingo.org")).toBe(`got ${hex(TERM)}, internal-only`);
});
