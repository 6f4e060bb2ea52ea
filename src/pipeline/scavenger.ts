import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

/** Traffic in smaller pieces makes enough other garbage for V8 to collect often by itself. */
const BULK_CHUNK_BYTES = 8 * 1024;
const COLLECT_EVERY_BYTES = 4 * 1024 * 1024;

type Collect = (options: { type: "minor" }) => unknown;

/**
 * Frees the buffers of bulk transfers while they are young. They lie outside the heap and so never fill it, and V8 would
 * let tens of megabytes pile up and then answer with a full collection.
 */
export class Scavenger {
  #bytes = 0;
  #collect: Collect | undefined;

  relayed(bytes: number): void {
    if (bytes < BULK_CHUNK_BYTES || (this.#bytes += bytes) < COLLECT_EVERY_BYTES) return;
    this.#bytes = 0;
    (this.#collect ??= collector())({ type: "minor" });
  }
}

function collector(): Collect {
  // Buffers that wait for a background thread to free them still count towards the next full collection.
  setFlagsFromString("--no-concurrent-array-buffer-sweeping");
  if (globalThis.gc) return globalThis.gc;
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc") as Collect;
  setFlagsFromString("--no-expose-gc");
  return collect;
}
