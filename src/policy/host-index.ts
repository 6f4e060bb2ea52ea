import type { HostPattern } from "./host-pattern.ts";
import { PatternTree, REST } from "./pattern-tree.ts";

/** Finds items by host without looking at the others. An item without a host matches every host. */
export class HostIndex<T extends { readonly host: HostPattern | undefined }> {
  readonly #tree: PatternTree<T>;

  constructor(items: readonly T[]) {
    this.#tree = new PatternTree(items, ({ host }) => labelsOf(host?.text));
  }

  matching(host: string): T[] {
    return this.#tree.near(labelsOf(host)).filter((item) => item.host?.matches(host) ?? true);
  }

  overlapping(pattern: HostPattern | undefined): T[] {
    return this.#tree
      .nearPattern(labelsOf(pattern?.text))
      .filter((item) => !pattern || (item.host?.overlaps(pattern) ?? true));
  }
}

/** From the right, since only the first label can be `**`. */
function labelsOf(host = REST): string[] {
  return host.split(".").reverse();
}
