import { patternsOf, type Pattern, type Unit } from "./spellings.ts";

/** A secret to look for, and what stands for it in a head. */
export interface Needle {
  readonly text: string;
  readonly provider: string;
  readonly placeholder: string;
}

export interface Hit {
  readonly start: number;
  readonly end: number;
  readonly needle: Needle;
}

export interface Scan {
  /** In order of their starts, all before `unfinished`. They may overlap. */
  readonly hits: readonly Hit[];
  /** Where the bytes begin that more input could turn into a secret. If there are none, the input's length. */
  readonly unfinished: number;
}

const GRAM = 4;
const MAX_WINDOW = 96;
const HASH_BITS = 19;
const NO_MATCH = -1;
const UNFINISHED = Number.POSITIVE_INFINITY;

/**
 * Finds secrets in any of their spellings without looking at most of the input. No spelling is shorter than `window`
 * bytes, so one that starts within a stride covers the four bytes at that stride's end. Only where those four bytes
 * occur in some spelling is the stride searched byte by byte.
 */
export class Finder {
  readonly needles: readonly Needle[];
  /** No input shorter than this holds a secret. */
  readonly window: number;
  readonly #grams = new Uint8Array(2 ** HASH_BITS / 8);
  readonly #byFirstByte: ({ pattern: Pattern; needle: Needle }[] | undefined)[] = Array.from({ length: 256 });

  constructor(needles: readonly Needle[]) {
    this.needles = needles;
    // Every other spelling is longer than the secret's own bytes.
    this.window = Math.min(MAX_WINDOW, ...needles.map(({ text }) => Buffer.byteLength(text)));
    for (const needle of needles) {
      for (const pattern of patternsOf(needle.text)) {
        const firstBytes = new Set((pattern[0] as Unit).map((spelling) => spelling[0] as number));
        for (const byte of firstBytes) (this.#byFirstByte[byte] ??= []).push({ pattern, needle });
        pattern.slice(0, this.window).forEach((unit, index) => {
          for (const spelling of unit) {
            for (let at = 0; at < spelling.length; at++) this.#addGrams(pattern, index, spelling, at, 0, 0);
          }
        });
      }
    }
  }

  /** `final` says that no more input follows, so nothing is unfinished. */
  scan(bytes: Buffer, final: boolean): Scan {
    const hits: Hit[] = [];
    const grams = this.#grams;
    const length = bytes.length;
    const stride = this.window - GRAM + 1;
    let from = 0;
    for (let at = stride - 1; at + GRAM <= length; from += stride, at += stride) {
      const hash = hashGram(
        (bytes[at] as number) |
          ((bytes[at + 1] as number) << 8) |
          ((bytes[at + 2] as number) << 16) |
          ((bytes[at + 3] as number) << 24),
      );
      if (((grams[hash >>> 3] as number) & (1 << (hash & 7))) === 0) continue;
      const unfinished = this.#search(bytes, from, at + 1, final, hits);
      if (unfinished !== undefined) return { hits, unfinished };
    }
    // What is left is too short for a whole secret.
    return { hits, unfinished: final ? length : (this.#search(bytes, from, length, false, hits) ?? length) };
  }

  /** Adds the longest match at each start in the range, and stops at a start that is unfinished. */
  #search(bytes: Buffer, from: number, to: number, final: boolean, hits: Hit[]): number | undefined {
    for (let start = from; start < to; start++) {
      const candidates = this.#byFirstByte[bytes[start] as number];
      if (!candidates) continue;
      let longest: Hit | undefined;
      for (const { pattern, needle } of candidates) {
        const end = match(pattern, bytes, start, final);
        if (end === UNFINISHED) return start;
        if (end > (longest?.end ?? NO_MATCH)) longest = { start, end, needle };
      }
      if (longest) hits.push(longest);
    }
    return undefined;
  }

  /** Adds every gram that goes on from `at` in this spelling of unit `index`, after the `size` bytes in `gram`. */
  #addGrams(pattern: Pattern, index: number, spelling: Buffer, at: number, gram: number, size: number): void {
    while (at < spelling.length && size < GRAM) gram |= (spelling[at++] as number) << (8 * size++);
    if (size < GRAM) {
      for (const next of pattern[index + 1] ?? []) this.#addGrams(pattern, index + 1, next, 0, gram, size);
      return;
    }
    const hash = hashGram(gram);
    this.#grams[hash >>> 3] = (this.#grams[hash >>> 3] as number) | (1 << (hash & 7));
  }
}

function hashGram(gram: number): number {
  return Math.imul(gram, 0x9e3779b1) >>> (32 - HASH_BITS);
}

/** The end of the longest match at `start`, or `NO_MATCH`, or `UNFINISHED`. */
function match(pattern: Pattern, bytes: Buffer, start: number, final: boolean): number {
  let position = start;
  for (let index = 0; index < pattern.length; index++) {
    let next = NO_MATCH;
    for (const spelling of pattern[index] as Unit) {
      const end = matchSpelling(spelling, bytes, position, final);
      if (end === NO_MATCH) continue;
      if (end === UNFINISHED) return UNFINISHED;
      if (next !== NO_MATCH) return matchEveryWay(pattern.slice(index), bytes, position, final);
      next = end;
    }
    if (next === NO_MATCH) return NO_MATCH;
    position = next;
  }
  return position;
}

/** For the rare text that reads two ways, as `%25` does where the secret has `%`. All readings advance together. */
function matchEveryWay(pattern: Pattern, bytes: Buffer, start: number, final: boolean): number {
  let positions = [start];
  for (const unit of pattern) {
    const ends = positions.flatMap((position) =>
      unit.map((spelling) => matchSpelling(spelling, bytes, position, final)),
    );
    positions = [...new Set(ends)].filter((end) => end !== NO_MATCH);
    if (positions.length === 0) return NO_MATCH;
    if (positions.includes(UNFINISHED)) return UNFINISHED;
  }
  return Math.max(...positions);
}

function matchSpelling(spelling: Buffer, bytes: Buffer, start: number, final: boolean): number {
  for (let at = 0; at < spelling.length; at++) {
    if (start + at === bytes.length) return final ? NO_MATCH : UNFINISHED;
    if (bytes[start + at] !== spelling[at]) return NO_MATCH;
  }
  return start + spelling.length;
}
