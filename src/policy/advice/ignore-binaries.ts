import type { Problem } from "../../source/problem.ts";
import { listOf } from "../../source/suggest.ts";
import type { CompiledEndpoint, Entry } from "../endpoint.ts";
import type { Policy } from "../policy.ts";
import { neighboursOf } from "./neighbours.ts";

/** What `--ignore-binaries` changes about an entry. */
export function* withoutBinaries(policy: Policy, { key, site, programs, endpoints }: Entry): Generator<Problem> {
  if (programs.everyone || endpoints.length === 0) return;
  const hosts = listOf([...new Set(endpoints.map(({ host }) => host?.text ?? "any host"))], "and");
  yield programs.patterns.length === 0
    ? site.warning(
        `--ignore-binaries widens "${key}": it matched no program, and now lets every program reach ${hosts}`,
      )
    : site.note(
        `--ignore-binaries widens "${key}": every program may reach ${hosts}, not only ${listOf(programs.patterns, "and")}`,
      );

  for (const endpoint of endpoints) {
    for (const other of neighboursOf(policy, endpoint)) {
      const shared = other.programs.patterns.every((pattern) => programs.patterns.includes(pattern));
      const cause = shared ? undefined : narrowing(endpoint, other);
      if (cause !== undefined)
        yield endpoint.site.note(`--ignore-binaries narrows "${other.entry}": ${cause} now apply to its programs too`);
    }
  }
}

function narrowing(endpoint: CompiledEndpoint, other: CompiledEndpoint): string | undefined {
  if (!endpoint.inspects) return undefined;
  if (endpoint.spec.deny_rules?.length) return "these deny rules";
  if (!other.inspects) return "these rules";
  const takesOver = endpoint.inspects !== other.inspects && endpoint.specificity > other.specificity;
  const vetoes = endpoint.inspects === "graphql" && other.inspects === "graphql";
  return takesOver || vetoes ? `these ${endpoint.inspects} rules` : undefined;
}
