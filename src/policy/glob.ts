import { createRequire } from "node:module";
import type { RE2JS } from "re2js";

const require = createRequire(import.meta.url);

export type Matcher = (text: string) => boolean;

/** A pattern that cannot be read. The message completes "the pattern ...". */
export class GlobError extends Error {}

interface Dialect {
  readonly separator: "/" | ".";
  /** What `?` matches, and `*` repeats. */
  readonly character: string;
}

const PATH: Dialect = { separator: "/", character: "[^/]" };
const VALUE: Dialect = { separator: ".", character: "[^.]" };
const DENIED_VALUE: Dialect = { separator: ".", character: "." };

const SPECIAL = /[*?[\]{}\\]/;
const MAX_LENGTH = 16_384;
const MAX_NESTING = 16;

export const anything: Matcher = () => true;

export function hasGlob(text: string): boolean {
  return SPECIAL.test(text);
}

/** The pattern that matches this text and nothing else. */
export function escapeGlob(text: string): string {
  return text.replace(new RegExp(SPECIAL, "g"), "\\$&");
}

/** For request paths and programs: `*` and `?` stop at a slash. Throws `GlobError`. */
export function pathGlob(pattern: string): Matcher {
  const prefix = pattern.slice(0, -2);
  if (pattern.endsWith("/**") && !hasGlob(prefix)) return (text) => text.startsWith(prefix);
  return compile(pattern, PATH);
}

/** For query values and names: `*` and `?` stop at a dot, except in a deny rule. Throws `GlobError`. */
export function valueGlob(pattern: string, effect: "allow" | "deny"): Matcher {
  return compile(pattern, effect === "deny" ? DENIED_VALUE : VALUE);
}

function compile(pattern: string, dialect: Dialect): Matcher {
  if (pattern === "**") return anything;
  if (!hasGlob(pattern)) return (text) => text === pattern;
  return linearMatcher(new Translator(pattern, dialect).translate());
}

/** Matches in linear time, whatever the agent sends. Most patterns are never tried, so compiling waits for that. */
export function linearMatcher(expression: string): Matcher {
  let compiled: RE2JS | undefined;
  return (text) => (compiled ??= compileLinear(expression)).testExact(text);
}

/** The library is large, and many policies never need it. */
function compileLinear(expression: string): RE2JS {
  const library = (require("re2js") as { RE2JS: typeof RE2JS }).RE2JS;
  return library.compile(expression, library.DOTALL);
}

/** One character as a regular expression, inside or outside a class. */
export function quote(character: string): string {
  return /\w/.test(character) ? character : `\\x{${character.codePointAt(0)?.toString(16)}}`;
}

/** Translates the class whose `[` is just before `start`. A `]` that comes first is a member. */
export function translateClass(characters: readonly string[], start: number): { expression: string; end: number } {
  const negated = characters[start] === "!" || characters[start] === "^";
  const first = negated ? start + 1 : start;
  const close = characters.indexOf("]", first + 1);
  if (close === -1) throw new GlobError('has a "[" that is never closed');

  const members = characters
    .slice(first, close)
    .join("")
    .replace(/(.)(?:-(.))?/gsu, (_, low: string, high: string | undefined) => {
      if (high === undefined) return quote(low);
      if (Number(high.codePointAt(0)) < Number(low.codePointAt(0))) {
        throw new GlobError(`has the backward range ${low}-${high}`);
      }
      return `${quote(low)}-${quote(high)}`;
    });
  return { expression: `[${negated ? "^" : ""}${members}]`, end: close + 1 };
}

class Translator {
  readonly #characters: readonly string[];
  readonly #dialect: Dialect;
  #at = 0;

  constructor(pattern: string, dialect: Dialect) {
    if (pattern.length > MAX_LENGTH) throw new GlobError(`is longer than ${MAX_LENGTH} characters`);
    this.#characters = Array.from(pattern);
    this.#dialect = dialect;
  }

  /** Up to the end of the pattern or, inside braces, of the alternative. */
  translate(depth = 0): string {
    const start = this.#at;
    let expression = "";
    while (!this.#atEnd(depth)) {
      const character = this.#characters[this.#at++] as string;
      if (character === "*") expression += this.#stars(start, depth);
      else if (character === "?") expression += this.#dialect.character;
      else if (character === "[") expression += this.#class();
      else if (character === "{") expression += this.#alternatives(depth + 1);
      else if (character === "}") throw new GlobError('has a "}" that closes nothing');
      else expression += quote(character === "\\" ? this.#escaped() : character);
    }
    return expression;
  }

  #atEnd(depth: number): boolean {
    const next = this.#characters[this.#at];
    return next === undefined || (depth > 0 && (next === "," || next === "}"));
  }

  #stars(start: number, depth: number): string {
    const { separator, character } = this.#dialect;
    const first = this.#at - 1;
    while (this.#characters[this.#at] === "*") this.#at++;

    const afterSeparator = this.#characters[first - 1] === separator;
    if (this.#at - first !== 2 || (first !== start && !afterSeparator)) return `${character}*`;
    if (this.#atEnd(depth) && afterSeparator) return ".*";
    if (this.#characters[this.#at] !== separator) return `${character}*`;
    // In a path `**` can stand for no segment at all; between dots it cannot.
    if (separator === ".") return ".*";
    this.#at++;
    return this.#at === this.#characters.length && first === 0 ? ".*" : "(?:.*/)?";
  }

  #class(): string {
    const { expression, end } = translateClass(this.#characters, this.#at);
    this.#at = end;
    return expression;
  }

  #alternatives(depth: number): string {
    if (depth > MAX_NESTING) throw new GlobError(`nests braces more than ${MAX_NESTING} deep`);
    const alternatives: string[] = [];
    let next: string | undefined;
    do {
      alternatives.push(this.translate(depth));
      next = this.#characters[this.#at++];
    } while (next === ",");
    if (next === undefined) throw new GlobError('has a "{" that is never closed');
    return `(?:${alternatives.filter((alternative) => alternative !== "").join("|")})`;
  }

  #escaped(): string {
    const character = this.#characters[this.#at++];
    if (character === undefined) throw new GlobError("ends in a backslash");
    return character;
  }
}
