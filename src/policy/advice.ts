import { type Problem, sortProblems } from "../source/problem.ts";
import { deadLines } from "./advice/dead.ts";
import { withoutBinaries } from "./advice/ignore-binaries.ts";
import { looserInOpenShell } from "./advice/openshell.ts";
import { wideLines } from "./advice/wide.ts";
import type { Policy } from "./policy.ts";

/** What `check` says beyond the problems of loading: lines that are valid, but may not mean what was intended. */
export function advise(policy: Policy): Problem[] {
  // What a provider's profile adds is not the policy author's to change.
  const entries = [...policy.entries.values()].filter(({ site }) => !site.inProfile);
  return sortProblems(
    entries.flatMap((entry) => [
      ...deadLines(policy, entry),
      ...wideLines(policy, entry),
      ...looserInOpenShell(policy, entry),
      ...(policy.ignoreBinaries ? withoutBinaries(policy, entry) : []),
    ]),
  );
}
