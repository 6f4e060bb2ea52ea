import type { RulePlace } from "./trace.ts";

/** Why traffic did not go through. The set is closed, so it is safe as a metric label. */
export type Cause =
  // Decisions of the policy.
  | "host"
  | "port"
  | "binary"
  | "address"
  | "rule"
  | "deny_rule"
  | "protocol"
  // Other decisions.
  | "authority"
  | "client"
  | "malformed"
  | "limit"
  | "middleware_denial"
  | "middleware_failure"
  | "credential"
  | "reload"
  // Failures, which nobody decided.
  | "upstream"
  | "disconnect"
  | "unavailable"
  | "internal";

/** One thing that an agent tried and no rule allowed. Every string is the agent's literal text, never a pattern. */
export type Attempt =
  | { readonly protocol: "rest" | "websocket"; readonly method: string; readonly path: string }
  | {
      readonly protocol: "graphql";
      readonly path: string;
      readonly type: string;
      readonly name: string;
      readonly fields: readonly string[];
    }
  | { readonly protocol: "json-rpc" | "mcp"; readonly path: string; readonly method: string; readonly tool?: string };

/** A "no", as a value. It reaches the agent and the audit log, so it never holds a secret, a query or a body. */
export interface Refusal {
  readonly kind: "refusal";
  readonly cause: Cause;
  readonly status: number;
  /** The stable code in the reply, such as `policy_denied`. */
  readonly error: string;
  readonly detail: string;
  /** What would allow it. */
  readonly hint: string;
  /** The key of the policy entry concerned. */
  readonly policy?: string | undefined;
  /** The deny rule that refused. It is for the operator, and is not in the reply. */
  readonly rule?: RulePlace | undefined;
  /** The reason for the audit log, where it says more than the agent is told in `detail`. */
  readonly reason?: string | undefined;
  /** More members for the JSON reply. */
  readonly fields?: Readonly<Record<string, unknown>> | undefined;
  /** Set when more allow rules are all that is missing; `learn` builds on it. */
  readonly attempts?: readonly Attempt[] | undefined;
  /** For a refusal inside a WebSocket. The default is 1008. */
  readonly closeCode?: number | undefined;
}

export function refuse(refusal: Omit<Refusal, "kind">): Refusal {
  return { kind: "refusal", ...refusal };
}

const FAILURES: ReadonlySet<Cause> = new Set(["upstream", "disconnect", "unavailable", "internal"]);

/** Whether something went wrong, as opposed to being denied. */
export function isFailure(refusal: Refusal): boolean {
  return FAILURES.has(refusal.cause);
}

/** Carries a refusal where only an error can travel, such as through a body that is already streaming. */
export class Refused extends Error {
  readonly refusal: Refusal;

  constructor(refusal: Refusal, options?: ErrorOptions) {
    super(refusal.detail, options);
    this.name = "Refused";
    this.refusal = refusal;
  }
}

const NO_DESCRIPTORS = refuse({
  cause: "unavailable",
  status: 503,
  error: "proxy_overloaded",
  detail: "the proxy has run out of file descriptors",
  hint: "Try again. To give it more, raise its limit on open files (ulimit -n).",
  closeCode: 1013,
});

/** The refusal for anything that was thrown. An unexpected error's text could hold anything, so it is left out. */
export function refusalOf(error: unknown): Refusal {
  if (error instanceof Refused) return error.refusal;
  if (/^E[MN]FILE$/.test((error as NodeJS.ErrnoException | undefined)?.code ?? "")) return NO_DESCRIPTORS;
  return refuse({
    cause: "internal",
    status: 500,
    error: "internal_error",
    detail: "the proxy met an unexpected error and stopped this request",
    hint: "This is a fault in Sallyport. Please report it, with the proxy's diagnostics.",
    closeCode: 1011,
  });
}
