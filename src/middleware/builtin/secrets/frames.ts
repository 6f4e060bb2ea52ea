import type { HeaderList } from "../../../http/headers.ts";

const PREFIX_BYTES = 5;

/**
 * Follows the messages of a gRPC body. They have no terminator, so without this a message that ended in the first
 * letter of a token would be held back, and its sender would wait for an answer for ever.
 */
export class Frames {
  /** Bytes seen of the current prefix: a flag, then a length. */
  #seen = 0;
  #remaining = 0;

  /** gRPC-Web and Connect frame their messages in the same way. */
  static of(headers: HeaderList): Frames | undefined {
    return /^application\/(?:grpc(?:-web)?(?:$|\+)|connect\+)/.test(headers.mediaType ?? "") ? new Frames() : undefined;
  }

  /** Takes the body's next chunk, and gives whether it ends where a message does. */
  endsMessage(chunk: Buffer): boolean {
    for (let at = 0; at < chunk.length;) {
      if (this.#seen < PREFIX_BYTES) {
        if (this.#seen++ > 0) this.#remaining = this.#remaining * 256 + (chunk[at] as number);
        at++;
      } else {
        const taken = Math.min(this.#remaining, chunk.length - at);
        this.#remaining -= taken;
        at += taken;
      }
      if (this.#seen === PREFIX_BYTES && this.#remaining === 0) this.#seen = 0;
    }
    return this.#seen === 0;
  }
}
