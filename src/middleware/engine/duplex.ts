import { crc32 } from "node:zlib";
import type { Body, BodySource } from "../../http/body.ts";
import { HeaderList } from "../../http/headers.ts";
import { Refused } from "../../http/refusal.ts";
import { type Output, StageFailure, type Unit } from "../stage.ts";
import { MAX_CHUNK_BYTES } from "../wire/protocol.ts";
import { resumed } from "./bodies.ts";
import type { HeaderRules } from "./header-rules.ts";
import { uploadStalled } from "./refusals.ts";
import { checked, type StageRun } from "./run.ts";

type Pump = "sender" | "stage" | "ended";

/** A body as it leaves a stage in mode `duplex`: input is pumped in while output is read out, each at its own pace. */
export class DuplexBody implements BodySource {
  /** As the stage declared it, once `start` is done. */
  length: number | undefined;

  readonly #input: Body;
  readonly #run: StageRun;
  readonly #rules: HeaderRules;
  readonly #chunkBytes: number;
  /** What the pump is waiting for. */
  #pump: Pump = "sender";
  #pumpMovedAt = 0;
  #reading: Promise<Buffer | null> | undefined;
  #broken: { error: unknown } | undefined;
  #interrupt: ((error: unknown) => void) | undefined;
  /** For `fail_open`: all input so far, until the stage has given output of its own or there is too much. */
  #kept: Buffer[] | undefined;
  #bypass: Body | undefined;
  #started = false;
  #lastByte: Buffer | undefined;
  #trailers: HeaderList | undefined;
  #headersChanged = false;
  // The sums only tell the log whether anything changed.
  readonly #in = { bytes: 0, sum: 0 };
  readonly #out = { bytes: 0, sum: 0 };

  constructor(input: Body, run: StageRun, rules: HeaderRules) {
    this.#input = input;
    this.#run = run;
    this.#rules = rules;
    this.#chunkBytes = Math.min(MAX_CHUNK_BYTES, run.link.limit);
    this.#kept = run.link.failOpen ? [] : undefined;
  }

