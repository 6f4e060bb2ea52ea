import { ALPHABETS_OF, formsOf, MAX_GROWTH, type Form, type Pattern, type Unit } from "./spellings.ts";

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

interface Candidate extends Form {
  readonly needle: Needle;
  /** The pattern's first units: all of it that may decide what a stream holds back. */
  readonly opening: Pattern;
  /** No match is longer. */
  readonly reach: number;
}

const OPENING_UNITS = 3;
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
  readonly #byFirstByte: (Candidate[] | undefined)[] = Array.from({ length: 256 });
  #alphabets = 0;
  #reach = 0;

  constructor(needles: readonly Needle[]) {
    this.needles = needles;
    // Every other spelling is longer than the secret's own bytes.
    this.window = Math.min(MAX_WINDOW, ...needles.map(({ text }) => Buffer.byteLength(text)));
    for (const needle of needles) {
      const reach = MAX_GROWTH * Buffer.byteLength(needle.text);
      for (const { pattern, alphabet } of formsOf(needle.text)) {
        this.#add({ pattern, alphabet, needle, reach, opening: pattern.slice(0, OPENING_UNITS) });
      }
    }
  }

  /** The longest match at each start, in order. They may overlap. */
  find(bytes: Buffer): Hit[] {
    const hits: Hit[] = [];
    const grams = this.#grams;
    const length = bytes.length;
    const stride = this.window - GRAM + 1;
    for (let at = stride - 1; at + GRAM <= length; at += stride) {
      const hash = hashGram(
        (bytes[at] as number) |
          ((bytes[at + 1] as number) << 8) |
          ((bytes[at + 2] as number) << 16) |
          ((bytes[at + 3] as number) << 24),
      );
      if (((grams[hash >>> 3] as number) & (1 << (hash & 7))) === 0) continue;
      this.#search(bytes, at + 1 - stride, at + 1, hits);
    }
    return hits;
  }

  /**
   * How many of these bytes are settled, whatever follows them. The rest is a last word that opens as a secret does.
   * How it goes on must not matter: an agent that could have a host repeat its guesses would see which were held back,
   * and so learn the secret a byte at a time.
   */
  settled(bytes: Buffer): number {
    const length = bytes.length;
    const earliest = Math.max(0, length - this.#reach);
    let settled = length;
    let alphabets = this.#alphabets;
    for (let start = length - 1; start >= earliest; start--) {
      const byte = bytes[start] as number;
      alphabets &= ALPHABETS_OF[byte] as number;
      if (alphabets === 0) break;
      const candidates = this.#byFirstByte[byte];
      if (!candidates) continue;
      for (const { alphabet, reach, opening } of candidates) {
        if ((alphabet & alphabets) === 0 || length - start >= reach) continue;
        if (match(opening, bytes, start, false) !== NO_MATCH) settled = start;
      }
    }
    return settled;
  }

  #search(bytes: Buffer, from: number, to: number, hits: Hit[]): void {
    for (let start = from; start < to; start++) {
      const candidates = this.#byFirstByte[bytes[start] as number];
      if (!candidates) continue;
      let longest: Hit | undefined;
      for (const { pattern, needle } of candidates) {
        const end = match(pattern, bytes, start, true);
        if (end > (longest?.end ?? NO_MATCH)) longest = { start, end, needle };
      }
      if (longest) hits.push(longest);
    }
  }

  #add(candidate: Candidate): void {
    const { pattern, alphabet, reach } = candidate;
    this.#alphabets |= alphabet;
    this.#reach = Math.max(this.#reach, reach);
    const firstBytes = new Set((pattern[0] as Unit).map((spelling) => spelling[0] as number));
    for (const byte of firstBytes) (this.#byFirstByte[byte] ??= []).push(candidate);
    pattern.slice(0, this.window).forEach((unit, index) => {
      for (const spelling of unit) {
        for (let at = 0; at < spelling.length; at++) this.#addGrams(pattern, index, spelling, at, 0, 0);
      }
    });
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

/** The end of the longest match at `start`, or `NO_MATCH`. Unless the bytes are `final`, it may be `UNFINISHED`. */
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
