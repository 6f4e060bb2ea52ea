import { type HostPattern, isGlobLabel } from "./host-pattern.ts";

class Node<T> {
  /** By label, with `*` standing for every label that has a wildcard. */
  children: Map<string, Node<T>> | undefined;
  /** Items whose pattern ends here. */
  readonly here: T[] = [];
  /** Items that take any further labels. */
  readonly below: T[] = [];
}

/** Finds items by host without looking at the others: a tree of labels, read from the right. */
export class HostIndex<T extends { readonly host: HostPattern | undefined }> {
  readonly #root = new Node<T>();

  /** An item without a host matches every host. */
  constructor(items: Iterable<T>) {
    for (const item of items) this.#add(item);
  }

  matching(host: string): T[] {
    return this.#candidates(host).filter((item) => item.host?.matches(host) ?? true);
  }

  overlapping(pattern: HostPattern | undefined): T[] {
    return this.#candidates(pattern?.text ?? "**").filter((item) => !pattern || (item.host?.overlaps(pattern) ?? true));
  }

  #add(item: T): void {
    let node = this.#root;
    for (const label of (item.host?.text ?? "**").split(".").reverse()) {
      if (label === "**") {
        node.below.push(item);
        return;
      }
      const key = isGlobLabel(label) ? "*" : label;
      const child = node.children?.get(key) ?? new Node<T>();
      (node.children ??= new Map()).set(key, child);
      node = child;
    }
    node.here.push(item);
  }

  #candidates(text: string): T[] {
    const labels = text.split(".");
    const found: T[] = [];
    const visit = (node: Node<T> | undefined, index: number): void => {
      if (!node) return;
      const label = labels[index];
      if (label === undefined || label === "**") for (const item of node.here) found.push(item);
      if (label === undefined) return;
      for (const item of node.below) found.push(item);
      if (isGlobLabel(label)) {
        for (const child of node.children?.values() ?? []) visit(child, label === "**" ? index : index - 1);
      } else {
        visit(node.children?.get(label), index - 1);
        visit(node.children?.get("*"), index - 1);
      }
    };
    visit(this.#root, labels.length - 1);
    return found;
  }
}
