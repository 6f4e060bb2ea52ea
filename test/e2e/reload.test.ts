import { renameSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { PassThrough } from "node:stream";
import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { WebSocketServer } from "ws";
import { stringify } from "yaml";
import { converse, open, record, request, secureTunnel, tunnel, webSocket } from "../support/client.ts";
import { echo, listen, startOrigin } from "../support/origin.ts";
import { allowing, startCommand, startEmbedded } from "../support/proxy.ts";

const HOST = "api.shop.example";
const get = (...paths: string[]) => ({
  protocol: "rest",
  rules: paths.map((path) => ({ allow: { method: "GET", path } })),
});

async function setUp(port: number, endpoint: object) {
  const proxy = await startEmbedded({ policy: allowing({ host: HOST, port, ...endpoint }), hosts: [HOST] });
  const change = (policy: object) => {
    writeFileSync(proxy.policyFile, stringify(policy));
    return proxy.proxy.reload();
  };
  return { proxy, change, changeEndpoint: (next: object) => change(allowing({ host: HOST, port, ...next })) };
}

test.each([false, true])("only the stream that lost its rule is cut (HTTP/2: %s)", async (http2) => {
  const feeds = { "/kept": new PassThrough(), "/lost": new PassThrough() };
  const origin = await startOrigin(({ url }, response) => {
    response.write("first ");
    feeds[url as string].pipe(response);
  });
  const { proxy, changeEndpoint } = await setUp(origin.port, get("/kept", "/lost"));
  const kept = await open(proxy, `https://${HOST}:${origin.port}/kept`, { http2 });
  const lost = await open(proxy, `https://${HOST}:${origin.port}/lost`, { http2 });
  const cut = buffer(lost.stream).then(
    () => "whole",
    () => "cut",
  );

  expect(await changeEndpoint(get("/kept", "/new"))).toEqual([]);
  expect(await cut).toBe("cut");
  feeds["/kept"].end("last");
  expect(String(await buffer(kept.stream))).toBe("first last");
});

test("the next request on an old connection meets the new policy", async () => {
  const origin = await startOrigin();
  const { proxy, change } = await setUp(origin.port, get("/**"));
  const socket = await secureTunnel(proxy, HOST, origin.port);
  const ask = `GET / HTTP/1.1\r\nHost: ${HOST}:${origin.port}\r\n\r\n`;
  const seen = record(socket);
  socket.write(ask);
  await expect.poll(() => seen.text).toContain("200 OK");
  await change({ version: 1 });
  expect(await converse(socket, ask)).toContain("policy_denied");
});

test("a stream is cut when middleware comes to apply to it", async () => {
  const origin = await startOrigin((_, response) => response.write("first"));
  const { proxy, change } = await setUp(origin.port, {});
  const { stream } = await open(proxy, `https://${HOST}:${origin.port}/`);
  const cut = buffer(stream).then(
    () => "whole",
    () => "cut",
  );
  const network_middlewares = { redact: { middleware: "openshell/regex", endpoints: { include: [HOST] } } };
  await change({ ...allowing({ host: HOST, port: origin.port }), network_middlewares });
  expect(await cut).toBe("cut");
});

test("a raw tunnel outlives an unrelated change, but not rules on its endpoint", async () => {
  const { port } = await listen(createServer((socket) => socket.pipe(socket)));
  const { proxy, change, changeEndpoint } = await setUp(port, {});
  const socket = await tunnel(proxy, `${HOST}:${port}`);
  const seen = record(socket);
  socket.write("\x00a");
  await expect.poll(() => seen.text).toBe("\x00a");

  await change(allowing({ host: HOST, port }, { host: "new.example", port: 443 }));
  socket.write("b");
  await expect.poll(() => seen.text).toBe("\x00ab");
  await changeEndpoint(get("/**"));
  await expect.poll(() => seen.closed).toBe(true);
});

test("an open WebSocket is judged by the new rules, and closed with 1012 when withdrawn", async () => {
  const origin = await startOrigin();
  new WebSocketServer({ server: origin.server });
  const { proxy, change, changeEndpoint } = await setUp(origin.port, { protocol: "websocket", access: "read-write" });
  const talker = await webSocket(proxy, `wss://${HOST}:${origin.port}/`);
  const listener = await webSocket(proxy, `wss://${HOST}:${origin.port}/`);

  await changeEndpoint({ protocol: "websocket", access: "read-only" });
  talker.socket.send("hello");
  expect(await talker.closed).toBe(1008);
  await change({ version: 1 });
  expect(await listener.closed).toBe(1012);
});

test("the command reloads a file saved by rename, keeps the old policy over a bad one, and obeys SIGHUP", async () => {
  const origin = await startOrigin(echo);
  const policy = (path) => stringify(allowing({ host: HOST, port: origin.port, ...get(path) }));
  const proxy = await startCommand({ policy: policy("/a"), hosts: [HOST] });
  const status = async (path) => (await request(proxy, `https://${HOST}:${origin.port}${path}`)).status;

  writeFileSync(`${proxy.policyFile}.new`, policy("/b"));
  renameSync(`${proxy.policyFile}.new`, proxy.policyFile);
  await expect.poll(() => status("/b")).toBe(200);
  expect(await status("/a")).toBe(403);

  writeFileSync(proxy.policyFile, `${policy("/c")}netwrok_middlewares: {}\n`);
  await expect.poll(proxy.diagnostics).toMatch(/policy.yaml:\d+:1: error: .*network_middlewares[^]*stays in force/);
  expect([await status("/b"), await status("/c")]).toEqual([200, 403]);

  proxy.child.kill("SIGHUP");
  await expect.poll(() => proxy.diagnostics().match(/stays in force/g)).toHaveLength(2);
});
