import { setTimeout as sleep } from "node:timers/promises";
import type { Notify } from "../http/notice.ts";
import type { Held } from "./held.ts";
import { Secret } from "./secret.ts";
import { describeStore, pickField, readStore, type ReadContext, type Store } from "./source.ts";

/** Keeps some slots filled. */
export interface Supplier {
  /** Fills them for the first time. A slot that stays empty says why. */
  start(): Promise<void>;
  /** Keeps them current until the vault's signal ends it. Never rejects. */
  run(): Promise<void>;
}

export interface SupplyContext extends ReadContext {
  readonly notify: Notify;
}

const FILE_EVERY_MS = 300;
/** A file that is rewritten in place is empty for a moment, and one that an editor saves is missing for a moment. */
const FILE_FAILURES_FORGIVEN = 2;
const COMMAND_RETRY_MS = 5000;

/** False if the signal cut the wait short. */
export function pause(milliseconds: number, signal: AbortSignal): Promise<boolean> {
  return sleep(milliseconds, true, { signal, ref: false }).catch(() => false);
}

/** Reads one store for all the credentials in it, so that keys which belong together change together. */
export class Feed implements Supplier {
  readonly #store: Store;
  readonly #held: readonly Held[];
  readonly #context: SupplyContext;
  #failures = 0;

  constructor(store: Store, held: readonly Held[], context: SupplyContext) {
    this.#store = store;
    this.#held = held;
    this.#context = context;
  }

  async start(): Promise<void> {
    for (const { held, value } of await this.#read()) fill(held, value);
  }

  async run(): Promise<void> {
    const store = this.#store;
    const { signal, notify } = this.#context;
    if (store.kind === "env") return;
    const everyMs = store.kind === "file" ? FILE_EVERY_MS : store.everyMs;
    while (await pause(this.#failures > 0 ? Math.min(everyMs, COMMAND_RETRY_MS) : everyMs, signal)) {
      const values = await this.#read();
      if (signal.aborted) return;
      this.#failures = values.some(({ value }) => typeof value === "string") ? this.#failures + 1 : 0;
      if (store.kind === "file" && this.#failures > 0 && this.#failures <= FILE_FAILURES_FORGIVEN) continue;
      for (const { held, value } of values) {
        if (!fill(held, value)) continue;
        const provider = held.provider.name;
        if (typeof value === "string") notify({ kind: "credential", provider, state: "unavailable", detail: value });
        else notify({ kind: "credential", provider, state: "changed" });
      }
    }
  }

  async #read(): Promise<{ held: Held; value: Secret | string }[]> {
    const reading = await readStore(this.#store, this.#context);
    const what = describeStore(this.#store);
    return this.#held.map((held) => ({ held, value: Secret.parse(pickField(reading, held.credential.source), what) }));
  }
}

function fill({ slot, credential }: Held, value: Secret | string): boolean {
  return typeof value === "string" ? slot.revoke(value) : slot.set(value, credential.expiresAt);
}
