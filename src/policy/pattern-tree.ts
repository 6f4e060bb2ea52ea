import { endsAgree, endsOf, hasWildcard } from "./wildcards.ts";

/** As a part of a pattern, it stands for whatever parts are left, or for none. */
export const REST = "**";

class Node {
  /** By the part itself. */
  literals: Map<string, Node> | undefined;
  /** By the literal ends of a part that has wildcards, as `start*end`. */
  wildcards: Map<string, { readonly ends: readonly [string, string]; readonly node: Node }> | undefined;
  /** The distinct lengths of those ends, which say where to cut a part to look it up. */
  readonly cuts: (readonly [start: number, end: number])[] = [];
  /** The items whose pattern ends here. */
  readonly here: number[] = [];
  /** The items whose pattern goes on with `REST`. */
  readonly below: number[] = [];

  add(part: string): Node {
    if (!hasWildcard(part)) return (this.literals ??= new Map()).getOrInsertComputed(part, () => new Node());
    const ends = endsOf(part);
    const [start, end] = [ends[0].length, ends[1].length];
    if (!this.cuts.some((cut) => cut[0] === start && cut[1] === end)) this.cuts.push([start, end]);
    this.wildcards ??= new Map();
    return this.wildcards.getOrInsertComputed(ends.join("*"), () => ({ ends, node: new Node() })).node;
  }

  /** The children whose part could match this text. */
  matching(part: string): Node[] {
    const literal = this.literals?.get(part);
    const found = literal ? [literal] : [];
    for (const [start, end] of this.cuts) {
      if (start + end > part.length) continue;
      const child = this.wildcards?.get(`${part.slice(0, start)}*${part.slice(part.length - end)}`);
      if (child) found.push(child.node);
    }
    return found;
  }

  /** The children whose part could match some text that this pattern does. */
  overlapping(part: string): Node[] {
    if (!hasWildcard(part)) return this.matching(part);
    const ends = endsOf(part);
    const found: Node[] = [];
    for (const [text, node] of this.literals ?? []) if (endsAgree(ends, [text, text])) found.push(node);
    for (const child of this.wildcards?.values() ?? []) if (endsAgree(ends, child.ends)) found.push(child.node);
    return found;
  }
}

/**
 * Items by patterns that are cut into parts, such as labels or segments. A search leaves out, without looking at them,
 * the items that cannot match. It gives the others in their first order, and the caller still has to try each.
 */
export class PatternTree<T> {
  readonly #items: readonly T[];
  readonly #root = new Node();

  constructor(items: readonly T[], partsOf: (item: T) => readonly string[]) {
    this.#items = items;
    for (const [index, item] of items.entries()) {
      const parts = partsOf(item);
      const rest = parts.indexOf(REST);
      const node = (rest === -1 ? parts : parts.slice(0, rest)).reduce((parent, part) => parent.add(part), this.#root);
      (rest === -1 ? node.here : node.below).push(index);
    }
  }

  /** For a text. */
  near(parts: readonly string[]): T[] {
    return this.#search(parts, false);
  }

  /** For another pattern. */
  nearPattern(parts: readonly string[]): T[] {
    return this.#search(parts, true);
  }

  #search(parts: readonly string[], isPattern: boolean): T[] {
    const found: number[] = [];
    const visit = (node: Node, depth: number): void => {
      const part = parts[depth];
      const takesAll = isPattern && part === REST;
      for (const index of node.below) found.push(index);
      if (part === undefined || takesAll) for (const index of node.here) found.push(index);
      if (part === undefined) return;
      const children = isPattern ? node.overlapping(part) : node.matching(part);
      for (const child of children) visit(child, takesAll ? depth : depth + 1);
    };
    visit(this.#root, 0);
    return found.sort((a, b) => a - b).map((index) => this.#items[index] as T);
  }
}
