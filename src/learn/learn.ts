import { formatAuthority, isAddress } from "../http/authority.ts";
import { classifyAddress } from "../policy/addresses.ts";
import type { Policy } from "../policy/policy.ts";
import type { Problem } from "../source/problem.ts";
import { extend, type Draft, type Load } from "./extend.ts";
import { readDenials } from "./log.ts";
import { Needs, type Need, type Surroundings } from "./needs.ts";
import { Omissions } from "./omissions.ts";
import { namesHost } from "./standing.ts";

/** A destination that the proposal is the first to name for some program. */
export interface Opening {
  readonly destination: string;
  /** Who gets there, and what else to weigh. */
  readonly description: string;
}

export interface Proposal {
  readonly text: string;
  readonly openings: readonly Opening[];
  /** What could not be read, and what was refused and stays so. */
  readonly notes: readonly Problem[];
  /** The proposal without anything for these destinations. */
  without(destinations: ReadonlySet<string>): Promise<string>;
}

/** The policy, extended by the least that would have allowed the denials in the logs. */
export async function learn(
  logs: readonly string[],
  start: Draft,
  options: Surroundings & { load: Load },
): Promise<Proposal> {
  const omissions = new Omissions();
  const collector = new Needs(start.policy, options, omissions);
  const warnings: Problem[] = [];
  for (const log of logs) warnings.push(...(await readDenials(log, (denial) => collector.add(denial))));

  const needs = collector.list();
  const { text, policy } = await extend(start, needs, options.load, omissions);
  return {
    text,
    openings: openingsOf(needs, start.policy, policy),
    notes: [...warnings, ...omissions.notes()],
    async without(destinations) {
      const kept = needs.filter(({ authority }) => !destinations.has(formatAuthority(authority)));
      return (await extend(start, kept, options.load, new Omissions())).text;
    },
  };
}

function openingsOf(needs: readonly Need[], before: Policy, after: Policy): Opening[] {
  const found = new Map<string, { host: string; programs: Set<string> }>();
  for (const { authority, caller } of needs) {
    if (namesHost({ policy: before, authority, caller }) || !namesHost({ policy: after, authority, caller })) continue;
    const destination = formatAuthority(authority);
    const opening = found.getOrInsert(destination, { host: authority.host, programs: new Set() });
    opening.programs.add(caller?.kind === "program" && !after.ignoreBinaries ? caller.executable : "every program");
  }
  return [...found].map(([destination, { host, programs }]) => {
    const caution = isAddress(host) && classifyAddress(host) === "private" ? " (a private address)" : "";
    return { destination, description: `${destination}${caution} for ${[...programs].join(", ")}` };
  });
}
