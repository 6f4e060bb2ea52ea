import { hasMarker } from "../http/placeholder.ts";
import type { Reading } from "./source.ts";

const MAX_BYTES = 8192;

/** A value that is safe to put in a request. Its fields are private, so it prints and serialises as nothing. */
export class Secret {
  readonly #text: string;
  readonly #bytes: string;

  private constructor(text: string) {
    this.#text = text;
    this.#bytes = Buffer.from(text).toString("latin1");
  }

  /** The secret, or else what is wrong with it, in a sentence about `what`. */
  static parse(reading: Reading, what: string): Secret | string {
    if (reading.problem !== undefined) return reading.problem;
    // Editors and `echo` add a line end, pasting adds blanks, and PowerShell a byte-order mark.
    const text = reading.text.trim();
    if (Buffer.byteLength(text) > MAX_BYTES) return `${what} is over ${MAX_BYTES} bytes`;
    if (text === "") return `${what} is empty`;
    if (/[\0-\x1f\x7f]/.test(text)) return `${what} holds a line break or another control character`;
    if (text.includes("\ufffd") || !text.isWellFormed()) return `${what} is not UTF-8`;
    if (hasMarker(text)) {
      return `${what} holds a placeholder, not a secret. Start the proxy from a shell that has not run "sallyport env"`;
    }
    return new Secret(text);
  }

  get text(): string {
    return this.#text;
  }

  /** One character for each UTF-8 byte, as headers hold text. */
  get bytes(): string {
    return this.#bytes;
  }
}
