import type { Authority } from "../http/authority.ts";
import type { Soon } from "../http/body.ts";
import type { Caller } from "../http/caller.ts";
import type { HeaderList } from "../http/headers.ts";
import type { Operation } from "../http/trace.ts";

/**
 * Whose rules apply to a stage's headers.
 * - `legacy` and `hooks` are OpenShell's two generations, and never see credential headers.
 * - `native` is a built-in that must see everything. It is shown every end-to-end header, and may change the target.
 */
export type Dialect = "legacy" | "hooks" | "native";

/** A service, a built-in, or trusted code given to the embedding API. */
export interface Middleware {
  readonly dialect: Dialect;
  readonly bindings: Readonly<Partial<Record<Operation, Binding>>>;
  /** Once for each policy entry. Throws an error whose message tells the operator what is wrong with the config. */
  configure(config: Readonly<Record<string, unknown>>): Soon<StageFactory>;
}

export interface Binding {
  /** The largest whole body, message or replacement, in bytes. With 0 the stage sees heads only. */
  readonly limit: number;
  /** For each answer that is a promise. */
  readonly timeoutMs: number;
  /** Whether binary WebSocket messages are wanted too. */
  readonly binary?: boolean;
}

export type StageFactory = (head: StageHead) => Stage;

/**
 * One entry acting on one request, one response, or one direction of a WebSocket. The chain calls `open`, then the
 * methods of the mode that it chose, then `end`. Whatever a method throws is a failure, which `on_error` decides.
 */
export interface Stage {
  open(): Soon<Opening>;
  /** Before the first unit: the head with the stage's own edits applied, or the subprotocol that the origin chose. */
  begin?(start: { readonly headers: HeaderList; readonly subprotocol: string }): void;
  /** Modes `whole` and `stream`. One unit at a time. */
  unit?(unit: Unit): Soon<Answer>;
  /** After the last unit of a body, for a stage that answers on trailers in a step of their own. */
  trailers?(trailers: HeaderList): Soon<Answer>;
  /** Mode `duplex`. Resolves when the stage can take more. The last unit is empty, and no other is. */
  write?(unit: Unit): Soon<void>;
  /** Mode `duplex`, independently of `write`: one `start`, any number of `data`, one `finish`; or `deny` at any point. */
  read?(): Soon<Output>;
  /** Exactly once, however things went, and perhaps while an answer is awaited. Must not throw. */
  end?(reason: EndReason): void;
}

/** What a stage knows before it sees any content. Header values hold one character per byte. */
export interface StageHead {
  readonly operation: Operation;
  /** Shared by a request and its response, and by all stages of a WebSocket. */
  readonly requestId: string;
  readonly sandboxId: string;
  readonly caller: Caller | undefined;
  readonly scheme: "http" | "https" | "ws" | "wss";
  readonly authority: Authority;
  readonly method: string;
  /** As it will be forwarded: still percent-encoded, placeholders intact. */
  readonly path: string;
  /** Raw, without the `?`. */
  readonly query: string | undefined;
  /** The message's own headers, as far as the stage may see them. They describe the decoded body. Empty for a WebSocket. */
  readonly headers: HeaderList;
  readonly response: { readonly status: number; readonly requestHeaders: HeaderList } | undefined;
  /** Those that the client of a WebSocket asked for. */
  readonly subprotocols: readonly string[];
  readonly body: BodyOffer;
}

export type Unavailable = "bodyless" | "open_ended" | "over_limit" | "truncation_undetectable" | "heads_only";

export interface BodyOffer {
  /** Of the decoded body, if known. 0 for a request without one. */
  readonly length: number | undefined;
  /** Why `whole` may not be chosen. */
  readonly noWhole: Unavailable | undefined;
  /** Why `stream` and `duplex` may not be chosen. */
  readonly noStream: Unavailable | undefined;
  /** Set when the proxy will hold all of a streaming stage's output, to judge it again. */
  readonly outputLimit: number | undefined;
  /** Set for a range or an unknown coding: the failure that asking for the body would be. */
  readonly unreadable?: string | undefined;
}

export type Level = "low" | "medium" | "high";

/** It is logged as it stands, so it never quotes what was found. */
export interface Finding {
  readonly type: string;
  readonly label: string;
  readonly count: number;
  readonly severity: Level;
  readonly confidence?: Level | undefined;
}

