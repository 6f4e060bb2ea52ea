import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { createServer, type AddressInfo, type Server, type Socket } from "node:net";
import { devNull } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import type { CertificateAuthority } from "../certificates/authority.ts";
import type { Authority } from "../http/authority.ts";
import type { Limits } from "../http/limits.ts";
import type { Exchange } from "../pipeline/exchange.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import type { Clients } from "./clients.ts";
import { Connection } from "./connection.ts";
import { sendRefusal } from "./http1-responder.ts";
import { Http1Server } from "./http1.ts";
import { STOPPING, overLimit } from "./refusals.ts";
import { Tunnels } from "./tunnels.ts";
import { SWEEP_MS, sweep } from "./watchdog.ts";

/** How long a client has to read its last reply when the proxy cannot afford to wait for it. */
const LAST_WORDS_MS = 250;
const SHUTDOWN_POLL_MS = 10;
const BACKLOG = 4096;

export interface ListenerOptions {
  readonly pipeline: Pipeline;
  readonly ca: CertificateAuthority;
  readonly clients: Clients;
  readonly limits: Limits;
  readonly onFault: (error: unknown) => void;
}

/** Owns every connection from a client, from its acceptance to its close. */
export class Listener {
  readonly #options: ListenerOptions;
  readonly #http1: Http1Server;
  readonly #tunnels: Tunnels;
  readonly #connections = new Set<Connection>();
  readonly #watchdog: NodeJS.Timeout;
  #server: Server | undefined;
  #stopping = false;

  constructor(options: ListenerOptions) {
    this.#options = options;
    this.#tunnels = new Tunnels({ ...options, serveHttp1: (connection) => this.#http1.serve(connection) });
    this.#http1 = new Http1Server({
      ...options,
      onConnect: (connection, authority) => this.#tunnels.open(connection, authority, false),
    });
    this.#watchdog = setInterval(() => {
      const now = Date.now();
      for (const connection of this.#connections) sweep(connection, now, options.limits);
    }, SWEEP_MS).unref();
  }

  get connections(): number {
    return this.#connections.size;
  }

  /** Whether a new client would be served now. */
  get accepting(): boolean {
    return !this.#stopping && this.#connections.size < this.#options.limits.connections && hasFreeDescriptor();
  }

  /** Resolves to the address and port that were bound. */
  async listen({ host, port }: Authority): Promise<Authority> {
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => this.#accept(socket, false));
    await once(server.listen({ host, port, backlog: BACKLOG }), "listening");
    // A failed accept, for want of descriptors, leaves the server listening.
    this.#server = server.on("error", () => {});
    const bound = server.address() as AddressInfo;
    return { host: bound.address, port: bound.port };
  }

  /** Takes a connection that was accepted elsewhere. With `captured`, its client believes it has reached that place. */
  adopt(socket: Socket, captured?: Authority): void {
    socket.allowHalfOpen = true;
    this.#accept(socket.setNoDelay(true), true, captured);
  }

  openExchanges(): Exchange[] {
    return [...this.#connections].flatMap((connection) => [...connection.exchanges.keys()]);
  }

  /** Stops accepting, and gives what is open until the shutdown timeout, or until `hurry`, to finish. */
  async close(hurry?: AbortSignal): Promise<void> {
    this.#stopping = true;
    this.#server?.close();
    for (const connection of this.#connections) connection.drain();
    await this.#untilQuiet(this.#options.limits.shutdown_timeout_ms, hurry);
    for (const connection of this.#connections) connection.endAll(STOPPING);
    await this.#untilQuiet(LAST_WORDS_MS);
    for (const connection of this.#connections) connection.destroy();
    clearInterval(this.#watchdog);
  }

  async #untilQuiet(milliseconds: number, hurry?: AbortSignal): Promise<void> {
    const deadline = Date.now() + milliseconds;
    const busy = ({ exchanges, stream }: Connection): boolean => exchanges.size > 0 || stream.writableLength > 0;
    do await delay(this.#connections.size > 0 ? SHUTDOWN_POLL_MS : 0);
    while (this.#connections.values().some(busy) && Date.now() < deadline && !hurry?.aborted);
  }

  #accept(socket: Socket, trusted: boolean, captured?: Authority): void {
    const { pipeline, clients, limits } = this.#options;
    socket.on("error", () => {});
    if (this.#stopping || socket.destroyed) return void socket.destroy();
    const connection = new Connection(socket, clients.sandboxId, trusted, pipeline);
    if (this.#connections.size >= limits.connections) return this.#shed(connection);

    this.#connections.add(connection);
    socket.once("close", () => {
      const forget = (): void => void this.#connections.delete(connection);
      connection.afterLast = forget;
      // A relay may still be passing on what the client sent before it closed, and ends by itself.
      if (!connection.relaying) connection.endAll();
      if (connection.exchanges.size === 0) forget();
    });
    if (captured) this.#tunnels.open(connection, captured, true);
    else this.#http1.serve(connection);
  }

  #shed(connection: Connection): void {
    const { limits } = this.#options;
    const refusal = overLimit(
      503,
      "too_many_connections",
      "the proxy has no room for another connection",
      limits,
      "connections",
    );
    const { trace, lifetime } = connection.begin("connect");
    lifetime.end(refusal);
    sendRefusal(connection, refusal, trace);
    setTimeout(() => connection.destroy(), LAST_WORDS_MS).unref();
  }
}

function hasFreeDescriptor(): boolean {
  try {
    closeSync(openSync(devNull, "r"));
    return true;
  } catch {
    return false;
  }
}
