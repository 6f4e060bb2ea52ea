import type { Soon } from "../../http/body.ts";
import type { Limits } from "../../http/limits.ts";

/** What one sandbox may have in middleware at once. It outlives reloads. */
export class Budget {
  readonly #limits: Limits;
  readonly #waiting = new Set<() => void>();
  #evaluations = 0;
  #streams = 0;
  #heldBytes = 0;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  get usage(): { evaluations: number; waiting: number; streams: number; heldBytes: number } {
    return {
      evaluations: this.#evaluations,
      waiting: this.#waiting.size,
      streams: this.#streams,
      heldBytes: this.#heldBytes,
    };
  }

  /** Takes a work slot, in order of arrival. After `true` the caller must `leave`. */
  enter(): Soon<boolean> {
    if (this.#evaluations < this.#limits.middleware_evaluations) {
      this.#evaluations++;
      return true;
    }
    if (this.#waiting.size >= this.#limits.middleware_waiting) return false;
    return new Promise((resolve) => {
      const settle = (admitted: boolean): void => {
        this.#waiting.delete(admit);
        clearTimeout(timer);
        resolve(admitted);
      };
      const admit = (): void => settle(true);
      const timer = setTimeout(settle, this.#limits.middleware_chain_timeout_ms, false);
      this.#waiting.add(admit);
    });
  }

  leave(): void {
    if (this.#waiting.size === 0) this.#evaluations--;
    else this.#waiting.values().next().value?.();
  }

  openStream(): boolean {
    if (this.#streams >= this.#limits.middleware_streams) return false;
    this.#streams++;
    return true;
  }

  closeStream(): void {
    this.#streams--;
  }

  hold(bytes: number): boolean {
    if (this.#heldBytes + bytes > this.#limits.middleware_held_bytes) return false;
    this.#heldBytes += bytes;
    return true;
  }

  release(bytes: number): void {
    this.#heldBytes -= bytes;
  }
}
