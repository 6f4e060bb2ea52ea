import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { WebSocketServer, type WebSocket } from "ws";
import { converse, secureTunnel, webSocket } from "../support/client.ts";
import { startOrigin } from "../support/origin.ts";
import { allowing, startEmbedded } from "../support/proxy.ts";

const HOST = "live.shop.example";

async function setUp(endpoint: object, greet: (peer: WebSocket) => void = () => {}) {
  const origin = await startOrigin();
  const peers: WebSocket[] = [];
  const closes: [number, string][] = [];
  const server = new WebSocketServer({ server: origin.server, path: "/live", perMessageDeflate: true });
  server.on("connection", (peer) => {
    peers.push(peer);
    peer.on("message", (data, binary) => peer.send(data, { binary }));
    peer.on("close", (code, reason) => closes.push([code, String(reason)]));
    greet(peer);
  });
  const proxy = await startEmbedded({
    policy: allowing({ host: HOST, port: origin.port, ...endpoint }),
    hosts: [HOST],
  });
  const connect = (options = {}) => webSocket(proxy, `wss://${HOST}:${origin.port}/live`, options);
  const ending = () => proxy.events().find((event) => event.metadata.event_code === "end");
  return { origin, proxy, peers, closes, connect, ending };
}

const PARSED = { protocol: "websocket", access: "read-write" };

describe.each([
  ["relayed as bytes", {}],
  ["relayed as messages", PARSED],
])("a WebSocket %s", (_, endpoint) => {
  test("carries the subprotocol, an early greeting, fragments, binary and pings", async () => {
    const { connect } = await setUp(endpoint, (peer) => peer.send("welcome"));
    const { socket, messages } = await connect({ protocols: ["chat", "other"] });
    expect(socket.protocol).toBe("chat");
    socket.send("caf", { fin: false });
    socket.ping("between");
    expect(String((await once(socket, "pong"))[0])).toBe("between");
    socket.send("é", { fin: true });
    socket.send(Buffer.from([0, 255]));
    await expect.poll(() => messages).toEqual(["welcome", "café", Buffer.from([0, 255])]);
  });

  test("carries 100 MB in order", async () => {
    const { connect } = await setUp(endpoint);
    const { socket, messages } = await connect({ perMessageDeflate: false });
    const block = randomBytes(1_000_000);
    for (let at = 0; at < 100; at++) socket.send(block.subarray(at));
    await expect.poll(() => messages.length, { timeout: 50_000 }).toBe(100);
    expect(messages.every((message, at) => block.subarray(at).equals(message as Buffer))).toBe(true);
  });

  test("passes on a close code and reason, and is audited as a success", async () => {
    const { connect, closes, ending } = await setUp(endpoint);
    const { socket, closed } = await connect();
    socket.close(4001, "done");
    expect(await closed).toBe(4001);
    await expect.poll(() => closes).toEqual([[4001, "done"]]);
    await expect.poll(ending).toMatchObject({ status: "Success" });
  });

  test("does not turn a vanished origin into an orderly close", async () => {
    const { connect, peers } = await setUp(endpoint);
    const { closed } = await connect();
    peers[0].terminate();
    expect(await closed).toBe(1006);
  });

  test("that the origin refuses stays HTTP, and what follows it is not relayed", async () => {
    const { proxy, origin } = await setUp(endpoint);
    const host = `Host: ${HOST}:${origin.port}`;
    const handshake = ["GET /elsewhere HTTP/1.1", host, "Connection: Upgrade", "Upgrade: websocket"];
    handshake.push("Sec-WebSocket-Version: 13", `Sec-WebSocket-Key: ${randomBytes(16).toString("base64")}`);
    const socket = await secureTunnel(proxy, HOST, origin.port);
    const answer = await converse(socket, `${handshake.join("\r\n")}\r\n\r\nDELETE / HTTP/1.1\r\n${host}\r\n\r\n`);
    expect(answer).toMatch(/^HTTP\/1.1 400 [^]*Bad Request$/);
    expect(origin.requests).toEqual([]);
  });
});

test("compression is agreed only where nothing reads the messages", async () => {
  expect((await (await setUp({})).connect()).socket.extensions).toBe("permessage-deflate");
  expect((await (await setUp(PARSED)).connect()).socket.extensions).toBe("");
});

test.each([
  ["text that is not UTF-8", [0x81, 0x81, 0, 0, 0, 0, 0xff], 1007],
  ["an unmasked frame", [0x81, 0x01, 0x61], 1002],
  ["a compressed frame", [0xc1, 0x81, 0, 0, 0, 0, 0x61], 1002],
  ["a frame too large to hold", [0x82, 0xff, 0, 0, 0, 1, 0, 0, 0, 0], 1009],
])("%s closes both sides", async (_, bytes, code) => {
  const { connect, closes } = await setUp(PARSED);
  const { stream, closed } = await connect();
  stream.write(Buffer.from(bytes));
  expect(await closed).toBe(code);
  await expect.poll(() => closes).toEqual([[code, ""]]);
});
