import { setTimeout as sleep } from "node:timers/promises";
import { LineQueue } from "./line-queue.ts";
import { LINE_FEED, Output } from "./output.ts";

const BATCH_MS = 20;
const RETRY_MS = 250;
const CLOSE_MS = 2000;

export interface SinkOptions {
  /** Undefined for standard output. */
  readonly file: string | undefined;
  readonly queueBytes: number;
  warn(message: string): void;
}

/** Writes lines in batches, off the event loop. It keeps every line until it is written, and says when it is behind. */
export class Sink {
  readonly #options: SinkOptions;
  readonly #queue = new LineQueue();
  readonly #closing = new AbortController();
  #output: Output;
  /** The lines being written, and how far they have got. */
  #batch: Buffer = Buffer.alloc(0);
  #offset = 0;
  #pump: Promise<void> | undefined;
  #trouble: "failing" | "behind" | undefined;
  #reopen = false;
  #stranded = false;
  #closed = false;

  private constructor(options: SinkOptions, output: Output) {
    this.#options = options;
    this.#output = output;
    if (output.torn) this.#queue.push("\n");
  }

  static async open(options: SinkOptions): Promise<Sink> {
    return new Sink(options, await Output.open(options.file));
  }

  get accepting(): boolean {
    return this.#trouble === undefined && !this.#closed;
  }

  /** The bytes that wait to be written. */
  get backlog(): number {
    return this.#queue.length + this.#batch.length - this.#offset;
  }

  write(line: string): void {
    if (this.#closed) return;
    this.#queue.push(line);
    this.#pump ??= this.#run();
    if (this.#trouble === undefined && this.backlog > this.#options.queueBytes) {
      this.#report("behind", "is not being read fast enough (see audit_queue_bytes under [limits])");
    }
  }

  reopen(): void {
    if (this.#options.file === undefined || this.#closed) return;
    this.#reopen = true;
    this.#pump ??= this.#run();
  }

  /** Writes what is left, or gives up after a moment and says how much that was. */
  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.race([this.#pump, sleep(CLOSE_MS, undefined, { ref: false })]);
    if (this.#closed) return;
    this.#closed = true;
    this.#output.close();
    const unwritten =
      countLines(this.#batch.subarray(this.#offset + this.#output.written)) + countLines(this.#queue.take());
    if (unwritten > 0)
      this.#options.warn(`${unwritten} audit events could not be written to ${this.#name} before stopping`);
  }

  get #name(): string {
    return this.#options.file ?? "standard output";
  }

  async #run(): Promise<void> {
    do {
      if (this.#trouble === "failing") await sleep(RETRY_MS);
      // The last batch has nothing more to wait for.
      else await sleep(BATCH_MS, undefined, { signal: this.#closing.signal }).catch(() => {});
      if (this.#closed) return;
      try {
        await this.#follow();
        await this.#writeBatch();
        this.#recover();
      } catch (error) {
        if (!this.#closed) this.#report("failing", `cannot be written (${(error as Error).message})`);
      }
    } while (this.backlog > 0 || this.#reopen || this.#trouble !== undefined);
    this.#pump = undefined;
  }

  async #writeBatch(): Promise<void> {
    if (this.#offset === this.#batch.length) {
      this.#batch = this.#queue.take();
      this.#offset = 0;
    }
    if (this.#batch.length === 0) return;
    const output = this.#output;
    try {
      await output.write(this.#batch.subarray(this.#offset));
    } finally {
      this.#offset += output.written;
      output.written = 0;
    }
  }

  /** Opens the output again after a failure or a rotation. Looking before each batch needs no signal. */
  async #follow(): Promise<void> {
    const { file } = this.#options;
    const earlier = this.#output;
    const failing = this.#trouble === "failing";
    const asked = this.#reopen;
    this.#reopen = false;
    if (!failing && !asked && (file === undefined || !(await earlier.movedFrom(file)))) return;

    let output: Output;
    try {
      output = await Output.open(file);
    } catch (error) {
      // Until whoever rotated the log has made the new file, the renamed one is as good a place.
      if (failing || (await earlier.deleted())) throw error;
      if (!this.#stranded) this.#options.warn(`audit events still go to the rotated file: ${(error as Error).message}`);
      this.#stranded = true;
      return;
    }
    this.#stranded = false;
    this.#output = output;
    earlier.close();
    if (this.#closed) return output.close();

    const lineStart = this.#batch.subarray(0, this.#offset).lastIndexOf(LINE_FEED) + 1;
    if (lineStart < this.#offset && output.continues(earlier)) return;
    // A line that was cut short elsewhere is written again, whole and on a line of its own.
    this.#batch = Buffer.concat([Buffer.from(output.torn ? "\n" : ""), this.#batch.subarray(lineStart)]);
    this.#offset = 0;
  }

  #report(trouble: "failing" | "behind", what: string): void {
    if (this.#trouble === trouble) return;
    this.#trouble = trouble;
    this.#options.warn(`the audit log at ${this.#name} ${what}; new traffic gets 503 until it recovers`);
  }

  #recover(): void {
    if (this.#trouble === undefined) return;
    // Waiting for half the queue keeps a reader that is only just too slow from flapping.
    if (this.backlog > this.#options.queueBytes / 2) {
      this.#trouble = "behind";
      return;
    }
    this.#trouble = undefined;
    this.#options.warn(`the audit log at ${this.#name} has recovered; traffic is served again`);
  }
}

function countLines(bytes: Buffer): number {
  return bytes.toString("latin1").split("\n").length - 1;
}
