import type { Socket } from "node:net";
import type { Caller, Client } from "../http/caller.ts";
import type { HeaderList } from "../http/headers.ts";
import { Lifetime } from "../http/lifetime.ts";
import type { Response } from "../http/message.ts";
import type { Outlet } from "../http/pump.ts";
import { Trace, type TraceKind, type TraceObserver } from "../http/trace.ts";
import type { Exchange as ChainExchange } from "../middleware/chain.ts";
import type { Destination } from "./destination.ts";
import type { Scavenger } from "./scavenger.ts";

/** What the pipeline remembers about one connection from a client, so that later requests on it cost little. */
export interface Link {
  /** The accepted TCP socket, by which the calling program is found. */
  readonly socket: Socket;
  caller: Promise<Caller> | undefined;
  destination: Destination | undefined;
}

/** How a listener returns an answer to its client. Refusals travel through the exchange's lifetime instead. */
export interface Responder {
  inform(response: Response): void;
  /** `empty`: there are neither bytes nor trailers to come. */
  respond(response: Response, empty: boolean): Outlet;
  /** Answers a WebSocket handshake, and hands over the socket. Only where the HTTP version has upgrades. */
  switchProtocols?(headers: HeaderList): Socket;
}

/** One request or tunnel. Ending its lifetime, from anywhere, releases what it holds and completes its trace. */
export class Exchange implements ChainExchange {
  readonly link: Link;
  readonly trace: Trace;
  readonly lifetime = new Lifetime();
  recheck: ChainExchange["recheck"];
  /** Set while traffic flows: whether it would be treated just the same at `next`, after a reload. */
  survives: ((next: Destination) => boolean) | undefined;
  /** For each direction of an inspected WebSocket: since when part of a message has been waiting for the rest. */
  assemblers: readonly { readonly assemblingSince: number | undefined }[] | undefined;

  readonly #scavenger: Scavenger;

  constructor(kind: TraceKind, client: Client, link: Link, observer: TraceObserver, scavenger: Scavenger) {
    this.#scavenger = scavenger;
    this.link = link;
    this.trace = new Trace(kind, client, observer);
    // Added first, so that it runs last, after every stage has noted its totals.
    this.lifetime.onEnd((refusal) => this.trace.end(refusal));
  }

  /** Counts bytes on their way to the origin. */
  readonly sent = (bytes: number): void => {
    this.trace.bytesOut += bytes;
    this.#scavenger.relayed(bytes);
  };

  /** Counts bytes on their way to the client. */
  readonly received = (bytes: number): void => {
    this.trace.bytesIn += bytes;
    this.#scavenger.relayed(bytes);
  };
}
