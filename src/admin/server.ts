import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { formatAuthority, parseAuthority } from "../http/authority.ts";
import type { Limits } from "../http/limits.ts";
import type { Notify } from "../http/notice.ts";
import type { TraceObserver } from "../http/trace.ts";
import { type ConsoleOptions, consoleRoutes, type Route } from "./console.ts";
import { Metrics } from "./metrics.ts";
import { Recorder } from "./recorder.ts";
import { json, type Reply, send } from "./reply.ts";
import { faults, obstacles } from "./status.ts";

/** Viewers and scrapers must not be able to take the descriptors that traffic needs. */
const MOST_CONNECTIONS = 128;
const LOOPBACK_FOR = new Map([
  ["0.0.0.0", "127.0.0.1"],
  ["::", "::1"],
]);

export interface AdminOptions extends ConsoleOptions {
  readonly port: number;
  readonly limits: Limits;
  /** Public JSON documents by path. Each is given the origin by which the listener was reached. */
  readonly documents: Readonly<Record<string, (origin: string) => unknown>>;
}

export interface Admin {
  readonly address: string;
  readonly port: number;
  readonly url: string;
  /** Holds the token, in the fragment, which a browser sends to no server. */
  readonly consoleUrl: string;
  readonly observer: TraceObserver;
  readonly notify: Notify;
  close(): Promise<void>;
}

/** Serves health, metrics, public documents and the console. Nothing here can change the proxy. */
export async function startAdmin(options: AdminOptions): Promise<Admin> {
  const metrics = new Metrics(() => options.status());
  const recorder = new Recorder();
  const { registry } = metrics;

  const routes = new Map<string, Route>(await consoleRoutes(options, recorder));
  routes.set("/healthz", () => health(faults(options.status())));
  routes.set("/readyz", () => health(obstacles(options.status())));
  routes.set("/metrics", async () => ({ status: 200, type: registry.contentType, body: await registry.metrics() }));
  for (const [path, make] of Object.entries(options.documents))
    routes.set(path, ({ url }) => json(200, make(url.origin)));

  const timeout = options.limits.head_timeout_ms;
  const timeouts = { headersTimeout: timeout, requestTimeout: timeout, connectionsCheckingInterval: 1000 };
  const server = createServer(timeouts, (request, response) => {
    // Only a pipelined request has no socket yet. Answering those would queue replies for a client that reads none.
    if (!response.socket) request.socket.destroy();
    if (request.socket.destroyed) return;
    void answer(routes, request)
      .catch(() => json(500, { error: "internal_error" }))
      .then((reply) => send(response, reply));
  });
  server.maxConnections = MOST_CONNECTIONS;
  server.setTimeout(timeout);
  await once(server.listen(options.port, options.host), "listening");
  // Failing to accept one connection, for want of descriptors, is no reason to stop the proxy.
  server.on("error", () => {});

  const { address, port } = server.address() as AddressInfo;
  const url = `http://${formatAuthority({ host: LOOPBACK_FOR.get(address) ?? address, port })}`;
  return {
    address,
    port,
    url,
    consoleUrl: `${url}/#token=${encodeURIComponent(options.token)}`,
    observer: both(metrics, recorder),
    notify: metrics.notify,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

async function answer(routes: ReadonlyMap<string, Route>, request: IncomingMessage): Promise<Reply> {
  // Load balancers send HTTP/1.0 checks without a Host.
  const authority = parseAuthority(request.headers.host ?? "localhost", 80);
  if (!authority || !request.url?.startsWith("/")) return json(400, { error: "bad_request" });
  const url = new URL(`http://${formatAuthority(authority)}${request.url}`);
  const route = routes.get(url.pathname);
  if (!route) return json(404, { error: "not_found" });
  if (request.method !== "GET" && request.method !== "HEAD") {
    return json(405, { error: "read_only" }, { allow: "GET, HEAD", connection: "close" });
  }
  return route({ request, url, host: authority.host });
}

function health(problems: readonly string[]): Reply {
  return problems.length === 0 ? json(200, { status: "ok" }) : json(503, { status: "unavailable", problems });
}

function both(first: TraceObserver, second: TraceObserver): TraceObserver {
  return {
    decided(trace) {
      first.decided(trace);
      second.decided(trace);
    },
    noted(trace, note) {
      first.noted(trace, note);
      second.noted(trace, note);
    },
    ended(trace) {
      first.ended(trace);
      second.ended(trace);
    },
  };
}
