import { PatternTree, REST } from "./pattern-tree.ts";
import { hasWildcard } from "./wildcards.ts";

/** So few items are tried in less time than a search takes. */
const FEW = 8;

/** Narrows a list, in its order, to the items whose pattern could match a path. */
export class PathIndex<T> {
  readonly #items: readonly T[];
  readonly #tree: PatternTree<T> | undefined;

  constructor(items: readonly T[], segmentsOf: (item: T) => readonly string[]) {
    this.#items = items;
    this.#tree = items.length > FEW ? new PatternTree(items, segmentsOf) : undefined;
  }

  near(path: string): readonly T[] {
    return this.#tree?.near(path.split("/")) ?? this.#items;
  }
}

/** For a rule's `path`, in which `**`, a class, braces and an escape can each stand for a slash. */
export function globSegments(pattern: string): string[] {
  return segmentsUntil(pattern, (segment) => /\*\*|[[{\\]/.test(segment));
}

/** For an endpoint's `path` in either of its readings. Every wildcard of a selector crosses slashes. */
export function selectorSegments(pattern = REST): string[] {
  return segmentsUntil(pattern, (segment) => hasWildcard(segment) || segment.includes("\\"));
}

function segmentsUntil(pattern: string, spansSegments: (segment: string) => boolean): string[] {
  const segments = pattern.split("/");
  const first = segments.findIndex(spansSegments);
  return first === -1 ? segments : [...segments.slice(0, first), REST];
}
