import { randomUUID } from "node:crypto";
import type { Authority, Scheme } from "./authority.ts";
import type { Caller, Client } from "./caller.ts";
import type { Refusal } from "./refusal.ts";

export type Operation = "request" | "response" | "websocket" | "websocket-return";

/** Names a stage: `entry` is its key in the policy, and `middleware` the built-in or registration behind it. */
export interface StageName {
  readonly entry: string;
  readonly middleware: string;
}

/** Something that happened on the way. No note holds a secret, a payload or free-form text from a service. */
export type Note =
  /** One invocation of a stage, or the total of a stream's unchanged units. */
  | (StageName & {
      readonly kind: "stage";
      readonly operation: Operation;
      readonly outcome: "allow" | "skip" | "deny" | "fail_open" | "fail_closed";
      readonly transformed: boolean;
      readonly milliseconds: number;
      readonly units: number;
      readonly inputBytes: number;
      /** A denial's reason code, or the proxy's own code for a failure. */
      readonly code?: string | undefined;
    })
  | (StageName & {
      readonly kind: "finding";
      readonly type: string;
      readonly label: string;
      readonly count: number;
      readonly severity: "low" | "medium" | "high";
      readonly confidence?: "low" | "medium" | "high" | undefined;
    })
  /** Traffic that a selected stage did not see. */
  | (StageName & {
      readonly kind: "coverage";
      readonly operation: Operation | "tunnel";
      readonly state: string;
      readonly units: number;
      readonly inputBytes: number;
    })
  | {
      readonly kind: "credential";
      readonly provider: string;
      readonly action: "injected" | "signed" | "scrubbed";
      readonly place: "header" | "query" | "path" | "body" | "trailer" | "message";
      readonly count: number;
    }
  /** What the rules would have refused, had the endpoint not asked for `enforcement: audit`. */
  | { readonly kind: "violation"; readonly refusal: Refusal };

/** Where a rule is written. */
export interface RulePlace {
  readonly entry: string;
  readonly file: string;
  readonly line: number;
}

/** The audit log, the metrics and the console are observers. Their methods must not throw. */
export interface TraceObserver {
  /** Once for every trace, before anything goes upstream. `trace.refusal` is set if the answer was no. */
  decided(trace: Trace): void;
  /** Before or after the decision. */
  noted(trace: Trace, note: Note): void;
  /** Once for every trace that was allowed. `trace.refusal` is set if it did not run its course. */
  ended(trace: Trace): void;
}

/**
 * A `connect` trace is the decision on a tunnel and ends at once: the traffic inside has traces of its own.
 * A `tunnel` is a relay of raw bytes, and a `lookup` is a name query from a confined program.
 */
export type TraceKind = "connect" | "tunnel" | "request" | "websocket" | "lookup";

/** The record of one request or tunnel. Facts are filled in as they become known; a malformed request has few. */
export class Trace {
  readonly id: string = randomUUID();
  readonly startedAt: number = Date.now();
  readonly kind: TraceKind;
  readonly client: Client;

  caller: Caller | undefined;
  authority: Authority | undefined;
  scheme: Scheme | undefined;
  method: string | undefined;
  /** Canonical, without the query, and with placeholders masked. */
  path: string | undefined;
  /** The key of the entry that admitted the connection. */
  policy: string | undefined;
  rule: RulePlace | undefined;
  /** The selected endpoint's protocol, if it has one. */
  protocol: string | undefined;
  /** The GraphQL, JSON-RPC or MCP operations in the body, in a few words. */
  operations: string | undefined;

  refusal: Refusal | undefined;
  /** The origin's status. */
  status: number | undefined;
  bytesOut = 0;
  bytesIn = 0;
  /** From the start to the decision, and later to the end. */
  milliseconds = 0;

  readonly #observer: TraceObserver;
  readonly #start = performance.now();
  #phase: "deciding" | "allowed" | "over" = "deciding";

  constructor(kind: TraceKind, client: Client, observer: TraceObserver) {
    this.kind = kind;
    this.client = client;
    this.#observer = observer;
  }

  get deciding(): boolean {
    return this.#phase === "deciding";
  }

  note(note: Note): void {
    this.#observer.noted(this, note);
  }

  allow(): void {
    if (this.#phase !== "deciding") return;
    this.#phase = "allowed";
    this.milliseconds = performance.now() - this.#start;
    this.#observer.decided(this);
  }

  /** Before `allow`, the refusal is the decision. After it, the refusal is how the exchange ended. */
  end(refusal?: Refusal): void {
    if (!refusal) this.allow();
    const phase = this.#phase;
    if (phase === "over") return;
    this.#phase = "over";
    this.refusal = refusal;
    if (refusal && phase === "deciding") this.rule = refusal.rule ?? this.rule;
    this.milliseconds = performance.now() - this.#start;
    if (phase === "deciding") this.#observer.decided(this);
    else this.#observer.ended(this);
  }
}
