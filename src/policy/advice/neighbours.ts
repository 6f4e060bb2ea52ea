import type { CompiledEndpoint } from "../endpoint.ts";
import type { Policy } from "../policy.ts";

/** The other endpoints that match this one's destination, whichever programs they are for. */
export function neighboursOf(policy: Policy, endpoint: CompiledEndpoint): CompiledEndpoint[] {
  // A pattern's own text stands for the hosts that it matches.
  const host = endpoint.host?.text ?? "";
  const found = new Set(endpoint.ports.flatMap((port) => policy.endpointsAt({ host, port })));
  found.delete(endpoint);
  return [...found];
}

/** Whether some program is plainly served by both. */
export function shareProgram(
  policy: Policy,
  { programs: a }: CompiledEndpoint,
  { programs: b }: CompiledEndpoint,
): boolean {
  if (policy.ignoreBinaries) return true;
  if (a.patterns.length === 0 || b.patterns.length === 0) return false;
  return a.everyone || b.everyone || a.patterns.some((pattern) => b.patterns.includes(pattern));
}

/** The `rest` endpoint, if any, whose rules would allow a POST to the path of this endpoint plus `suffix`. */
export function broadNeighbour(policy: Policy, endpoint: CompiledEndpoint, suffix = ""): CompiledEndpoint | undefined {
  const path = (endpoint.path ?? "/") + suffix;
  return neighboursOf(policy, endpoint).find(
    (other) =>
      other.inspects === "rest" &&
      shareProgram(policy, endpoint, other) &&
      other.covers(path) &&
      other.allow.http.some((rule) => (rule.method === "POST" || rule.method === "*") && rule.path(path)),
  );
}
