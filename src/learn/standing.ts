// How one program stands at one destination under a policy.
import { ties } from "../policy/conflicts.ts";
import { Connection } from "../policy/connection.ts";
import type { CompiledEndpoint } from "../policy/endpoint.ts";
import type { Admission, Visit } from "../policy/policy.ts";

/** As `Policy.admit`, without the cost of wording a refusal. */
export function admissionOf(
  visit: Visit,
  pool = visit.policy.poolFor(visit.authority, visit.caller),
): Admission | undefined {
  const [first, ...others] = pool.endpoints;
  return first && new Connection(visit, [first, ...others], pool);
}

/** Whether the program may go there by the host's own name, which unlike a wildcard may lead to a private address. */
export function namesHost({ policy, authority, caller }: Visit): boolean {
  return policy.endpointsFor(authority, caller).some(({ host }) => host?.literal);
}

/** The endpoints that need `allow_encoded_slash` for this path. */
export function refusingEncodedSlash({ policy, authority, caller }: Visit, path: string): CompiledEndpoint[] {
  const serving = policy.poolFor(authority, caller).select(path);
  if (!serving || serving.allowEncodedSlash) return [];
  return policy.endpointsAt(authority).filter((other) => other === serving || ties(other, serving));
}
