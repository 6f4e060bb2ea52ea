// The two events of every trace: the decision, and how the exchange ended.
import { type Cause, isFailure, type Refusal } from "../http/refusal.ts";
import type { Trace, TraceKind } from "../http/trace.ts";
import type { AuditEvent, CredentialNote } from "./event.ts";
import { type EventType, HTTP_TYPES, OUTCOME, type Outcome, TYPE } from "./ocsf.ts";

function wording(noun: string): Record<"allowed" | "observed" | "denied" | "failed" | "ended" | "cut", string> {
  return {
    allowed: `${noun} allowed`,
    observed: `${noun} broke the rules, which are only audited`,
    denied: `${noun} denied`,
    failed: `${noun} failed`,
    ended: `${noun} ended`,
    cut: `${noun} stopped`,
  };
}

const MESSAGES = {
  connect: wording("Connection"),
  tunnel: wording("Tunnel"),
  request: wording("Request"),
  websocket: wording("WebSocket"),
  lookup: wording("Name lookup"),
} satisfies Record<TraceKind, unknown>;

const ENGINES: Partial<Record<Cause, string>> = {
  host: "l4",
  port: "l4",
  binary: "l4",
  address: "ssrf",
  authority: "request-authority",
  client: "client",
  malformed: "http-parser",
  limit: "limits",
  middleware_denial: "middleware",
  middleware_failure: "middleware",
  credential: "credential-binding",
  reload: "reload",
};

/** The HTTP activity of a request. Anything else, such as a request too broken to have a method, is `otherwise`. */
export function typeOf(trace: Trace, otherwise: EventType): EventType {
  if (trace.method === undefined || (trace.kind !== "request" && trace.kind !== "websocket")) return otherwise;
  return HTTP_TYPES.get(trace.method) ?? TYPE.otherMethod;
}

function engineOf(trace: Trace, refusal: Refusal | undefined): string {
  const engine = refusal && ENGINES[refusal.cause];
  if (engine !== undefined) return engine;
  if (trace.kind === "tunnel" || trace.protocol === "tcp") return "l4";
  // A request that the rules refuse may have selected no endpoint.
  if (trace.protocol === undefined) return refusal && !isFailure(refusal) ? "l7" : "l4";
  return trace.protocol === "rest" ? "l7" : `l7-${trace.protocol}`;
}

/** Whether the refusal looks like an attempt to send a secret, or a request, somewhere it does not belong. */
export function isAlarming(refusal: Refusal): boolean {
  return refusal.cause === "authority" || refusal.error === "credential_endpoint_mismatch";
}

function outcomeOf(refusal: Refusal): Outcome {
  if (isFailure(refusal)) return refusal.cause === "internal" ? OUTCOME.broken : OUTCOME.failed;
  return isAlarming(refusal) ? OUTCOME.deniedHigh : OUTCOME.denied;
}

/** `violation` is what the rules would have refused. It shows only if nothing else refused the request. */
export function decisionEvent(
  trace: Trace,
  credentials: readonly CredentialNote[] | undefined,
  violation: Refusal | undefined,
): AuditEvent {
  const messages = MESSAGES[trace.kind];
  let opening = trace.kind === "lookup" ? TYPE.lookup : TYPE.open;
  let outcome = violation ? OUTCOME.observed : OUTCOME.allowed;
  let message = violation ? messages.observed : messages.allowed;
  if (trace.refusal) {
    outcome = outcomeOf(trace.refusal);
    message = isFailure(trace.refusal) ? messages.failed : messages.denied;
    if (isFailure(trace.refusal)) opening = TYPE.fail;
  }
  const refusal = trace.refusal ?? violation;
  const engine = engineOf(trace, refusal);
  return { code: "decision", type: typeOf(trace, opening), outcome, message, trace, engine, refusal, credentials };
}

export function endEvent(trace: Trace): AuditEvent {
  const { refusal } = trace;
  const messages = MESSAGES[trace.kind];
  if (!refusal) {
    return { code: "end", type: typeOf(trace, TYPE.close), outcome: OUTCOME.success, message: messages.ended, trace };
  }
  const failed = isFailure(refusal);
  return {
    code: "end",
    type: typeOf(trace, failed ? TYPE.fail : TYPE.reset),
    outcome: outcomeOf(refusal),
    message: failed ? messages.failed : messages.cut,
    trace,
    engine: engineOf(trace, refusal),
    refusal,
  };
}

/** A violation that is not part of the decision, such as one message of a WebSocket. */
export function violationEvent(trace: Trace, refusal: Refusal): AuditEvent {
  return {
    code: "violation",
    type: typeOf(trace, TYPE.traffic),
    outcome: OUTCOME.observed,
    message: MESSAGES[trace.kind].observed,
    trace,
    engine: engineOf(trace, refusal),
    refusal,
  };
}
