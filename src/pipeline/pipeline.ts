import type { Socket } from "node:net";
import type { Authority } from "../http/authority.ts";
import type { Soon } from "../http/body.ts";
import type { Client } from "../http/caller.ts";
import type { Limits } from "../http/limits.ts";
import type { Request, Response } from "../http/message.ts";
import { pump } from "../http/pump.ts";
import { Refused, refusalOf, type Refusal } from "../http/refusal.ts";
import type { TraceKind, TraceObserver } from "../http/trace.ts";
import type { Call } from "../upstream/connection.ts";
import type { Dialler } from "../upstream/dialler.ts";
import type { Route } from "../upstream/router.ts";
import type { Upstream } from "../upstream/upstream.ts";
import { relayBytes } from "./byte-relay.ts";
import type { Destination, Gate } from "./destination.ts";
import { Exchange, type Link, type Responder } from "./exchange.ts";
import { Judgement } from "./judgement.ts";
import { CLIENT_LEFT, UNAUDITED, WITHDRAWN, uninspectable } from "./refusals.ts";
import { Scavenger } from "./scavenger.ts";
import type { Snapshot } from "./snapshot.ts";
import { prepareWebSocket } from "./websocket.ts";

export interface PipelineOptions {
  readonly gate: Gate;
  readonly dialler: Dialler;
  readonly upstream: Upstream;
  readonly observer: TraceObserver;
  readonly audit: { readonly accepting: boolean };
  readonly limits: Limits;
  /** Told of errors that are bugs. The exchange has been refused. */
  readonly onFault: (error: unknown) => void;
}

/** The client's side of a relay of raw bytes. */
export interface TunnelEnds {
  readonly socket: Socket;
  /** A connection from `knock`, if there is one. */
  readonly origin?: Socket | undefined;
  /** Called once the origin has answered the dial, before any byte is relayed. */
  readonly opened?: () => void;
}

/** Interim responses are only hints, and have no backpressure, so any beyond these are dropped. */
const MAX_INTERIM_RESPONSES = 16;

/** The one path from a client to an origin and back. Every listener feeds it. */
export class Pipeline {
  readonly #options: PipelineOptions;
  readonly #scavenger = new Scavenger();

  constructor(options: PipelineOptions) {
    this.#options = options;
  }

