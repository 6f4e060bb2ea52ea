import type { Problem } from "../../source/problem.ts";
import type { Entry } from "../endpoint.ts";
import type { Policy } from "../policy.ts";
import { globsOf, limitsAccess, toolSelector, writtenRules } from "../rules.ts";
import { broadNeighbour } from "./neighbours.ts";

/** Lines that would mean something else, mostly something looser, if the file were given to OpenShell. */
export function* looserInOpenShell(policy: Policy, { endpoints }: Entry): Generator<Problem> {
  for (const endpoint of endpoints) {
    const { spec, site, inspects } = endpoint;
    if (endpoint.host?.text === "inference.local") {
      yield site
        .at("host")
        .warning(
          "inference.local is OpenShell's own router and is not served here; allow the model provider's host, and give its key to a provider",
        );
    }
    if (!inspects) continue;

    if (spec.protocol === undefined) {
      yield site
        .at(spec.access === undefined ? "rules" : "access")
        .note(
          'enforced here as rest, but OpenShell would allow every request; add "protocol: rest" and "enforcement: enforce"',
        );
    } else if (spec.enforcement === undefined && (limitsAccess(spec) || spec.deny_rules?.length)) {
      yield site.note(
        'enforced here, but OpenShell would only log what these rules refuse; add "enforcement: enforce"',
      );
    }

    for (const { effect, matcher, site: at } of writtenRules(spec, site)) {
      const globs = [toolSelector(matcher), ...Object.values(matcher.query ?? {})].flatMap(globsOf);
      if (effect === "deny" && globs.some((glob) => /(?<![*\\])\*(?!\*)/.test(glob))) {
        yield at.note('in OpenShell "*" stops at a dot, so this rule would miss a value such as a.b');
      }
    }

    const broad = inspects === "mcp" || inspects === "json-rpc" ? broadNeighbour(policy, endpoint) : undefined;
    if (broad)
      yield site.note(`OpenShell would let the rest endpoint at line ${broad.place.line} allow every call here`);
  }
}
