import type { Authority } from "../http/authority.ts";
import type { Caller } from "../http/caller.ts";
import type { Message, RequestHead } from "../http/message.ts";
import type { Attempt, Refusal } from "../http/refusal.ts";
import type { RulePlace } from "../http/trace.ts";
import { Connection } from "./connection.ts";
import type { CompiledEndpoint, Entry } from "./endpoint.ts";
import { EndpointIndex } from "./endpoint-index.ts";
import type { HostPattern } from "./host-pattern.ts";
import type { Pool } from "./pool.ts";
import type { DocumentReader } from "./protocols/graphql-document.ts";
import { refuseConnection } from "./refuse-connection.ts";
import type { Site } from "./site.ts";

export interface Endpoint {
  /** The key of its entry. */
  readonly entry: string;
  /** Undefined matches every host, and leaves the decision to `allowed_ips`. */
  readonly host: HostPattern | undefined;
  readonly ports: readonly number[];
  readonly path: string | undefined;
  readonly protocol: string | undefined;
  readonly skipTls: boolean;
  readonly allowEncodedSlash: boolean;
  readonly place: { readonly file: string; readonly line: number; readonly column: number };
  readonly credentials: {
    readonly rewriteBody: boolean;
    readonly rewriteWebSocket: boolean;
    readonly allowUninspected: boolean;
    readonly provider: string | undefined;
    readonly signing:
      | {
          readonly mode: "sigv4" | "sigv4:body" | "sigv4:no_body";
          readonly service: string;
          readonly region: string | undefined;
        }
      | undefined;
  };
}

export interface MiddlewareEntry {
  readonly key: string;
  readonly middleware: string;
  readonly order: number;
  readonly config: Record<string, unknown>;
  readonly failOpen: boolean;
  selects(host: string): boolean;
  readonly place: Endpoint["place"];
}

/** One caller may connect to one destination. What it sends there is still to be judged. */
export interface Admission {
  readonly kind: "admission";
  /** The smallest key among the matching entries. */
  readonly policy: string;
  readonly endpoints: readonly Endpoint[];
  readonly skipTls: boolean;
  readonly inspected: boolean;
  readonly tcp: boolean;
  /** Whether some endpoint matched by its `host`, rather than by having none. */
  readonly named: boolean;
  /** Whether `allowed_ips` applies. */
  readonly restrictsAddresses: boolean;
  /** Equal across reloads while the matching endpoints mean the same. */
  readonly fingerprint: string;
  /** Every address that the host resolved to must be acceptable, and so must the port. */
  checkAddresses(addresses: readonly string[]): Refusal | undefined;
  judge(request: RequestHead): Verdict;
  /** What the rules now say about something that was tried earlier, as if they were enforced. */
  judgeAttempt(attempt: Attempt): "allowed" | "missing" | "denied";
}

export interface Allowed {
  readonly kind: "allow";
  /** The endpoint that was selected for the path, or else the first that matches. */
  readonly endpoint: Endpoint | undefined;
  readonly rule: RulePlace | undefined;
  /** What the rules refuse, on an endpoint with `enforcement: audit`. */
  readonly violation?: Refusal | undefined;
  readonly operations?: string | undefined;
  /** If set, the verdict is provisional until the whole body has been judged, even an empty one. */
  readonly body?: { readonly limit: number; tooLarge(): Refusal; judge(bytes: Buffer): Verdict } | undefined;
  /** If set, it judges each WebSocket message from the client. */
  readonly message?: ((message: Message) => Verdict) | undefined;
}

export type Verdict = Allowed | Refusal;

interface PolicyParts {
  readonly root: Site;
  readonly hash: string;
  readonly entries: readonly Entry[];
  readonly middlewares: readonly MiddlewareEntry[];
  readonly ignoreBinaries: boolean;
  readonly readDocument: DocumentReader | undefined;
}

/** A policy that has passed every check. It never changes; a reload makes another. */
export class Policy {
  readonly file: string;
  /** The SHA-256 of its content, whatever the layout and comments. */
  readonly hash: string;
  readonly root: Site;
  readonly entries: ReadonlyMap<string, Entry>;
  /** By entry key, then by position. */
  readonly endpoints: readonly CompiledEndpoint[];
  /** In the order in which they run. */
  readonly middlewares: readonly MiddlewareEntry[];
  readonly ignoreBinaries: boolean;
  /** The GraphQL parser, which is loaded only for a policy that needs it. */
  readonly readDocument: DocumentReader | undefined;
  readonly #index: EndpointIndex;

  constructor({ root, hash, entries, middlewares, ignoreBinaries, readDocument }: PolicyParts) {
    this.file = root.document.file;
    this.hash = hash;
    this.root = root;
    this.entries = new Map(entries.map((entry) => [entry.key, entry]));
    this.endpoints = entries.toSorted((a, b) => (a.key < b.key ? -1 : 1)).flatMap((entry) => entry.endpoints);
    this.middlewares = middlewares;
    this.ignoreBinaries = ignoreBinaries;
    this.readDocument = readDocument;
    this.#index = new EndpointIndex(this.endpoints);
  }

  /** The endpoints for a destination, whichever programs they are for. */
  endpointsAt(authority: Authority): readonly CompiledEndpoint[] {
    return this.poolAt(authority).endpoints;
  }

  poolAt(authority: Authority): Pool {
    return this.#index.poolOf(this.#index.groupsAt(authority));
  }

  /** The endpoints that apply when this caller goes there. */
  endpointsFor(authority: Authority, caller: Caller | undefined): readonly CompiledEndpoint[] {
    return this.poolFor(authority, caller).endpoints;
  }

  poolFor(authority: Authority, caller: Caller | undefined): Pool {
    const groups = this.#index.groupsAt(authority);
    return this.#index.poolOf(this.ignoreBinaries ? groups : groups.filter(({ programs }) => programs.matches(caller)));
  }

  /** Whether the verdict depends on the program. */
  needsCaller(authority: Authority): boolean {
    if (this.ignoreBinaries) return false;
    return this.#index.groupsAt(authority).some(({ programs }) => !programs.everyone && programs.patterns.length > 0);
  }

  /** The ports on which some endpoint matches this host. */
  portsFor(host: string): number[] {
    return this.#index.portsFor(host);
  }

  /** `request`, where one is already known, only makes a refusal's hint exact. */
  admit(authority: Authority, caller: Caller | undefined, request?: RequestHead): Admission | Refusal {
    const pool = this.poolFor(authority, caller);
    const { endpoints } = pool;
    const visit = { policy: this, authority, caller };
    return isSome(endpoints) ? new Connection(visit, endpoints, pool) : refuseConnection(visit, request);
  }
}

function isSome<T>(items: readonly T[]): items is readonly [T, ...T[]] {
  return items.length > 0;
}

/** Who is going where, under which policy. */
export interface Visit {
  readonly policy: Policy;
  readonly authority: Authority;
  readonly caller: Caller | undefined;
}
