import { once } from "node:events";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { WebSocketServer, type WebSocket } from "ws";
import type { Limits } from "../../src/http/limits.ts";
import type { Middleware } from "../../src/middleware/stage.ts";
import type { Hooks } from "../../src/proxy/proxy.ts";
import { http2Over, secureTunnel } from "./client.ts";
import { startOrigin, type Handler } from "./origin.ts";
import { allowing, startEmbedded } from "./proxy.ts";

export const HOST = "api.shop.example";

export const WEBSOCKET_HEADERS = [
  "Connection: Upgrade",
  "Upgrade: websocket",
  "Sec-WebSocket-Version: 13",
  `Sec-WebSocket-Key: ${"A".repeat(22)}==`,
].join("\r\n");

export interface SiteOptions {
  limits?: Partial<Limits>;
  /** Default: false. */
  tls?: boolean;
  http2?: boolean;
  handler?: Handler;
  /** The endpoint inspects WebSocket messages, and the origin echoes them. */
  webSockets?: boolean;
  /** Middleware for all of the site's traffic. */
  guard?: Middleware;
  options?: Hooks;
}

/** Starts `count` jobs at once. */
export function times<T>(count: number, job: (nth: number) => Promise<T>): Promise<T[]> {
  return Promise.all(Array.from({ length: count }, (_, nth) => job(nth)));
}

function limitsToml(limits: Partial<Limits>): string {
  return ["[limits]", ...Object.entries(limits).map(([name, value]) => `${name} = ${value}`), ""].join("\n");
}

function* endless() {
  const block = Buffer.alloc(64 * 1024);
  for (;;) yield block;
}

/**
 * One allowed origin behind a proxy with the given limits. Unless it has a handler of its own, the origin never answers
 * `/never`, sends only a head for `/silent`, never ends `/endless`, and answers anything else with its body's length.
 */
export async function startSite({
  limits = {},
  tls = false,
  http2,
  handler,
  webSockets,
  guard,
  options,
}: SiteOptions = {}) {
  const completed: string[] = [];
  const usual: Handler = async (request, response) => {
    if (request.url === "/never") return;
    if (request.url === "/silent") return response.writeHead(200).write("");
    if (request.url === "/endless") return Readable.from(endless()).pipe(response);
    const body = await buffer(request);
    completed.push(request.url ?? "");
    return response.end(String(body.length));
  };
  const origin = await startOrigin(handler ?? usual, { tls, http2 });
  const peers: WebSocket[] = [];
  if (webSockets) {
    new WebSocketServer({ server: origin.server }).on("connection", (peer) => {
      peers.push(peer.on("message", (data, binary) => peer.send(data, { binary })));
    });
  }
  const proxy = await startEmbedded({
    policy: {
      ...allowing({ host: HOST, port: origin.port, protocol: webSockets ? "websocket" : "rest", access: "full" }),
      ...(guard && { network_middlewares: { guard: { middleware: "guard", endpoints: { include: [HOST] } } } }),
    },
    hosts: [HOST],
    settings: limitsToml(limits),
    options: { admin: "127.0.0.1:0", ignoreBinaries: true, middleware: guard && { guard }, ...options },
  });
  const authority = `${HOST}:${origin.port}`;
  const url = `${tls ? "https" : "http"}://${authority}`;
  const admin = (path: string) => fetch(new URL(path, proxy.proxy.admin?.url));
  return {
    origin,
    proxy,
    authority,
    url,
    peers,
    /** The paths of the requests that the origin read to their end. */
    completed,
    health: async () => (await admin("/healthz")).status,
    connections: async () => Number(/^sallyport_connections (\d+)/m.exec(await (await admin("/metrics")).text())?.[1]),
    /** An HTTP/2 connection over TLS, once the proxy's settings have arrived. */
    session: async () => {
      const session = http2Over(await secureTunnel(proxy, HOST, origin.port, { ALPNProtocols: ["h2"] }), url);
      await once(session, "remoteSettings");
      return session;
    },
  };
}
