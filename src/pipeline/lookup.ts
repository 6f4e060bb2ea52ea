import { DEFAULT_PORT, canonicalHost } from "../http/authority.ts";
import { Trace, type TraceObserver } from "../http/trace.ts";
import type { Policy } from "../policy/policy.ts";

/** Answers a confined program's name query from the policy alone: the ports on which the name could be allowed. */
export function lookUp(name: string, policy: Policy, sandboxId: string, observer: TraceObserver): number[] {
  const host = canonicalHost(name);
  if (host === undefined) return [];
  const ports = policy.portsFor(host);
  if (ports.length > 0) return ports;

  // A query names no port, so the refusal and its hint assume the likeliest.
  const authority = { host, port: DEFAULT_PORT.https };
  const refusal = policy.admit(authority, undefined);
  const trace = new Trace("lookup", { address: "127.0.0.1", port: 0, sandboxId }, observer);
  trace.authority = authority;
  if (refusal.kind === "refusal") trace.end(refusal);
  return [];
}
