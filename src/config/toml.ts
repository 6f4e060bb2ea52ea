import { ParseError, getStaticTOMLValue, parseTOML, type AST } from "toml-eslint-parser";
import type { Path, SourceDocument } from "../source/document.ts";
import { ProblemsError } from "../source/problem.ts";
import { strays } from "../source/strays.ts";

type Places = Map<string, { key: AST.TOMLNode; value: AST.TOMLNode }>;

/** Throws `ProblemsError` for bad syntax. */
export function parseToml(text: string, file: string): SourceDocument {
  let program: AST.TOMLProgram;
  try {
    program = parseTOML(text);
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    const [stray] = strays(text.split("\n")[error.lineNumber - 1] ?? "");
    const message = `this is not valid TOML: ${stray?.message ?? error.message}`;
    throw new ProblemsError([{ severity: "error", message, file, line: error.lineNumber, column: error.column + 1 }]);
  }

  const places: Places = new Map();
  for (const item of program.body[0].body) {
    if (item.type === "TOMLKeyValue") {
      notePair(places, [], item);
    } else {
      notePath(places, item.resolvedKey, item.key, item);
      for (const pair of item.body) notePair(places, item.resolvedKey, pair);
    }
  }

  return {
    file,
    value: getStaticTOMLValue(program),
    locate(path, part = "value") {
      for (let depth = path.length; depth > 0; depth--) {
        const start = places.get(keyOf(path.slice(0, depth)))?.[part].loc.start;
        if (start) return { line: start.line, column: start.column + 1 };
      }
      return { line: 1, column: 1 };
    },
  };
}

function notePair(places: Places, parent: Path, { key, value }: AST.TOMLKeyValue): void {
  noteValue(places, [...parent, ...getStaticTOMLValue(key)], key, value);
}

function noteValue(places: Places, path: Path, key: AST.TOMLNode, value: AST.TOMLContentNode): void {
  notePath(places, path, key, value);
  if (value.type === "TOMLInlineTable") for (const pair of value.body) notePair(places, path, pair);
  if (value.type === "TOMLArray") value.elements.forEach((item, at) => noteValue(places, [...path, at], item, item));
}

/** A dotted key also brings its parents into being, so they are placed where they are first named. */
function notePath(places: Places, path: Path, key: AST.TOMLNode, value: AST.TOMLNode): void {
  for (let depth = 1; depth <= path.length; depth++) {
    const name = keyOf(path.slice(0, depth));
    if (!places.has(name)) places.set(name, { key, value: depth === path.length ? value : key });
  }
}

function keyOf(path: Path): string {
  return JSON.stringify(path);
}
