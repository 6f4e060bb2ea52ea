import { LRUCache } from "lru-cache";
import type { Cause, Refusal } from "../http/refusal.ts";
import type { Trace } from "../http/trace.ts";
import { destinationOf, programOf, shown, shownHint, type Verdict } from "./row.ts";

const MOST_GROUPS = 100;
const MOST_VARIANTS = 8;

/** The refusals in a group that one change would allow. */
interface Variant {
  readonly request: string;
  readonly detail: string;
  readonly hint: string;
  count: number;
}

interface Group {
  readonly key: string;
  readonly verdict: Verdict;
  readonly cause: Cause;
  readonly destination: string;
  readonly program: string;
  readonly variants: Variant[];
  count: number;
  last: number;
  version: number;
}

/** The latest refusals, by cause, destination and program. */
export class RefusalGroups {
  readonly #groups = new LRUCache<string, Group>({ max: MOST_GROUPS });

  add(trace: Trace, refusal: Refusal, verdict: Verdict, version: number): void {
    const { cause } = refusal;
    const destination = destinationOf(trace);
    const program = programOf(trace);
    const key = `${verdict} ${cause} ${destination} ${program}`;
    const group = this.#groups.get(key) ?? {
      key,
      verdict,
      cause,
      destination,
      program,
      variants: [],
      count: 0,
      last: 0,
      version,
    };
    this.#groups.set(key, group);
    group.count++;
    group.last = Date.now();
    group.version = version;

    const hint = shownHint(refusal.hint);
    const variant = group.variants.find((known) => known.hint === hint);
    if (variant) {
      variant.count++;
      return;
    }
    const request = shown(trace.operations ?? `${trace.method ?? trace.kind} ${trace.path ?? ""}`.trim());
    group.variants.push({ request, detail: shown(refusal.reason ?? refusal.detail), hint, count: 1 });
    if (group.variants.length > MOST_VARIANTS) group.variants.shift();
  }

  since(version: number): Group[] {
    return [...this.#groups.values()].filter((group) => group.version > version);
  }
}
