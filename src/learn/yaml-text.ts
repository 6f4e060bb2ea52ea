import { isAlias, isCollection, isMap, isPair, isSeq, parseDocument, stringify } from "yaml";
import type { Pair, ParsedNode, Scalar, YAMLMap, YAMLSeq } from "yaml";
import { toYaml } from "../policy/hints.ts";
import type { Path } from "../source/document.ts";

type Members = Readonly<Record<string, unknown>> | readonly unknown[];
type Collection = YAMLMap.Parsed | YAMLSeq.Parsed;
type Member = Pair<ParsedNode, ParsedNode | null>;

export interface Edit {
  /** Of a map or a list. It may be empty, or be the missing last key of a map. */
  readonly path: Path;
  readonly add: Members;
  /** A key of the map, which the new members take the place of. */
  readonly replacing?: string;
}

interface Splice {
  readonly from: number;
  readonly to: number;
  readonly text: string;
}

/** Adds to a YAML or JSON file and leaves every other byte as it is. Printing its tree again would not. */
export class YamlText {
  readonly #text: string;
  readonly #root: ParsedNode;
  readonly #isJson: boolean;

  constructor(text: string) {
    this.#text = text;
    this.#root = parseDocument(text, { uniqueKeys: false }).contents as ParsedNode;
    this.#isJson = /^\s*\{\s*"/.test(text);
  }

  /** False where an anchor or alias would carry the change to other places too. */
  canEdit(path: Path): boolean {
    return path.every((_, depth) => {
      const node = this.#find(path.slice(0, depth + 1));
      return !isAlias(node) && !node?.anchor;
    });
  }

  with(edits: readonly Edit[]): string {
    const lineEnd = this.#text.includes("\r\n") ? "\r\n" : "\n";
    // Where a list and the map around it end together, the list's new items must come first.
    const splices = merge(edits)
      .sort((a, b) => b.path.length - a.path.length)
      .flatMap((edit) => this.#splices(edit))
      .sort((a, b) => a.from - b.from);
    let result = "";
    let done = 0;
    for (const { from, to, text } of splices) {
      result += this.#text.slice(done, from) + text.replaceAll("\n", lineEnd);
      done = to;
    }
    return result + this.#text.slice(done);
  }

  #splices({ path, add, replacing }: Edit): Splice[] {
    const node = this.#find(path);
    if (isCollection(node) && node.items.length > 0) {
      const map = node as YAMLMap.Parsed;
      return [replacing === undefined ? this.#append(node, add) : this.#replace(map, replacing, add)];
    }
    const parent = this.#find(path.slice(0, -1)) as YAMLMap.Parsed;
    const key = path.at(-1) as string;
    return [memberOf(parent, key) ? this.#replace(parent, key, { [key]: add }) : this.#append(parent, { [key]: add })];
  }

  #append(collection: Collection, members: Members): Splice {
    const last = collection.items.at(-1) as Member | ParsedNode;
    if (collection.flow) {
      const start = (isPair(last) ? last.key : last).range[0];
      const end = (isPair(last) ? (last.value ?? last.key) : last).range[1];
      const indent = this.#ownLineIndent(start);
      return {
        from: end,
        to: end,
        text: `,${indent === undefined ? " " : `\n${indent}`}${this.#flow(members, indent)}`,
      };
    }
    // New lines go after the last one that has content, and before the line break that ends it.
    const content = this.#text.slice(0, collection.range[1]).trimEnd().length;
    const end = this.#endOfLine(content);
    const block = toYaml(members, this.#column(collection.range[0])).trimEnd();
    const spaced = isMap(collection) && /\n\r?\n *(?:#.*\r?\n *)*$/.test(this.#before(last as Member));
    return { from: end, to: end, text: `${spaced ? "\n\n" : "\n"}${block}` };
  }

  #replace(map: YAMLMap.Parsed, key: string, members: Members): Splice {
    const member = memberOf(map, key) as Member;
    const from = member.key.range[0];
    const end = (member.value ?? member.key).range[1];
    if (map.flow) return { from, to: end, text: this.#flow(members, this.#ownLineIndent(from)) };

    // A comment at the end of the line stays on it.
    const to = this.#endOfLine(end);
    const comment = this.#text.slice(end, to).replace(/^#/, " #");
    const block = toYaml(members, this.#column(from)).trim();
    return { from, to, text: block.replace(/$/m, () => comment) };
  }

  /** Members without the brackets around them. With an indent, each is on its own line. */
  #flow(members: Members, indent: string | undefined): string {
    const write = (value: unknown): string =>
      this.#isJson
        ? JSON.stringify(value, undefined, indent === undefined ? 0 : 2).replaceAll("\n", `\n${indent}`)
        : stringify(value, {
            collectionStyle: "flow",
            lineWidth: 0,
            compat: "yaml-1.1",
            aliasDuplicateObjects: false,
          }).trim();
    const items = Array.isArray(members)
      ? members.map(write)
      : Object.entries(members).map(([key, value]) => `${write(key)}: ${write(value)}`);
    return items.join(indent === undefined ? ", " : `,\n${indent}`);
  }

  #find(path: Path): ParsedNode | undefined {
    let node: ParsedNode | null | undefined = this.#root;
    for (const key of path) {
      if (isMap(node)) node = memberOf(node, key as string)?.value;
      else node = isSeq(node) ? node.items[key as number] : undefined;
    }
    return node ?? undefined;
  }

  /** The few lines above a member. */
  #before({ key }: Member): string {
    return this.#text.slice(Math.max(0, key.range[0] - 1000), key.range[0]);
  }

  #column(offset: number): number {
    return offset - this.#text.lastIndexOf("\n", offset);
  }

  #ownLineIndent(offset: number): string | undefined {
    const before = this.#text.slice(offset - this.#column(offset) + 1, offset);
    return before.trim() === "" ? before : undefined;
  }

  #endOfLine(offset: number): number {
    const lineBreak = /\r?\n|$/g;
    lineBreak.lastIndex = offset;
    return (lineBreak.exec(this.#text) as RegExpExecArray).index;
  }
}

function memberOf(map: YAMLMap.Parsed, name: string): Member | undefined {
  return map.items.find(({ key }) => (key as Scalar).source === name);
}

/** One edit for each place, so that a missing section is made only once. */
function merge(edits: readonly Edit[]): Edit[] {
  const groups = new Map<string, Edit[]>();
  for (const edit of edits) {
    const place = JSON.stringify([edit.path, edit.replacing]);
    const group = groups.get(place);
    if (group) group.push(edit);
    else groups.set(place, [edit]);
  }
  return [...groups.values()].map((group) => {
    const first = group[0] as Edit;
    const add = Array.isArray(first.add)
      ? group.flatMap((edit) => edit.add as unknown[])
      : Object.fromEntries(group.flatMap((edit) => Object.entries(edit.add)));
    return { ...first, add };
  });
}
