import {
  Composer,
  type CST,
  isAlias,
  isMap,
  isScalar,
  Lexer,
  LineCounter,
  type ParsedNode,
  Parser,
  type YAMLError,
} from "yaml";
import { type Path, type SourceDocument, valueAt } from "./document.ts";
import type { Problem } from "./problem.ts";
import { strays } from "./strays.ts";
import { MAX_BYTES, TOO_LARGE } from "./text.ts";

const MAX_DEPTH = 64;
const MAX_ALIASED_VALUES = 100_000;
const MAX_SYNTAX_ERRORS = 10;

type Offsets = Readonly<Record<"key" | "value", number>>;

/**
 * Parses one YAML 1.2 or JSON document. Where `isText` says so, a bare `1.10` or `true` is read as the text written.
 */
export function parseYaml(
  source: string,
  file: string,
  isText: (path: Path) => boolean = () => false,
): { document: SourceDocument | undefined; problems: Problem[] } {
  if (Buffer.byteLength(source) > MAX_BYTES)
    return { document: undefined, problems: [{ severity: "error", message: TOO_LARGE, file }] };
  const text = source.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const lines = new LineCounter();
  const position = (offset: number): { line: number; column: number } => {
    const { line, col } = lines.linePos(offset);
    return { line, column: col };
  };
  const failure = (errors: readonly Fault[]): { document: undefined; problems: Problem[] } => ({
    document: undefined,
    problems: errors.map(({ offset, message }) => ({ severity: "error", message, file, ...position(offset) })),
  });

  const { tokens, tooDeepAt } = tokenise(text, lines);
  if (tooDeepAt !== undefined) return failure([{ offset: tooDeepAt, message: TOO_DEEP }]);
  // The library's own search for repeated keys is quadratic, so `Reader` does it.
  const [parsed, another] = new Composer({ schema: "core", uniqueKeys: false }).compose(tokens, true, text.length);
  if (!parsed || another)
    return failure([{ offset: another?.range[0] ?? 0, message: "the file must hold one YAML document" }]);
  const syntax = [...parsed.errors, ...parsed.warnings];
  if (syntax.length > 0) {
    // One tab throws the parser off for the rest of the block.
    const tabs = syntax.filter((error) => error.code === "TAB_AS_INDENT");
    return failure([...strays(text), ...(tabs.length > 0 ? tabs : syntax).slice(0, MAX_SYNTAX_ERRORS).map(describe)]);
  }

  const reader = new Reader(isText);
  const value = reader.read(parsed.contents, []);
  if (reader.faults.length > 0) return failure(reader.faults);

  const { offsets, bracketed } = reader;
  const start = parsed.contents?.range[0] ?? 0;
  const locate: SourceDocument["locate"] = (path, part = "value") => {
    let offset = start;
    let parent = value;
    for (const [depth, key] of path.entries()) {
      const found = offsets.get(parent)?.get(key);
      if (!found) break;
      offset = found[depth === path.length - 1 ? part : "key"];
      parent = valueAt(parent, [key]);
    }
    return position(offset);
  };
  const isBracketed = (path: Path): boolean => bracketed.has(valueAt(value, path));
  return { document: { file, value, locate, isBracketed }, problems: [] };
}

interface Fault {
  readonly offset: number;
  readonly message: string;
}

const TOO_DEEP = `the file nests more than ${MAX_DEPTH} levels deep`;

/** The library recurses on nesting, and can crash the process where the stack runs out, so depth is watched here. */
function tokenise(text: string, lines: LineCounter): { tokens: CST.Token[]; tooDeepAt?: number } {
  const parser = new Parser(lines.addNewLine);
  const tokens: CST.Token[] = [];
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) tokens.push(token);
    if (parser.stack.length > MAX_DEPTH) return { tokens, tooDeepAt: parser.offset };
  }
  return { tokens: [...tokens, ...parser.end()] };
}

function describe({ code, message, pos: [offset] }: YAMLError): Fault {
  if (code === "TAB_AS_INDENT") return { offset, message: "this line is indented with a tab; YAML needs spaces" };
  if (code === "BAD_ALIAS") return { offset, message: '"*" starts an alias; if it is a pattern, put it in quotes' };
  return { offset, message: `not valid YAML: ${message}` };
}

/** Turns the syntax tree into plain data, noting where each member was written. */
class Reader {
  readonly faults: Fault[] = [];
  /** By the map or list that holds the member. */
  readonly offsets = new Map<unknown, Map<PropertyKey, Offsets>>();
  readonly bracketed = new Set<unknown>();
  readonly #isText: (path: Path) => boolean;
  readonly #anchors = new Map<string, { value: unknown; size: number }>();
  #values = 0;
  #aliasedValues = 0;

  constructor(isText: (path: Path) => boolean) {
    this.#isText = isText;
  }

  read(node: ParsedNode | null, path: Path): unknown {
    if (node === null) return null;

    if (isAlias(node)) return this.#follow(node, node.source);

    const before = this.#values++;
    let value: unknown;
    if (isScalar(node)) {
      const isBare = typeof node.value === "number" || typeof node.value === "boolean";
      value = isBare && this.#isText(path) ? node.source : node.value;
    } else {
      const offsets = new Map<PropertyKey, Offsets>();
      value = isMap(node)
        ? this.#readMap(node.items, path, offsets)
        : node.items.map((item, index) => {
            offsets.set(index, { key: item.range[0], value: item.range[0] });
            return this.read(item, [...path, index]);
          });
      this.offsets.set(value, offsets);
      if (node.flow) this.bracketed.add(value);
    }
    if (node.anchor) this.#anchors.set(node.anchor, { value, size: this.#values - before });
    return value;
  }

  #readMap(
    pairs: readonly { key: ParsedNode; value: ParsedNode | null }[],
    path: Path,
    offsets: Map<PropertyKey, Offsets>,
  ): Record<string, unknown> {
    const map: Record<string, unknown> = {};
    for (const { key, value } of pairs) {
      const name = isScalar(key) ? key.source : undefined;
      if (name === undefined) this.#fail(key, "a key must be plain text; put it in quotes");
      else if (name === "<<") this.#fail(key, "merge keys (<<) are not supported; write the keys out");
      else if (name === "__proto__") this.#fail(key, '"__proto__" cannot be used as a key');
      else if (offsets.has(name)) this.#fail(key, `the key "${name}" appears twice in this map`);
      else {
        // A map or list starts on a later line, and its key is where the reader looks for it.
        offsets.set(name, { key: key.range[0], value: (isScalar(value) ? value : key).range[0] });
        map[name] = this.read(value, [...path, name]);
      }
    }
    return map;
  }

  /** An alias shares its anchor's value, but whoever walks the data pays for every copy. */
  #follow(alias: ParsedNode, name: string): unknown {
    const anchor = this.#anchors.get(name);
    if (!anchor)
      return this.#fail(alias, `"*${name}" is an alias with no anchor; if it is a pattern, put it in quotes`);
    if (this.#aliasedValues > MAX_ALIASED_VALUES) return null;
    this.#values += anchor.size;
    this.#aliasedValues += anchor.size;
    if (this.#aliasedValues <= MAX_ALIASED_VALUES) return anchor.value;
    return this.#fail(alias, `aliases expand to more than ${MAX_ALIASED_VALUES} values`);
  }

  #fail(node: ParsedNode, message: string): null {
    this.faults.push({ offset: node.range[0], message });
    return null;
  }
}