export interface Report {
  /** A lower-case letter, then up to 63 of `a-z 0-9 _`. A denial's code reaches the client and the log. */
  readonly reasonCode?: string | undefined;
  readonly findings?: readonly Finding[] | undefined;
}

export type HeaderEdit =
  | { readonly action: "remove"; readonly name: string }
  /** The action says what to do if the name is present. */
  | { readonly action: "append" | "overwrite" | "skip"; readonly name: string; readonly value: string };

export interface Denial extends Report {
  readonly action: "deny";
  /** What was wrong with a service's diagnostics, which were dropped. `middleware test` reports it. */
  readonly flaw?: string | undefined;
  /** From a `native` request stage that found something in the target: what the log and the reply show instead. */
  readonly target?: NewTarget | undefined;
}

export interface NewTarget {
  readonly path: string;
  readonly query: string | undefined;
}

export interface Acceptance extends Report {
  /**
   * - `skip`: the stage is done and had no interest. `head`: it is done, having judged the head.
   * - `whole`: one unit with the whole body, before anything goes on.
   * - `stream`: units as they arrive, each answered before the next. The only way to inspect a WebSocket.
   * - `duplex`: input and output run independently.
   */
  readonly action: "skip" | "head" | "whole" | "stream" | "duplex";
  readonly headers?: readonly HeaderEdit[] | undefined;
  /** For a `native` request stage. */
  readonly target?: NewTarget | undefined;
  /** For a `native` request stage that lets something in the target pass: what the log shows instead. */
  readonly loggedTarget?: NewTarget | undefined;
  /** `whole`: a limit below the binding's. */
  readonly limit?: number | undefined;
  /** `stream`: bytes may be delayed but never changed, so the message keeps its length and validators. */
  readonly readOnly?: boolean | undefined;
  /** `stream`: bytes may change but never their number, so the message keeps its length. */
  readonly sameLength?: boolean | undefined;
}

export type Opening = Acceptance | Denial;

/** A whole body, at most 64 KiB of a streaming one, or a whole WebSocket message. */
export interface Unit {
  readonly kind: "bytes" | "text" | "binary";
  /** From 1. A WebSocket's messages are all counted, shown to this stage or not. */
  readonly sequence: number;
  /** Not to be modified. Only a last unit or a message can be empty. */
  readonly data: Buffer;
  /** True for exactly one unit of a body, and never for a message. */
  readonly last: boolean;
  /** Empty except on the last unit. */
  readonly trailers: HeaderList;
}

export interface Approval extends Report {
  readonly action: "allow";
  /** What goes on in place of the unit. Left out, the unit goes on as it is. */
  readonly data?: Buffer | undefined;
  /** Whether the content was altered, as opposed to only delayed. The default is whether `data` is set. */
  readonly changed?: boolean | undefined;
  /** The stage keeps bytes back for a later answer. They would be lost if it failed, so `fail_open` cannot apply. */
  readonly holding?: boolean | undefined;
  /** `stream` on a body: the rest goes on without this stage. */
  readonly done?: boolean | undefined;
  /** `whole` only. */
  readonly headers?: readonly HeaderEdit[] | undefined;
  /** On the last unit. Trailers can be changed or removed, never added. */
  readonly trailers?: readonly HeaderEdit[] | undefined;
}

export type Answer = Approval | Denial;

export type Output =
  | { readonly action: "start"; readonly headers?: readonly HeaderEdit[]; readonly length?: number | undefined }
  | { readonly action: "data"; readonly data: Buffer }
  | (Report & { readonly action: "finish"; readonly trailers?: readonly HeaderEdit[] })
  | Denial;

export type EndReason =
  | "normal"
  | "downstream_disconnect"
  | "policy_reload"
  | "middleware_denial"
  | "middleware_failure"
  | "protocol_error"
  | "cancellation"
  | "upstream_failure"
  | "policy_denial"
  | "stage_skipped"
  | "upstream_disconnect";

/** A stage could not give a valid answer. The code is logged, so it is the proxy's own word and never a service's. */
export class StageFailure extends Error {
  readonly code: string;

  constructor(code: string, options?: ErrorOptions) {
    super(code, options);
    this.name = "StageFailure";
    this.code = code;
  }
}
