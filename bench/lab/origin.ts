// The origin. A request's query names the body that it brings (`up`) and the answer that it wants (`down`, `coding`),
// or asks for an event stream (`events`, `gap`). A request without the secret or with other bytes gets an error.
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { createSecureServer, type IncomingHttpHeaders, type ServerHttp2Stream } from "node:http2";
import { createServer as createHttpsServer, type Server } from "node:https";
import type { Socket } from "node:net";
import { setImmediate, setTimeout } from "node:timers/promises";
import { createServer, type TlsOptions } from "node:tls";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import { WebSocketServer } from "ws";
import { openAuthority } from "./authority.ts";
import { API_HOST, OPEN_HOST, PORTS, SECRET } from "./names.ts";
import { Comparison, payload, type Payload } from "./payloads.ts";
import { MessageReader, prebuild, type Send } from "./wire.ts";

const AUTHORIZATION = `Bearer ${SECRET}`;
const ENCODERS: Record<string, (bytes: Buffer) => Buffer> = {
  gzip: gzipSync,
  br: (bytes) => brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 4 } }),
};

interface Route {
  upload: Payload;
  /** Only for an answer that is sent as it is. */
  download?: Payload;
  answer: Send;
}

const routes = new Map<string, Route>();

function routeFor(target = ""): Route {
  return routes.getOrInsertComputed(target, makeRoute);
}

function makeRoute(target: string): Route {
  const { up = "", down = "", coding, events, gap } = Object.fromEntries(new URLSearchParams(target.split("?")[1]));
  const upload = payload(up);
  if (events) return { upload, answer: (socket) => void sendEvents(socket, Number(events), Number(gap)) };

  const download = payload(down);
  if (!coding) return { upload, download, answer: prebuild(["HTTP/1.1 200 OK"], download) };
  const encode = ENCODERS[coding];
  if (!encode) throw new Error(`unknown coding: ${coding}`);
  const block = encode(download.block);
  const coded = { ...download, block, size: block.length };
  return { upload, answer: prebuild(["HTTP/1.1 200 OK", `Content-Encoding: ${coding}`], coded) };
}

/** Each event holds the time at which it was sent, by the monotonic clock that all processes share. */
async function sendEvents(socket: Socket, count: number, gapMs: number): Promise<void> {
  socket.write("HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n");
  for (let index = 0; index < count && socket.writable; index++) {
    const data = `{"index":${index},"delta":{"type":"text_delta","text":"a few words"},"sent":${process.hrtime.bigint()}}`;
    const event = `event: content_block_delta\ndata: ${data}\n\n`;
    socket.write(`${event.length.toString(16)}\r\n${event}\r\n`);
    await (gapMs > 0 ? setTimeout(gapMs) : setImmediate());
  }
  socket.write("0\r\n\r\n");
}

function serveHttp1(socket: Socket): void {
  let route: Route, comparison: Comparison, authorized: boolean;
  const reader = new MessageReader({
    head(text) {
      route = routeFor(text.split(" ", 2)[1]);
      comparison = new Comparison(route.upload);
      authorized = text.includes(AUTHORIZATION);
    },
    body: (bytes) => comparison.add(bytes),
    end() {
      if (authorized && comparison.equal) route.answer(socket);
      else socket.end(`HTTP/1.1 ${authorized ? "400 Wrong body" : "401 No secret"}\r\nContent-Length: 0\r\n\r\n`);
    },
  });
  socket.on("data", (chunk: Buffer) => reader.push(chunk)).on("error", () => {});
}

function serveHttp2(stream: ServerHttp2Stream, headers: IncomingHttpHeaders): void {
  const { upload, download } = routeFor(headers[":path"]);
  if (!download) throw new Error("codings and events are only for HTTP/1.1");
  const comparison = new Comparison(upload);
  stream.on("data", (bytes: Buffer) => comparison.add(bytes)).on("error", () => {});
  stream.on("end", () => {
    if (stream.destroyed) return;
    const status = headers.authorization === AUTHORIZATION && comparison.equal ? 200 : 400;
    stream.respond({ ":status": status, "content-type": download.type, "content-length": download.size });
    stream.end(download.block);
  });
}

function echoMessages(server: Server): Server {
  const verifyClient = ({ req }: { req: IncomingMessage }) =>
    req.headers.host?.startsWith(OPEN_HOST) || req.headers.authorization === AUTHORIZATION;
  new WebSocketServer({ server, verifyClient }).on("connection", (peer) => {
    peer.on("message", (data, binary) => peer.send(data, { binary })).on("error", () => {});
  });
  return server;
}

// Each name has a certificate of its own. A peer that copies a wildcard would make one certificate for all new hosts.
const ca = await openAuthority(process.argv[2]!);
const tls: TlsOptions = {
  ...ca.issue(API_HOST),
  SNICallback: (name, done) => done(null, ca.context(name)),
  noDelay: true,
};
const servers = [
  createServer({ ...tls, ALPNProtocols: ["http/1.1"] }, serveHttp1).listen(PORTS.http1, "127.0.0.1"),
  createSecureServer({ ...tls, maxSessionMemory: 1000 })
    .on("stream", serveHttp2)
    .listen(PORTS.http2, "127.0.0.1"),
  echoMessages(createHttpsServer(tls)).listen(PORTS.webSocket, "127.0.0.1"),
];
await Promise.all(servers.map((server) => once(server, "listening")));
console.log("ready");
