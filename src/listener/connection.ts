import type { Socket } from "node:net";
import type { Caller, Client } from "../http/caller.ts";
import type { Inflow } from "../http/inflow.ts";
import type { Refusal } from "../http/refusal.ts";
import type { TraceKind } from "../http/trace.ts";
import type { Destination } from "../pipeline/destination.ts";
import type { Exchange, Link } from "../pipeline/exchange.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { CLIENT_LEFT } from "../pipeline/refusals.ts";
import type { Tunnel } from "./head.ts";
import { NOT_REACHED } from "./refusals.ts";

/** What the watchdog knows of an open exchange. */
export interface Activity {
  /** The request's body, if it is one that ought to keep arriving. */
  readonly inflow: Inflow | undefined;
  bytes: number;
  quietSince: number;
}

/** One accepted TCP connection, through whatever layers it gains: CONNECT, TLS, and HTTP in either version. */
export class Connection implements Link {
  readonly socket: Socket;
  caller: Promise<Caller> | undefined;
  destination: Destination | undefined;
  client: Client;
  /** It was handed over by the program that embeds the proxy, so it needs no token. */
  readonly trusted: boolean;

  /** The innermost layer, which carries HTTP. */
  stream: Socket;
  tunnel: Tunnel | undefined;
  readonly exchanges = new Map<Exchange, Activity>();

  /** What it is doing while it has no exchange, and since when. Only an `idle` one owes the proxy nothing. */
  waiting: "head" | "idle" | "closing" = "head";
  waitingSince: number = Date.now();
  /** How much had been read when it became idle. More means that a head has begun. */
  bytesWhenIdle: number | undefined;
  /** How long its exchanges may stay silent, once the client has closed its sending side. */
  halfClosedGraceMs: number | undefined;

  /** Set by the current layer: how to tell the client that its head is late. */
  onLate: ((refusal: Refusal) => void) | undefined;
  /** Set by the HTTP/2 layer, which has its own way to close once everything open has finished. */
  goAway: (() => void) | undefined;
  draining = false;
  /** It has become a WebSocket or a relay of raw bytes. */
  relaying = false;
  /** What to do, in place of waiting for another request, when the last open exchange ends. */
  afterLast: (() => void) | undefined;
  /** Whether bytes that arrive while it is idle are the start of a head. In HTTP/2 they may be pings. */
  speaksHttp1 = false;
  /** How often it has been asked for a token. */
  challenges = 0;
  readonly #pipeline: Pipeline;

  constructor(socket: Socket, sandboxId: string, trusted: boolean, pipeline: Pipeline) {
    this.socket = this.stream = socket;
    this.client = {
      address: socket.remoteAddress?.replace(/^::ffff:/, "") ?? "",
      port: socket.remotePort ?? 0,
      sandboxId,
    };
    this.trusted = trusted;
    this.#pipeline = pipeline;
  }

  /** Starts an exchange, which the watchdog, a reload and a shutdown can then find. */
  begin(kind: TraceKind, inflow?: Inflow): Exchange {
    const exchange = this.#pipeline.begin(kind, this.client, this);
    this.exchanges.set(exchange, { inflow, bytes: 0, quietSince: exchange.trace.startedAt });
    exchange.lifetime.onEnd(() => {
      this.exchanges.delete(exchange);
      if (this.exchanges.size > 0) return;
      if (this.waiting !== "closing") this.wait("idle");
      this.afterLast?.();
    });
    return exchange;
  }

  wait(waiting: Connection["waiting"]): void {
    this.waiting = waiting;
    this.waitingSince = Date.now();
    this.bytesWhenIdle = waiting === "idle" && this.speaksHttp1 ? this.stream.bytesRead : undefined;
  }

  endAll(refusal: Refusal = CLIENT_LEFT): void {
    for (const { lifetime } of this.exchanges.keys()) lifetime.end(refusal);
  }

  /** Takes no more requests, and closes once those that are open have finished. */
  drain(): void {
    if (this.waiting === "closing") return;
    if (this.goAway) {
      this.wait("closing");
      this.goAway();
    } else if (this.exchanges.size > 0) {
      this.draining = true;
      this.afterLast ??= () => setImmediate(() => this.drain());
    } else {
      this.wait("closing");
      this.stream.destroySoon();
    }
  }

  /** Closes after a reply. The watchdog steps in if the client does not follow. */
  close(): void {
    this.wait("closing");
    // Reading on keeps the kernel from answering unread bytes with a reset, which could overtake the reply.
    this.stream.end().resume();
    this.endAll(NOT_REACHED);
  }

  destroy(): void {
    this.stream.destroy();
    this.socket.destroy();
  }
}