  /** Waits until the stage has settled the headers, and gives them. */
  async start(headers: HeaderList): Promise<HeaderList> {
    this.#feed().catch((error: unknown) => {
      this.#broken = { error };
      this.#interrupt?.(error);
    });
    try {
      const output = await this.#next();
      if (output.action !== "start") throw new StageFailure("unexpected_response_result");
      const edited = this.#rules.apply(headers, output.headers, "headers");
      this.#headersChanged = edited !== headers;
      this.length = output.length;
      // Here the head alone would be a complete message.
      if (this.length === 0) await this.#output();
      this.#started = true;
      return edited;
    } catch (error) {
      this.#giveUp(error, true);
      this.length = this.#input.length;
      return headers;
    }
  }

  async read(): Promise<Buffer | null> {
    if (this.#bypass) return this.#bypass.read();
    try {
      return await this.#output();
    } catch (error) {
      return this.#giveUp(error, this.length === undefined || this.length === this.#input.length).read();
    }
  }

  trailers(): HeaderList {
    return this.#trailers ?? this.#input.trailers();
  }

  cancel(): void {
    this.#input.cancel();
  }

  async #feed(): Promise<void> {
    const run = this.#run;
    let sequence = 0;
    const write = async (data: Buffer, trailers?: HeaderList): Promise<void> => {
      const last = trailers !== undefined;
      const unit: Unit = { kind: "bytes", sequence: ++sequence, data, last, trailers: trailers ?? HeaderList.empty };
      this.#waitFor(last ? "ended" : "stage");
      await run.call((stage) => stage.write?.(unit));
    };
    while (!run.over) {
      this.#waitFor("sender");
      const chunk = await (this.#reading = Promise.resolve(this.#input.read()));
      if (run.over) return;
      if (chunk === null) return write(Buffer.alloc(0), this.#rules.visible(this.#input.trailers()));
      this.#reading = undefined;
      this.#in.bytes += chunk.length;
      this.#in.sum = crc32(chunk, this.#in.sum);
      run.count(chunk.length);
      if (this.#kept && this.#in.bytes <= run.link.limit && run.hold(chunk.length)) this.#kept.push(chunk);
      else this.#forget();
      for (let at = 0; at < chunk.length; at += this.#chunkBytes)
        await write(chunk.subarray(at, at + this.#chunkBytes));
    }
  }

  async #output(): Promise<Buffer | null> {
    while (!this.#trailers) {
      const output = await this.#next();
      if (output.action === "finish") return this.#finish(output);
      if (output.action !== "data") throw new StageFailure("unexpected_response_result");
      const { data } = output;
      if (data.length === 0 || data.length > this.#chunkBytes) throw new StageFailure("output_chunk_invalid");
      this.#out.bytes += data.length;
      this.#out.sum = crc32(data, this.#out.sum);
      if (this.#out.bytes > (this.length ?? Infinity)) throw new StageFailure("output_length_mismatch");
      this.#forget();
      if (this.#out.bytes !== this.length) return data;
      // The receiver must not have a complete message while the stage can still deny it.
      this.#lastByte = data.subarray(-1);
      if (data.length > 1) return data.subarray(0, -1);
    }
    return null;
  }

  #finish(output: Extract<Output, { action: "finish" }>): Buffer | null {
    if (this.#pump !== "ended") throw new StageFailure("unexpected_response_result");
    if (this.#out.bytes < (this.length ?? 0)) throw new StageFailure("output_length_mismatch");
    const trailers = this.#input.trailers();
    this.#trailers = this.#rules.apply(trailers, checked(output).trailers, "trailers");
    const bodyChanged = this.#in.bytes !== this.#out.bytes || this.#in.sum !== this.#out.sum;
    this.#run.note("allow", bodyChanged || this.#headersChanged || this.#trailers !== trailers);
    this.#run.report(output);
    this.#run.end("normal");
    return this.#lastByte ?? null;
  }

  /** The clock runs only while output is awaited, so a slow receiver never counts against the stage. */
  async #next(): Promise<Exclude<Output, { action: "deny" }>> {
    if (this.#broken) throw this.#broken.error;
    const { limits, fromClient } = this.#run.scope;
    const idleMs = limits.middleware_idle_timeout_ms;
    let timer: NodeJS.Timeout | undefined;
    try {
      const output = await new Promise<Output | undefined>((resolve, reject) => {
        const check = (): void => {
          const leftMs = this.#pumpMovedAt + idleMs - performance.now();
          if (leftMs > 0) watch(leftMs);
          else if (this.#pump !== "sender") reject(new StageFailure("stream_idle_timeout"));
          else if (fromClient && !this.#started) reject(new Refused(uploadStalled(limits)));
          else if (!this.#run.over) watch(idleMs);
        };
        const watch = (milliseconds: number): void => void (timer = setTimeout(check, milliseconds).unref());
        watch(idleMs);
        this.#interrupt = reject;
        Promise.resolve(this.#run.call((stage) => stage.read?.())).then(resolve, reject);
      });
      if (!output) throw new StageFailure("unexpected_response_result");
      if (output.action === "deny") throw this.#run.deny(output);
      return output;
    } finally {
      clearTimeout(timer);
    }
  }

  #waitFor(pump: Pump): void {
    this.#pump = pump;
    this.#pumpMovedAt = performance.now();
  }

  #forget(): void {
    if (this.#kept) this.#run.release();
    this.#kept = undefined;
  }

  /** Under `fail_open`, and if nothing of it is lost, the input takes the place of the stage's output. */
  #giveUp(error: unknown, framingFits: boolean): Body {
    if (!this.#kept || !framingFits || this.#broken) throw error;
    this.#run.fail(error, true);
    const rest = this.#reading ? resumed(this.#reading, this.#input) : this.#input;
    return (this.#bypass = rest.after(this.#kept));
  }
}
