import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import * as http from "node:http";
import * as http2 from "node:http2";
import * as https from "node:https";
import { connect, type AddressInfo, type Server, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { onTestFinished } from "vitest";
import { CertificateAuthority } from "../../src/certificates/authority.ts";
import { DEFAULT_LIMITS } from "../../src/http/limits.ts";
import { StateFolder } from "../../src/state/folder.ts";

/** The CA that vouches for every test origin. The proxy helpers pass it as `--upstream-ca`. */
export const originCa = await (async () => {
  const dir = mkdtempSync(join(tmpdir(), "sallyport-origin-ca-"));
  const ca = await CertificateAuthority.open(await StateFolder.open(dir), DEFAULT_LIMITS);
  rmSync(dir, { recursive: true });
  return ca;
})();

export type Handler = (request: http.IncomingMessage, response: http.ServerResponse) => unknown;

export interface Seen {
  method: string;
  url: string;
  httpVersion: string;
  headers: http.IncomingHttpHeaders;
  rawHeaders: string[];
}

export interface OriginOptions {
  /** Default: true. */
  tls?: boolean;
  /** With TLS it is offered beside HTTP/1.1; without, it is all that the origin speaks. */
  http2?: boolean;
  /** The certificate for a client that sends no server name. Every name that is asked for gets its own. */
  name?: string;
  address?: string;
  port?: number;
}

/** Answers with the request as JSON. */
export const echo: Handler = async (request, response) => {
  const body = (await buffer(request)).toString();
  const { method, url, headers, trailers } = request;
  const json = Buffer.from(JSON.stringify({ method, url, headers, trailers, body }));
  response.writeHead(200, { "content-type": "application/json", "content-length": json.length }).end(json);
};

/** Listens on loopback until the test ends. */
export async function listen<S extends Server>(server: S, port = 0, address = "127.0.0.1") {
  const sockets = new Set<Socket>();
  let accepted = 0;
  server.on("connection", (socket: Socket) => {
    accepted++;
    sockets.add(socket.on("error", () => {}).on("close", () => sockets.delete(socket)));
  });
  await once(server.listen(port, address), "listening");
  const close = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(close);
  return { server, port: (server.address() as AddressInfo).port, sockets, accepted: () => accepted, close };
}

/** An origin on loopback. `requests` has the head of each request, as soon as it arrives. */
export async function startOrigin(handler: Handler = echo, options: OriginOptions = {}) {
  const requests: Seen[] = [];
  const serve = (request, response) => {
    const { method, url, httpVersion, headers, rawHeaders } = request;
    requests.push({ method, url, httpVersion, headers, rawHeaders });
    // A request that the proxy cuts off makes a handler's read reject.
    Promise.resolve(handler(request, response)).catch(() => response.destroy());
  };
  const secure = {
    ...originCa.issue(options.name ?? "127.0.0.1"),
    SNICallback: (name, done) => done(null, originCa.context(name)),
  };
  const roomy = { maxHeaderSize: 1 << 20, requestTimeout: 0, keepAliveTimeout: 0 };
  let server: Server;
  if (options.tls === false) server = options.http2 ? http2.createServer(serve) : http.createServer(roomy, serve);
  else if (options.http2) server = http2.createSecureServer({ ...secure, allowHTTP1: true }, serve);
  else server = https.createServer({ ...secure, ...roomy }, serve);
  return { ...(await listen(server as http.Server, options.port, options.address)), requests };
}

/** Flags that lead every destination to one origin, for policies that name port 443, which a user may not bind. */
export async function viaParentTo(port: number) {
  const parent = http.createServer().on("connect", (_, socket) => {
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(socket, connect(port, "127.0.0.1"), socket).catch(() => {});
  });
  return ["--upstream-proxy", `http://127.0.0.1:${(await listen(parent)).port}`];
}
