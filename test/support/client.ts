import { once } from "node:events";
import { readFileSync } from "node:fs";
import * as http from "node:http";
import * as http2 from "node:http2";
import { connect, isIP, type Socket } from "node:net";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { connect as connectTls, type ConnectionOptions } from "node:tls";
import { onTestFinished } from "vitest";
import { WebSocket, type ClientOptions } from "ws";
import { exec } from "./proxy.ts";

/** Either kind of test proxy. */
export interface Via {
  port: number;
  caFile: string;
  dir: string;
}

export interface Ask {
  method?: string;
  headers?: http.OutgoingHttpHeaders;
  body?: string | Buffer | Readable;
  /** Default: HTTP/1.1, with `http:` URLs sent to the proxy in absolute form. */
  http2?: boolean;
}

export interface Head {
  status: number;
  statusText: string;
  headers: http.IncomingHttpHeaders;
  /** Fails if the transfer is broken. */
  stream: Readable;
  trailers: () => http.IncomingHttpHeaders;
  /** Walks away, as a killed client does. */
  abort: () => void;
}

/** A socket to a loopback port, closed when the test ends. */
export async function dial(port: number, options = {}): Promise<Socket> {
  const socket = connect({ port, host: "127.0.0.1", noDelay: true, ...options }).on("error", () => {});
  onTestFinished(() => void socket.destroy());
  await once(socket, "connect");
  return socket;
}

/** Everything that a socket receives from now on, as text. */
export function record(socket: Socket) {
  const seen = { text: "", closed: false, error: undefined as string | undefined };
  socket.on("data", (chunk) => (seen.text += chunk.toString("latin1")));
  socket.on("error", (error: NodeJS.ErrnoException) => (seen.error = error.code));
  socket.on("close", () => (seen.closed = true)).resume();
  return seen;
}

/** Writes bytes, and gives all that comes back until the connection closes. */
export async function converse(socket: Socket, bytes: string | Buffer): Promise<string> {
  const seen = record(socket);
  socket.write(typeof bytes === "string" ? Buffer.from(bytes, "latin1") : bytes);
  await new Promise((resolve) => socket.once("close", resolve));
  return seen.text;
}

/** Sends CONNECT. After a refusal, its body can be read from the socket. */
export async function sendConnect(via: Via, authority: string, headers = {}, socketOptions = {}) {
  const opened = await dial(via.port, socketOptions);
  const request = http.request({ method: "CONNECT", path: authority, headers, createConnection: () => opened }).end();
  const [response, socket, early] = (await once(request, "connect")) as [http.IncomingMessage, Socket, Buffer];
  if (early.length > 0) socket.unshift(early);
  return { response, socket };
}

export async function tunnel(via: Via, authority: string, socketOptions = {}): Promise<Socket> {
  const { response, socket } = await sendConnect(via, authority, {}, socketOptions);
  if (response.statusCode !== 200) throw new Error(`CONNECT: ${response.statusCode} ${response.statusMessage}`);
  return socket;
}

/** TLS to the proxy's certificate, over an open tunnel. */
export async function secure(via: Via, socket: Socket, host: string, options: ConnectionOptions = {}) {
  const servername = isIP(host) ? undefined : host;
  const tls = connectTls({ socket, host, servername, ca: readFileSync(via.caFile), ...options });
  await once(tls, "secureConnect");
  return tls.on("error", () => {});
}

export async function secureTunnel(via: Via, host: string, port: number, options: ConnectionOptions = {}) {
  return secure(via, await tunnel(via, `${host}:${port}`), host, options);
}

export function http2Over(socket: Socket, origin: string) {
  const session = http2.connect(origin, { createConnection: () => socket }).on("error", () => {});
  onTestFinished(() => session.destroy());
  return session;
}

