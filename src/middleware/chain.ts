import { hash } from "node:crypto";
import { canDecode } from "../http/coding.ts";
import type { HeaderList } from "../http/headers.ts";
import type { Limits } from "../http/limits.ts";
import type { Request, Response } from "../http/message.ts";
import { type Refusal, refuse } from "../http/refusal.ts";
import type { Operation, Trace } from "../http/trace.ts";
import type { MiddlewareEntry } from "../policy/policy.ts";
import { AwsChunked } from "./engine/aws-chunked.ts";
import type { Budget } from "./engine/budget.ts";
import type { Exchange, Link, Scope } from "./engine/link.ts";
import { codingName } from "./engine/offer.ts";
import { Passage } from "./engine/passage.ts";
import { refusalIn } from "./engine/refusals.ts";
import { openSession, type Session } from "./engine/session.ts";
import type { Middleware, StageFactory } from "./stage.ts";

export type { Exchange, Session };

/** A policy entry whose config its middleware has accepted. */
export interface Configured {
  readonly entry: MiddlewareEntry;
  readonly middleware: Middleware;
  readonly create: StageFactory;
  /** Whether its stages are told which program is calling. */
  readonly needsCaller: boolean;
}

/** What chains share, and what outlives a reload. */
export interface Resources {
  readonly limits: Limits;
  budget(sandboxId: string): Budget;
}

/** The chains of one policy. */
export class Chains {
  readonly configured: readonly Configured[];
  readonly #resources: Resources;
  /** By which entries are selected. A policy has at most ten, which bounds the map. */
  readonly #chains = new Map<string, Chain>();

  constructor(configured: readonly Configured[], resources: Resources) {
    this.configured = configured;
    this.#resources = resources;
  }

  select(host: string): Chain | undefined {
    const selected = this.configured.filter(({ entry }) => entry.selects(host));
    if (selected.length === 0) return undefined;
    const key = JSON.stringify(selected.map(({ entry }) => entry.key));
    return this.#chains.getOrInsertComputed(key, () => new Chain(selected, this.#resources));
  }
}

/** The entries that one host selects, in order. Its methods give refusals as values. */
export class Chain {
  /** Equal across reloads exactly when traffic would be treated the same. */
  readonly fingerprint: string;
  readonly entries: readonly MiddlewareEntry[];
  readonly needsCaller: boolean;

  readonly #configured: readonly Configured[];
  readonly #resources: Resources;
  readonly #request: readonly Link[];
  readonly #response: readonly Link[];
  readonly #webSocket: readonly Link[];
  readonly #acceptedCodings: "any" | "decodable" | "identity";

  constructor(configured: readonly Configured[], resources: Resources) {
    this.#configured = configured;
    this.#resources = resources;
    this.entries = configured.map(({ entry }) => entry);
    this.needsCaller = configured.some(({ needsCaller }) => needsCaller);
    const meaning = this.entries.map(({ key, middleware, config, failOpen }) => [key, middleware, config, failOpen]);
    this.fingerprint = hash("sha256", JSON.stringify(meaning), "base64");

    this.#request = links(configured, ["request"]);
    this.#response = links(configured, ["response"]);
    this.#webSocket = links(configured, WEBSOCKET_OPERATIONS);
    const readers = this.#response.filter(({ limit }) => limit > 0);
    const hooks = readers.some(({ dialect }) => dialect === "hooks");
    this.#acceptedCodings = readers.length === 0 ? "any" : hooks ? "identity" : "decodable";
  }

  async request(request: Request, exchange: Exchange): Promise<Request | Refusal> {
    if (this.#request.length === 0) return request;
    const scope = this.#scope(exchange);
    const framing = AwsChunked.of(request, scope);
    const passage = new Passage(framing?.inner ?? request, undefined, scope);
    try {
      await passage.run(this.#request);
      const screened = { ...request, target: passage.target, headers: passage.draft.headers, body: passage.draft.body };
      return framing?.reframe(screened) ?? screened;
    } catch (error) {
      return refusalIn(error);
    }
  }

  /** Keeps the origin from choosing a coding that would hide the response from its stages. */
  askUpstream(headers: HeaderList): HeaderList {
    if (this.#acceptedCodings === "any") return headers;
    const asked = headers.has("grpc-accept-encoding") ? headers.set("grpc-accept-encoding", "identity") : headers;
    if (this.#acceptedCodings === "identity") return asked.set("Accept-Encoding", "identity");
    const wanted = asked.items("accept-encoding");
    const readable = wanted.filter((item) => {
      const coding = codingName(item);
      return coding === "identity" || canDecode([coding]);
    });
    return readable.length === wanted.length ? asked : asked.set("Accept-Encoding", readable.join(", ") || "identity");
  }

  /** `request` is as the request stages left it. A refusal after the head is thrown from the body, as `Refused`. */
  async response(request: Request, response: Response, exchange: Exchange): Promise<Response | Refusal> {
    if (this.#response.length === 0 || response.status < 200) return response;
    const passage = new Passage(request, response, this.#scope(exchange));
    try {
      await passage.run(this.#response);
    } catch (error) {
      return refusalIn(error);
    }
    return { ...response, headers: passage.draft.headers, body: passage.draft.body };
  }

  /** For an upgrade that has passed the request stages. A direction that no stage inspects has no filter. */
  webSocket(request: Request, exchange: Exchange): Promise<Session | Refusal> {
    for (const { entry, middleware } of this.#configured) {
      for (const operation of WEBSOCKET_OPERATIONS) {
        if (!middleware.bindings[operation]) noteUncovered(exchange.trace, entry, operation, "binding_not_selected");
      }
    }
    return openSession(this.#webSocket, request, this.#scope(exchange));
  }

  /** For bytes that no stage can read. */
  opaque(trace: Trace, what: "tls_skip" | "raw_tcp"): Refusal | undefined {
    const strict = this.entries.find(({ failOpen }) => !failOpen);
    if (!strict) {
      for (const entry of this.entries) noteUncovered(trace, entry, "tunnel", what);
      return undefined;
    }
    return refuse({
      cause: "middleware_failure",
      status: 403,
      error: "middleware_failed",
      detail: "this traffic is not HTTP that the proxy can read, so the configured middleware cannot inspect it",
      hint: `Add the host to network_middlewares.${strict.key}.endpoints.exclude, or give that entry on_error: fail_open.`,
      policy: trace.policy,
      reason: `middleware_failed: traffic_uninspectable:${what}`,
    });
  }

  #scope(exchange: Exchange): Scope {
    const { limits } = this.#resources;
    const budget = this.#resources.budget(exchange.trace.client.sandboxId);
    return { exchange, limits, budget, remainingMs: limits.middleware_chain_timeout_ms };
  }
}

const WEBSOCKET_OPERATIONS = ["websocket", "websocket-return"] as const;

function links(configured: readonly Configured[], operations: readonly Operation[]): Link[] {
  return configured.flatMap(({ entry, middleware: { bindings, dialect }, create }) =>
    operations.flatMap((operation) => {
      const binding = bindings[operation];
      if (!binding) return [];
      const { limit, timeoutMs, binary = false } = binding;
      const { key, middleware, failOpen } = entry;
      return { entry: key, middleware, operation, dialect, failOpen, create, limit, timeoutMs, binary };
    }),
  );
}

function noteUncovered(trace: Trace, entry: MiddlewareEntry, operation: Operation | "tunnel", state: string): void {
  const { key, middleware } = entry;
  trace.note({ kind: "coverage", entry: key, middleware, operation, state, units: 0, inputBytes: 0 });
}
