/** Far more than one batch. Pages that are never touched cost no memory. */
const USUAL_BYTES = 4 * 1024 * 1024;
const MOST_BYTES_PER_UNIT = 3;

/** Lines waiting to be written, as bytes. Two buffers take turns, so steady traffic allocates nothing. */
export class LineQueue {
  #filling = Buffer.allocUnsafeSlow(USUAL_BYTES);
  #spare = Buffer.allocUnsafeSlow(USUAL_BYTES);
  #length = 0;

  get length(): number {
    return this.#length;
  }

  push(line: string): void {
    const needed = this.#length + line.length * MOST_BYTES_PER_UNIT;
    if (needed > this.#filling.length) {
      const larger = Buffer.allocUnsafeSlow(needed * 2);
      this.#filling.copy(larger, 0, 0, this.#length);
      this.#filling = larger;
    }
    this.#length += this.#filling.write(line, this.#length);
  }

  /** Empties the queue. The bytes are valid until the next call. */
  take(): Buffer {
    const full = this.#filling;
    const taken = full.subarray(0, this.#length);
    this.#filling = this.#spare;
    // A buffer that grew during a stall is let go.
    this.#spare = full.length > USUAL_BYTES ? Buffer.allocUnsafeSlow(USUAL_BYTES) : full;
    this.#length = 0;
    return taken;
  }
}
