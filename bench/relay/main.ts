// The ceiling: a proxy that intercepts TLS on Sallyport's libraries, and has no policy, credentials, log or limits.
import { readFileSync } from "node:fs";
import { createServer, type ClientRequest, type IncomingMessage, type ServerResponse } from "node:http";
import { setDefaultHighWaterMark, type Duplex, type Readable, type Writable } from "node:stream";
import { TLSSocket } from "node:tls";
import type { Setup } from "../contenders/contenders.ts";
import { openAuthority } from "../lab/authority.ts";
import { KEY_PATTERN, KIB } from "../lab/names.ts";
import type { Stage } from "./service.ts";
import { Upstream } from "./upstream.ts";

export interface RelaySettings {
  port: number;
  stateDir: string;
  originCaFile: string;
  setup: Setup;
  /** A URL, for the setup that has a service. */
  service: string | undefined;
}

// At the default, a large body is paused and resumed for every few TLS records.
setDefaultHighWaterMark(false, 256 * KIB);

const { port, stateDir, originCaFile, setup, service }: RelaySettings = JSON.parse(process.argv[2]!);
const ca = await openAuthority(stateDir);
const upstream = new Upstream(readFileSync(originCaFile));
const key = new RegExp(KEY_PATTERN, "g");

function redact(bytes: Buffer): Buffer {
  const text = bytes.toString();
  const redacted = text.replace(key, "[REDACTED]");
  return redacted === text ? bytes : Buffer.from(redacted);
}

/** What sees each whole request body, if anything does. */
async function loadStage(): Promise<Stage | undefined> {
  if (service) return (await import("./service.ts")).connectService(service);
  return setup === "builtIn" ? (_request, body, next) => next(redact(body)) : undefined;
}

const stage = await loadStage();
const { relayMessages } = setup === "inspectedWebSocket" ? await import("./messages.ts") : {};

/** `pipe` does the same with more listeners. */
function copy(from: Readable, to: Writable): void {
  from.on("data", (chunk: Buffer) => {
    if (to.write(chunk)) return;
    from.pause();
    to.once("drain", () => from.resume());
  });
  from.on("end", () => to.end());
}

function forward(request: IncomingMessage, response: ServerResponse): ClientRequest {
  const outgoing = upstream.request(request);
  outgoing.on("error", () => response.destroy());
  outgoing.on("response", (answer) => copy(answer, response.writeHead(answer.statusCode!, answer.rawHeaders)));
  return outgoing;
}

function onRequest(request: IncomingMessage, response: ServerResponse): void {
  if (!stage) return copy(request, forward(request, response));
  const chunks: Buffer[] = [];
  request.on("data", (chunk: Buffer) => chunks.push(chunk));
  request.on("end", () => stage(request, Buffer.concat(chunks), (body) => forward(request, response).end(body)));
}

function onUpgrade(request: IncomingMessage, client: Duplex): void {
  const outgoing = upstream.request(request).on("error", () => client.destroy());
  outgoing.end().on("upgrade", (answer, origin) => {
    const headers = Object.entries(answer.headers).map(([name, value]) => `${name}: ${String(value)}\r\n`);
    client.write(`HTTP/1.1 101 Switching Protocols\r\n${headers.join("")}\r\n`);
    for (const socket of [client, origin]) socket.on("error", () => {});
    if (relayMessages) return relayMessages(client, origin, redact);
    copy(client, origin);
    copy(origin, client);
  });
}

function onConnect(request: IncomingMessage, socket: Duplex): void {
  socket.write("HTTP/1.1 200 OK\r\n\r\n");
  const secureContext = ca.context(request.url!.split(":")[0]!);
  server.emit("connection", new TLSSocket(socket, { isServer: true, secureContext, ALPNProtocols: ["http/1.1"] }));
}

const server = createServer({ keepAliveTimeout: 0, requestTimeout: 0 }, onRequest);
server.on("connect", onConnect).on("upgrade", onUpgrade);
server.listen(port, "127.0.0.1", () => console.log("ready"));
