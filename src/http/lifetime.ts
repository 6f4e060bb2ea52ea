import type { Refusal } from "./refusal.ts";

/** Called with the refusal that cut the exchange short, or with nothing if it ran its course. */
export type EndListener = (refusal: Refusal | undefined) => void;

/**
 * The life of one request or tunnel. It always ends, exactly once, so whatever holds a socket, stream, slot or timer
 * for the exchange releases it in `onEnd`. Unlike an `AbortSignal` it also ends on success, and costs only an array.
 */
export class Lifetime {
  #listeners: EndListener[] | undefined = [];
  #refusal: Refusal | undefined;

  get ended(): boolean {
    return this.#listeners === undefined;
  }

  get refusal(): Refusal | undefined {
    return this.#refusal;
  }

  /** Listeners run last to first, and at once if the end has passed. They must not throw. */
  onEnd(listener: EndListener): void {
    if (this.#listeners) this.#listeners.push(listener);
    else listener(this.#refusal);
  }

  end(refusal?: Refusal): void {
    const listeners = this.#listeners;
    if (!listeners) return;
    this.#listeners = undefined;
    this.#refusal = refusal;
    for (let listener = listeners.pop(); listener; listener = listeners.pop()) listener(refusal);
  }
}
