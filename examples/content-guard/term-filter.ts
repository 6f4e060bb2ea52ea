/** Replaces literal terms in a stream of bytes, wherever it is cut. Matches that overlap become one replacement. */
export class TermFilter {
  readonly #terms: Buffer[];
  readonly #replacement: Buffer;
  #held = Buffer.alloc(0);
  /** How many of the held bytes lie under a replacement that has already gone out. */
  #covered = 0;

  constructor(terms: readonly string[], replacement: string) {
    this.#terms = [...new Set(terms)].map((term) => Buffer.from(term));
    this.#replacement = Buffer.from(replacement);
  }

  /** Gives the bytes that can go on, and the term of each match. */
  push(chunk: Buffer, last: boolean): { output: Buffer; matches: Buffer[] } {
    const bytes = Buffer.concat([this.#held, chunk]);
    const settled = last ? bytes.length : Math.min(...this.#terms.map((term) => unfinished(bytes, term)));
    const matches = this.#terms.flatMap((term) => starts(bytes, term, settled).map((start) => ({ start, term })));

    const pieces: Buffer[] = [];
    let end = this.#covered;
    for (const { start, term } of matches.sort((a, b) => a.start - b.start)) {
      if (start >= end) pieces.push(bytes.subarray(end, start), this.#replacement);
      end = Math.max(end, start + term.length);
    }
    pieces.push(bytes.subarray(end, settled));
    this.#held = bytes.subarray(settled);
    this.#covered = Math.max(0, end - settled);
    return { output: Buffer.concat(pieces), matches: matches.map(({ term }) => term) };
  }
}

function starts(bytes: Buffer, term: Buffer, before: number): number[] {
  const found: number[] = [];
  for (let at = bytes.indexOf(term); at !== -1 && at < before; at = bytes.indexOf(term, at + 1)) found.push(at);
  return found;
}

/** Where the bytes end in a beginning of the term. Only that is held back, so a finished event never waits. */
function unfinished(bytes: Buffer, term: Buffer): number {
  let at = Math.max(0, bytes.length - term.length + 1);
  while (!bytes.subarray(at).equals(term.subarray(0, bytes.length - at))) at++;
  return at;
}
