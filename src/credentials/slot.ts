import type { Secret } from "./secret.ts";

/** An origin may echo a value for a while after it was replaced. */
const REMEMBERED_VALUES = 3;

/** The value of one credential as it changes over time. */
export class Slot {
  /** The values to scrub, newest first. It is a new array after each change. */
  recent: readonly Secret[] = [];
  /** Why the last value was revoked, or the first could not be had. It is for the operator. */
  problem = "";
  #value: Secret | undefined;
  #expiresAt = 0;

  /** The value to use now. */
  get current(): Secret | undefined {
    return this.#expiresAt !== 0 && Date.now() >= this.#expiresAt ? undefined : this.#value;
  }

  get expired(): boolean {
    return this.#value !== undefined && this.current === undefined;
  }

  /** `expiresAt` is in epoch milliseconds, or 0 for never. Says whether the value is a different one. */
  set(value: Secret, expiresAt: number): boolean {
    this.#expiresAt = expiresAt;
    if (value.text === this.#value?.text) return false;
    this.#value = value;
    this.recent = [value, ...this.recent.filter((old) => old.text !== value.text)].slice(0, REMEMBERED_VALUES);
    return true;
  }

  /** Says whether that is news. */
  revoke(problem: string): boolean {
    const changed = this.#value !== undefined || problem !== this.problem;
    this.#value = undefined;
    this.problem = problem;
    return changed;
  }
}
