import type { Readable } from "node:stream";
import type { BodySource, Soon } from "./body.ts";
import type { HeaderList } from "./headers.ts";
import { Refused, refuse, type Refusal } from "./refusal.ts";

/** How far a sender may run ahead of the reader before it is paused. */
const READ_AHEAD_BYTES = 64 * 1024;
/** A chunk this large is part of a bulk transfer, where one write for several chunks saves a tenth of the work. */
const BULK_BYTES = 8 * 1024;

const ABANDONED = refuse({
  cause: "disconnect",
  status: 499,
  error: "body_abandoned",
  detail: "the body was no longer wanted",
  hint: "The exchange had already ended.",
});

/**
 * A body arriving on a Node stream. Node ends a stream in the same way whether its message was whole or cut off,
 * so each protocol says which it was.
 */
export abstract class Inflow implements BodySource {
  /** Whether the reader has had every byte and the end. */
  drained = false;
  /** Bytes that the reader has had. */
  received = 0;
  readonly #stream: Readable;
  readonly #broken: Refusal;
  #queue: Buffer[] | undefined;
  #queued = 0;
  #failure: Refusal | undefined;
  #wake: (() => void) | undefined;

  constructor(stream: Readable, broken: Refusal) {
    this.#stream = stream;
    this.#broken = broken;
  }

  /** Whether the sender has finished the message properly. Bytes may still be waiting in the stream. */
  abstract get whole(): boolean;

  abstract trailers(): HeaderList;

  /** Whether the reader is waiting for the sender. */
  get starved(): boolean {
    return this.#wake !== undefined;
  }

  read(): Soon<Buffer | null> {
    if (this.#failure) throw new Refused(this.#failure);
    const stream = this.#stream;
    const chunk = this.#queue ? this.#dequeue(this.#queue) : (stream.read() as Buffer | null);
    if (chunk) {
      this.received += chunk.length;
      return chunk;
    }
    if (this.whole && stream.readableLength === 0) {
      this.drained = true;
      // Node frees the connection only once the stream has emitted `end`.
      if (!this.#queue) stream.resume();
      return null;
    }
    if (stream.destroyed || stream.readableEnded) throw new Refused(this.#broken);
    if (!this.#queue) this.#listen();
    return new Promise<void>((resolve) => (this.#wake = resolve)).then(() => {
      this.#wake = undefined;
      return this.read();
    });
  }

  /** Makes every read fail, and discards whatever else arrives. */
  fail(refusal: Refusal): void {
    if (this.#failure) return;
    this.#failure = refusal;
    this.#queue?.splice(0);
    this.#stream.resume();
    this.#wake?.();
  }

  cancel(): void {
    this.fail(ABANDONED);
  }

  /** Takes all that the stream holds, however far ahead of the reader that is. */
  protected readAhead(): void {
    if (!this.#queue) this.#listen();
    while (this.#stream.read() !== null);
  }

  #dequeue(queue: Buffer[]): Buffer | undefined {
    if (queue.length === 0) return undefined;
    const chunk = queue.length === 1 ? queue[0] : Buffer.concat(queue, this.#queued);
    if (this.#queued >= READ_AHEAD_BYTES) this.#stream.resume();
    queue.length = 0;
    this.#queued = 0;
    return chunk;
  }

  /** Most small bodies have arrived by the first read, and never need these listeners. */
  #listen(): void {
    const queue: Buffer[] = (this.#queue = []);
    const wake = (): void => this.#wake?.();
    this.#stream
      .on("data", (chunk: Buffer) => {
        if (this.#failure || chunk.length === 0) return;
        queue.push(chunk);
        this.#queued += chunk.length;
        if (this.#queued >= READ_AHEAD_BYTES) this.#stream.pause();
        if (chunk.length < BULK_BYTES || this.#queued >= READ_AHEAD_BYTES) wake();
        else if (queue.length === 1) setImmediate(wake);
      })
      .on("end", wake)
      .on("close", wake);
  }
}
