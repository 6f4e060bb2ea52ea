import { formatAuthority } from "../http/authority.ts";
import type { Policy } from "../policy/policy.ts";
import type { Problem } from "../source/problem.ts";
import { Planner } from "./edits.ts";
import { LEFT_FOR_LATER, type Need } from "./needs.ts";
import type { Omissions } from "./omissions.ts";
import { admissionOf, refusingEncodedSlash } from "./standing.ts";
import { YamlText, type Edit } from "./yaml-text.ts";

const MOST_PASSES = 32;
const NO_RULE = "no rule can be added for it safely; `sallyport explain` shows what stands in the way";

export interface Draft {
  readonly text: string;
  readonly policy: Policy;
}

/** Loads a policy's text as the proxy would. */
export type Load = (text: string) => Promise<{ policy: Policy | undefined; problems: readonly Problem[] }>;

interface Plan {
  readonly need: Need;
  readonly edits: readonly Edit[];
}

/**
 * The policy, extended until it meets the needs. Endpoints at one destination must agree with each other, so each pass
 * serves one program per destination, and the next builds on the loaded result. No edit is kept that does not load
 * or that brings its need no nearer.
 */
export async function extend(start: Draft, needs: readonly Need[], load: Load, omissions: Omissions): Promise<Draft> {
  let draft = start;
  let open = needs.flatMap((need) => unmet(need, draft.policy) ?? []);

  for (let pass = 0; pass < MOST_PASSES && open.length > 0; pass++) {
    const text = new YamlText(draft.text);
    const planner = new Planner(draft.policy, text);
    const plans = new Map<string, Plan>();
    for (const need of open) {
      const destination = formatAuthority(need.authority);
      const edits = plans.has(destination) ? undefined : planner.plan(need);
      if (edits) plans.set(destination, { need, edits });
    }

    const givenUp = new Set<Need>();
    const giveUp = ({ need }: Plan, reason: string): void => {
      givenUp.add(need);
      omissions.add(need.authority, reason);
    };
    draft = (await tryPlans(text, [...plans.values()], load, giveUp)) ?? draft;
    open = open.flatMap((need) => (givenUp.has(need) ? [] : (unmet(need, draft.policy) ?? [])));
  }
  for (const { authority } of open) omissions.add(authority, LEFT_FOR_LATER);
  return draft;
}

/** Applies the plans that work. Where some do not load, it gives up on one, and leaves others for the next pass. */
async function tryPlans(
  text: YamlText,
  plans: readonly Plan[],
  load: Load,
  giveUp: (plan: Plan, reason: string) => void,
): Promise<Draft | undefined> {
  const [first] = plans;
  if (!first) return undefined;
  const extended = text.with(plans.flatMap(({ edits }) => edits));
  const { policy, problems } = await load(extended);

  if (!policy) {
    if (plans.length > 1) {
      const half = plans.length >> 1;
      return (
        (await tryPlans(text, plans.slice(0, half), load, giveUp)) ?? tryPlans(text, plans.slice(half), load, giveUp)
      );
    }
    giveUp(first, `the policy would not load: ${problems.find(({ severity }) => severity === "error")?.message}`);
    return undefined;
  }

  const useless = new Set(plans.filter(({ need }) => size(unmet(need, policy)) === size(need)));
  for (const plan of useless) giveUp(plan, NO_RULE);
  if (useless.values().every(({ edits }) => edits.length === 0)) return { text: extended, policy };
  return tryPlans(
    text,
    plans.filter((plan) => !useless.has(plan)),
    load,
    giveUp,
  );
}

/** What is left of a need under this policy. */
function unmet(need: Need, policy: Policy): Need | undefined {
  const visit = { ...need, policy };
  const admission = admissionOf(visit);
  if (!admission) return need;
  const attempts = need.attempts.filter((attempt) => admission.judgeAttempt(attempt) === "missing");
  const encodedSlashes = need.encodedSlashes.filter((path) => refusingEncodedSlash(visit, path).length > 0);
  return attempts.length + encodedSlashes.length > 0 ? { ...need, attempts, encodedSlashes } : undefined;
}

function size(need: Need | undefined): number {
  return need ? 1 + need.attempts.length + need.encodedSlashes.length : 0;
}