/** Resolves at the head of the response, or of a refused CONNECT. The path goes out exactly as written. */
export async function open(via: Via, url: string, ask: Ask = {}): Promise<Head> {
  const [, origin = "", path] = /^(\w+:\/\/[^/]+)(.*)$/.exec(url) ?? [];
  const { protocol, hostname, host, port } = new URL(origin);
  const tls = protocol === "https:";
  if (!tls && !ask.http2) return overHttp1(await dial(via.port), url, host, ask);

  const { response, socket } = await sendConnect(via, `${hostname}:${port || (tls ? 443 : 80)}`);
  if (response.statusCode !== 200) return headOf(response, socket);
  const ALPNProtocols = [ask.http2 ? "h2" : "http/1.1"];
  const stream = tls ? await secure(via, socket, hostname.replace(/^\[|\]$/g, ""), { ALPNProtocols }) : socket;
  return ask.http2 ? overHttp2(http2Over(stream, origin), path || "/", ask) : overHttp1(stream, path || "/", host, ask);
}

/** One whole request and response, on a connection of its own. */
export async function request(via: Via, url: string, ask: Ask = {}) {
  return whole(await open(via, url, ask));
}

export async function whole({ stream, trailers, ...head }: Head) {
  const body = await buffer(stream);
  return { ...head, body, trailers: trailers(), text: body.toString(), json: () => JSON.parse(body.toString()) };
}

function methodOf({ method, body }: Ask) {
  return method ?? (body === undefined ? "GET" : "POST");
}

function headOf(response: http.IncomingMessage, stream: Readable): Head {
  const { statusCode: status = 0, statusMessage: statusText = "", headers } = response;
  return { status, statusText, headers, stream, trailers: () => response.trailers, abort: () => void stream.destroy() };
}

async function overHttp1(socket: Socket, path: string, host: string, ask: Ask): Promise<Head> {
  const headers = { host, ...ask.headers };
  const outgoing = http.request({ method: methodOf(ask), path, headers, createConnection: () => socket });
  if (ask.body instanceof Readable) ask.body.pipe(outgoing);
  else outgoing.end(ask.body);
  const [response] = await once(outgoing, "response");
  outgoing.on("error", () => {});
  return headOf(response, response);
}

export async function overHttp2(session: http2.ClientHttp2Session, path: string, ask: Ask = {}): Promise<Head> {
  const { body } = ask;
  const length = body === undefined || body instanceof Readable ? {} : { "content-length": Buffer.byteLength(body) };
  const fields = { ":method": methodOf(ask), ":path": path, ...length, ...ask.headers };
  const stream = session.request(fields, { endStream: body === undefined });
  if (body instanceof Readable) body.pipe(stream);
  else if (body !== undefined) stream.end(body);

  let trailers = {};
  stream.on("trailers", (received) => (trailers = received));
  const [headers] = await once(stream, "response");
  stream.on("error", () => {});
  // Node ends a stream that was reset as if it were whole.
  async function* chunks() {
    yield* stream;
    if (stream.rstCode) throw new Error(`the stream was reset with code ${stream.rstCode}`);
  }
  const checked = Readable.from(chunks(), { objectMode: false });
  return {
    status: headers[":status"],
    statusText: "",
    headers,
    stream: checked,
    trailers: () => trailers,
    abort: () => stream.destroy(),
  };
}

/** A WebSocket through a tunnel. `messages` collects what arrives, and `closed` gives the close code. */
export async function webSocket(via: Via, url: string, options: ClientOptions & { protocols?: string[] } = {}) {
  const { protocol, hostname, port } = new URL(url);
  const raw = await tunnel(via, `${hostname}:${port || (protocol === "wss:" ? 443 : 80)}`);
  const stream = protocol === "wss:" ? await secure(via, raw, hostname) : raw;
  const socket = new WebSocket(url, options.protocols, { ...options, createConnection: () => stream });
  const messages: (string | Buffer)[] = [];
  socket.on("message", (data: Buffer, binary) => messages.push(binary ? data : data.toString()));
  const closed = new Promise<number>((resolve) => socket.once("close", resolve));
  await once(socket, "open");
  socket.on("error", () => {});
  return { socket, stream, messages, closed };
}

/** Real curl, through the proxy and trusting its CA. */
export function curl(via: Via, ...args: string[]) {
  const route = ["-q", "-sS", "--proxy", `http://127.0.0.1:${via.port}`, "--noproxy", "", "--cacert", via.caFile];
  return exec("curl", [...route, ...args], { cwd: via.dir, env: { PATH: process.env.PATH } });
}
