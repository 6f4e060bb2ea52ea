import { closest, distance } from "fastest-levenshtein";

/** The known word that `word` is probably a misspelling of. */
export function suggest(word: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined;
  const folded = word.toLowerCase();
  const candidates = known.map((candidate) => candidate.toLowerCase());
  const best = closest(folded, candidates);
  const tolerance = Math.min(best.length - 1, Math.max(2, best.length / 3));
  return distance(folded, best) <= tolerance ? known[candidates.indexOf(best)] : undefined;
}

/** The end of a message: `; did you mean "port"?`, or nothing. */
export function didYouMean(word: string, known: readonly string[]): string {
  const best = suggest(word, known);
  return best === undefined ? "" : `; did you mean "${best}"?`;
}

/** `a`, `a or b`, `a, b or c`. */
export function listOf(words: readonly string[], conjunction: "and" | "or"): string {
  return words.length < 2 ? words.join("") : `${words.slice(0, -1).join(", ")} ${conjunction} ${words.at(-1)}`;
}
