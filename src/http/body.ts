import { HeaderList } from "./headers.ts";

/** A value at once where it is at hand, so that the usual small request never waits for a turn of the event loop. */
export type Soon<T> = T | Promise<T>;

/** Where a body's bytes come from. A source never ends cleanly unless the whole body arrived. */
export interface BodySource {
  /** The next non-empty chunk, or null at the end. Throws or rejects if the body broke. One read at a time. */
  read(): Soon<Buffer | null>;
  /** Meaningful once `read` has given null. */
  trailers(): HeaderList;
  /** The reader has lost interest. May be called at any time, and more than once. */
  cancel(): void;
}

/** A synchronous rewrite of a stream. Either method may return an empty buffer. */
export interface BodyFilter {
  push(chunk: Buffer): Buffer;
  /** Whatever was held back. */
  flush(): Buffer;
  trailers(trailers: HeaderList): HeaderList;
}

export type Collected =
  | { kind: "whole"; bytes: Buffer; trailers: HeaderList; body: Body }
  /** `body` still yields every byte, so the message can go on untouched. */
  | { kind: "over"; body: Body };

/** A message body of any HTTP version. It is read once, at the reader's pace, and its length is the only framing. */
export class Body {
  /** A message with no body at all, as opposed to an empty one: a plain GET, or the answer to HEAD. */
  static readonly none = new Body({ read: () => null, trailers: () => HeaderList.empty, cancel: () => {} }, 0);

  /** In bytes, if known in advance. */
  readonly length: number | undefined;
  readonly #source: BodySource;

  constructor(source: BodySource, length?: number) {
    this.#source = source;
    this.length = length;
  }

  /** HTTP/1.1 cannot send trailers after a stated length, so a body with trailers states none. */
  static of(bytes: Buffer, trailers: HeaderList = HeaderList.empty): Body {
    const source = replay(bytes.length > 0 ? [bytes] : [], { read: () => null, trailers: () => trailers, cancel() {} });
    return new Body(source, trailers.size > 0 ? undefined : bytes.length);
  }

  /**
   * The generator yields chunks and returns the trailers. `cancel` must release whatever it reads from:
   * a generator that has not started, or is waiting, does not reach its `finally`.
   */
  static generate(chunks: AsyncGenerator<Buffer, HeaderList>, cancel: () => void, length?: number): Body {
    let trailers: HeaderList | undefined;
    const source: BodySource = {
      async read() {
        while (!trailers) {
          const next = await chunks.next();
          // A generator that has thrown or was cancelled is done without a value, and that is no clean end.
          if (next.done) trailers = next.value ?? brokenOff();
          else if (next.value.length > 0) return next.value;
        }
        return null;
      },
      trailers: () => trailers ?? HeaderList.empty,
      cancel() {
        cancel();
        chunks.throw(new Error("the body was cancelled")).catch(() => {});
      },
    };
    return new Body(source, length);
  }

  read(): Soon<Buffer | null> {
    return this.#source.read();
  }

  trailers(): HeaderList {
    return this.#source.trailers();
  }

  cancel(): void {
    this.#source.cancel();
  }

  /** Leaving the loop early does not cancel the body: the rest can still be read. */
  async *[Symbol.asyncIterator](): AsyncGenerator<Buffer, void> {
    for (let chunk = await this.read(); chunk !== null; chunk = await this.read()) yield chunk;
  }

  /** Reads the whole body if it is at most `limit` bytes. Use the returned `body` from then on. */
  async collect(limit: number): Promise<Collected> {
    if (this.length !== undefined && this.length > limit) return { kind: "over", body: this };
    const chunks: Buffer[] = [];
    let size = 0;
    for (let chunk = await this.read(); chunk !== null; chunk = await this.read()) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > limit) return { kind: "over", body: this.after(chunks, this.length) };
    }
    const bytes = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks, size);
    const trailers = this.trailers();
    return { kind: "whole", bytes, trailers, body: this === Body.none ? this : Body.of(bytes, trailers) };
  }

  /** A body of `chunks`, then what is left of this one. */
  after(chunks: readonly Buffer[], length?: number): Body {
    return new Body(replay(chunks, this), length);
  }

  /** `length` is that of the filter's output. */
  through(filter: BodyFilter, length?: number): Body {
    let ended = false;
    let trailers: HeaderList | undefined;
    const step = (chunk: Buffer | null): Buffer | null | undefined => {
      ended = chunk === null;
      const output = chunk === null ? filter.flush() : filter.push(chunk);
      if (output.length > 0) return output;
      return ended ? null : undefined;
    };
    const read = (): Soon<Buffer | null> => {
      while (!ended) {
        const input = this.read();
        if (input instanceof Promise) return input.then((chunk) => step(chunk) ?? read());
        const output = step(input);
        if (output) return output;
      }
      return null;
    };
    return new Body(
      { read, trailers: () => (trailers ??= filter.trailers(this.trailers())), cancel: () => this.cancel() },
      length,
    );
  }
}

function replay(chunks: readonly Buffer[], rest: BodySource): BodySource {
  const pending = chunks.toReversed();
  return { read: () => pending.pop() ?? rest.read(), trailers: () => rest.trailers(), cancel: () => rest.cancel() };
}

function brokenOff(): never {
  throw new Error("the body was read again after it broke");
}
