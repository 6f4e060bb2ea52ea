/** Reports the secret at `text[start..end]`. A secret in several pieces is named with its first piece only. */
export type Found = (start: number, end: number, name: string | undefined) => void;

/**
 * Searches `text`, which has one character per byte, from `from` on. It returns where to go on once there is more
 * text: the start of anything that the next bytes could make a secret of. With `last`, no more text will come.
 */
export type Detector = (text: string, from: number, last: boolean, found: Found) => number;

/** A mask starts with this if there is room, and is otherwise asterisks. */
export const LABEL = "[REDACTED]";

/** How far a detector may look behind its starting point. */
const CONTEXT = 8;
const NOTHING = Buffer.alloc(0);

/**
 * Masks the secrets in one stream of bytes. What is masked does not depend on where the stream is cut, and only bytes
 * that could be the start of a secret are held back.
 *
 * A mask is as long as what it covers. That keeps `Content-Length`, gRPC frames and other length prefixes true.
 */
export class Scanner {
  readonly #searches: { readonly detect: Detector; at: number }[];
  readonly #counts: Map<string, number>;
  #masked = false;
  /** What is held back, with masks, and the same bytes as they came, after a little of what went before. */
  #held: Buffer = NOTHING;
  #text = "";

  /** Each secret adds one to the count for its kind. */
  constructor(detectors: readonly Detector[], counts: Map<string, number>) {
    this.#counts = counts;
    this.#searches = detectors.map((detect) => ({ detect, at: 0 }));
  }

  /** Returns the bytes that are settled, which with `last` are all. `chunk` itself is never changed. */
  push(chunk: Buffer, last: boolean): Buffer {
    this.#masked = false;
    const text = this.#text + chunk.toString("latin1");
    let bytes = this.#held.length > 0 ? Buffer.concat([this.#held, chunk]) : chunk;
    const offset = text.length - bytes.length;

    const found: Found = (start, end, name) => {
      if (bytes === chunk) bytes = Buffer.from(chunk);
      this.#masked = true;
      bytes.fill("*", start - offset, end - offset);
      if (end - start >= LABEL.length) bytes.write(LABEL, start - offset);
      if (name !== undefined) this.#counts.set(name, (this.#counts.get(name) ?? 0) + 1);
    };
    let settled = text.length;
    for (const search of this.#searches) {
      search.at = search.detect(text, search.at, last, found);
      settled = Math.min(settled, search.at);
    }

    const dropped = Math.max(0, settled - CONTEXT);
    for (const search of this.#searches) search.at -= dropped;
    this.#text = text.slice(dropped);
    this.#held = bytes.subarray(settled - offset);
    return this.#held.length > 0 ? bytes.subarray(0, settled - offset) : bytes;
  }

  /** Whether the last `push` masked anything. */
  get masked(): boolean {
    return this.#masked;
  }

  get holding(): boolean {
    return this.#held.length > 0;
  }
}
