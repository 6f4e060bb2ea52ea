import type { Detector, Found } from "./scanner.ts";

/** Judges what follows a prefix at `text[start..end]`. It returns where to search on, or "wait" for more text. */
export type Follow = (text: string, start: number, end: number, last: boolean, found: Found) => number | "wait";

/** Finds where a text ends in the beginning of one of `literals`. With no such place, it gives the text's length. */
export function unfinishedLiteral(literals: readonly string[]): (text: string, from: number) => number {
  const beginnings = new Set<string>();
  let longest = 0;
  for (const literal of literals) {
    longest = Math.max(longest, literal.length);
    for (let length = 1; length < literal.length; length++) beginnings.add(literal.slice(0, length));
  }
  return (text, from) => {
    for (let at = Math.max(from, text.length - longest); at < text.length; at++) {
      if (beginnings.has(text.charAt(at)) && beginnings.has(text.slice(at))) return at;
    }
    return text.length;
  };
}

/**
 * A detector for secrets that begin with a fixed text. One expression of literals finds them all, so it cannot
 * backtrack further than the longest is long. Where several start at one place, the longest is taken.
 */
export function detectPrefixes(prefixes: ReadonlyMap<string, Follow>): Detector {
  const literals = [...prefixes.keys()].sort((a, b) => b.length - a.length);
  const search = new RegExp(literals.map((literal) => RegExp.escape(literal)).join("|"), "g");
  const unfinished = unfinishedLiteral(literals);

  return (text, from, last, found) => {
    let limit = last ? text.length : unfinished(text, from);
    search.lastIndex = from;
    for (let match = search.exec(text); match && match.index < limit; match = search.exec(text)) {
      const follow = prefixes.get(match[0]) as Follow;
      const next = follow(text, match.index, search.lastIndex, last, found);
      if (next === "wait") return match.index;
      if (next > limit) limit = unfinished(text, next);
      search.lastIndex = next;
    }
    return limit;
  };
}

/** `pattern` must be sticky. */
export function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0];
}