  begin(kind: TraceKind, client: Client, link: Link): Exchange {
    return new Exchange(kind, client, link, this.#options.observer, this.#scavenger);
  }

  /** Takes a request to its end. A refusal, at any point, ends the exchange's lifetime. */
  forward(exchange: Exchange, request: Request, responder: Responder): void {
    this.#settle(exchange, this.#forward(exchange, request, responder));
  }

  /** Decides a CONNECT and ends its exchange. Nothing is dialled: what follows in the tunnel is judged by itself. */
  async connect(exchange: Exchange, authority: Authority): Promise<Destination | undefined> {
    try {
      const destination = await this.#admit(exchange, authority);
      const route = destination.kind === "refusal" ? destination : await this.#options.gate.route(destination);
      exchange.lifetime.end(route.kind === "refusal" ? route : undefined);
      return destination.kind === "destination" && !exchange.lifetime.refusal ? destination : undefined;
    } catch (error) {
      this.fail(exchange, error);
      return undefined;
    }
  }

  /** Dials an admitted destination and sends nothing, for protocols in which the server speaks first. */
  async knock(destination: Destination): Promise<Socket> {
    const route = await this.#options.gate.route(destination);
    if (route.kind === "refusal") throw new Refused(route);
    return this.#options.dialler.dial(route);
  }

  /** Relays bytes that nothing can inspect, where nothing needs to. */
  tunnel(exchange: Exchange, authority: Authority, ends: TunnelEnds): void {
    this.#settle(exchange, this.#tunnel(exchange, authority, ends));
  }

  /** Puts a new snapshot in force, and closes whatever in `open` it would treat differently. */
  swap(snapshot: Snapshot, open: Iterable<Exchange>): void {
    this.#options.gate.snapshot = snapshot;
    for (const exchange of open) this.#review(exchange).catch((error: unknown) => this.fail(exchange, error));
  }

  fail(exchange: Exchange, error: unknown): void {
    const refusal = refusalOf(error);
    if (refusal.cause === "internal" && !exchange.lifetime.ended) this.#options.onFault(error);
    exchange.lifetime.end(refusal);
  }

  async #forward(exchange: Exchange, received: Request, responder: Responder): Promise<Refusal | undefined> {
    const { gate, upstream, limits } = this.#options;
    const { trace, lifetime } = exchange;

    const destination = await this.#admit(exchange, received.authority, received);
    if (destination.kind === "refusal") return destination;
    const { admission, chain, credentials } = destination;

    const judgement = Judgement.of(received, admission, trace);
    if (judgement.kind === "refusal") return judgement;
    let route: Route | undefined;
    this.#watch(exchange, destination, (next) => {
      const unchanged = next.admission.fingerprint === admission.fingerprint;
      return (
        gate.sameTreatment(destination, next, route) &&
        (judgement.renew(next.admission) || (unchanged && trace.deciding))
      );
    });
    const badBody = judgement.needsBody && (await judgement.judgeBody(exchange));
    if (badBody) return badBody;

    const found = await gate.route(destination);
    if (found.kind === "refusal") return found;
    route = found;
    if (lifetime.ended) return undefined;

    const original = await credentials.prepare(judgement.request, judgement.endpoint);
    if (original.kind === "refusal") return original;
    const screened = chain ? await chain.request(original, exchange) : original;
    if (screened.kind === "refusal") return screened;

    const webSocket =
      screened.upgrade === "websocket" ? await prepareWebSocket(screened, destination, judgement, exchange) : undefined;
    if (webSocket?.kind === "refusal") return webSocket;

    // Credentials go in last, so that no middleware can see a secret.
    let ready = webSocket?.request ?? screened;
    if (chain) ready = { ...ready, headers: chain.askUpstream(ready.headers) };
    const outbound = await credentials.inject(original, ready, judgement.endpoint, trace);
    if (outbound.kind === "refusal") return outbound;

    if (lifetime.ended) return undefined;
    trace.allow();
    const scrubber = credentials.scrubber(trace);
    let interims = 0;
    const inform = (interim: Response): void => {
      if (++interims > MAX_INTERIM_RESPONSES) return;
      const clean = scrubber?.response(interim) ?? interim;
      if (clean.kind === "response" && !lifetime.ended) responder.inform(clean);
    };
    const call: Call = { trace, lifetime, sent: exchange.sent, inform };
    const answer = await upstream.send(outbound, route, call);

    // Echoes come out first, so that no middleware can see a secret on the way back either.
    const raw = answer.kind === "switched" ? answer.response : answer;
    const scrubbed = scrubber?.response(raw) ?? raw;
    if (scrubbed.kind === "refusal") return scrubbed;
    trace.status = scrubbed.status;
    if (answer.kind === "switched") return webSocket?.relay(scrubbed, answer.socket, responder, limits);

    const response = chain ? await chain.response(screened, scrubbed, exchange) : scrubbed;
    if (response.kind === "refusal") return response;
    if (lifetime.ended) return undefined;

    const delivered = await pump(response.body, (empty) => responder.respond(response, empty), exchange.received);
    return delivered ? undefined : CLIENT_LEFT;
  }

  async #tunnel(exchange: Exchange, authority: Authority, ends: TunnelEnds): Promise<Refusal | undefined> {
    const { gate, dialler } = this.#options;
    const { trace, lifetime } = exchange;
    lifetime.onEnd((refusal) => refusal && ends.origin?.destroy());

    const destination = await this.#admit(exchange, authority);
    if (destination.kind === "refusal") return destination;
    const { admission, chain, credentials } = destination;
    trace.protocol = admission.skipTls ? "tls_skip" : "raw_tcp";
    const needsInspection =
      uninspectable(admission) ??
      credentials.opaque(admission) ??
      chain?.opaque(trace, admission.skipTls ? "tls_skip" : "raw_tcp");
    if (needsInspection) return needsInspection;

    const route = await gate.route(destination);
    if (route.kind === "refusal") return route;
    this.#watch(
      exchange,
      destination,
      (next) =>
        gate.sameTreatment(destination, next, route) &&
        next.admission.skipTls === admission.skipTls &&
        !(uninspectable(next.admission) ?? next.credentials.opaque(next.admission)),
    );
    if (lifetime.ended) return undefined;

    trace.allow();
    const origin = ends.origin ?? (await dialler.dial(route));
    if (!lifetime.ended) ends.opened?.();
    return relayBytes(ends.socket, origin, exchange);
  }

  #admit(exchange: Exchange, authority: Authority, request?: Request): Soon<Destination | Refusal> {
    exchange.trace.authority = authority;
    return this.#options.audit.accepting ? this.#options.gate.admit(exchange, authority, request) : UNAUDITED;
  }

  #watch(exchange: Exchange, destination: Destination, survives: (next: Destination) => boolean): void {
    exchange.survives = survives;
    // A reload may have passed while the destination was being worked out.
    if (destination.snapshot === this.#options.gate.snapshot) return;
    this.#review(exchange).catch((error: unknown) => this.fail(exchange, error));
  }

  async #review(exchange: Exchange): Promise<void> {
    const { survives, trace, lifetime } = exchange;
    if (!survives || !trace.authority) return;
    const next = await this.#options.gate.admit(exchange, trace.authority);
    if (next.kind === "refusal" || !survives(next)) lifetime.end(WITHDRAWN);
  }

  #settle(exchange: Exchange, outcome: Promise<Refusal | undefined>): void {
    outcome.then(
      (refusal) => exchange.lifetime.end(refusal),
      (error: unknown) => this.fail(exchange, error),
    );
  }
}
