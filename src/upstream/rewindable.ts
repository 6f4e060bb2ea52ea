import { Body, type Soon } from "../http/body.ts";

/** An origin turns a request away within a round trip, and its window seldom lets more than this out by then. */
const KEPT_BYTES = 1024 * 1024;

/** Keeps the start of a body as it is sent, so that a second attempt can send it again. */
export class Rewindable {
  /** For the first attempt. */
  readonly body: Body;
  readonly #source: Body;
  #kept: Buffer[] | undefined = [];
  #keptBytes = 0;
  /** A read of the first attempt that still waits for the client. */
  #waiting: Promise<Buffer | null> | undefined;
  #rewound = false;

  constructor(source: Body) {
    this.#source = source;
    this.body = this.#reading(() => this.#read());
  }

  /** The whole body, or undefined if too much has gone. The first attempt gets no further read. */
  rewind(): Body | undefined {
    const kept = this.#kept;
    if (!kept) return undefined;
    this.#rewound = true;
    this.forget();
    let waiting = this.#waiting;
    const rest = this.#reading(() => {
      const next = waiting ?? this.#source.read();
      waiting = undefined;
      return next;
    });
    return rest.after(kept, rest.length);
  }

  forget(): void {
    this.#kept = undefined;
  }

  #reading(read: () => Soon<Buffer | null>): Body {
    const source = this.#source;
    return new Body({ read, trailers: () => source.trailers(), cancel: () => source.cancel() }, source.length);
  }

  #read(): Soon<Buffer | null> {
    // To end or to fail would end the exchange, which goes on.
    if (this.#rewound) return new Promise(() => {});
    const next = this.#source.read();
    if (!(next instanceof Promise)) return this.#keep(next);
    this.#waiting = next;
    return next.then((chunk) => this.#keep(chunk));
  }

  #keep(chunk: Buffer | null): Buffer | null {
    this.#waiting = undefined;
    if (chunk === null) return null;
    if ((this.#keptBytes += chunk.length) > KEPT_BYTES) this.forget();
    this.#kept?.push(chunk);
    return chunk;
  }
}
