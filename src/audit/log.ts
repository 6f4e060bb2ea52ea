import { isatty } from "node:tty";
import type { Limits } from "../http/limits.ts";
import type { Notify } from "../http/notice.ts";
import type { Refusal } from "../http/refusal.ts";
import type { Note, Trace, TraceObserver } from "../http/trace.ts";
import type { AuditEvent, CredentialNote, Format } from "./event.ts";
import { JsonFormat } from "./json.ts";
import { alertFinding, noteEvents } from "./note-events.ts";
import { lostEvent, noticeEvent } from "./notice-events.ts";
import { RefusalRate } from "./refusal-rate.ts";
import { SHORTHAND } from "./shorthand.ts";
import { Sink } from "./sink.ts";
import { decisionEvent, endEvent, isAlarming } from "./trace-events.ts";

const WINDOW_MS = 1000;
/** Past this many, a trace's notes are written at once instead of after its decision. */
const MOST_HELD_NOTES = 64;

export interface AuditOptions {
  /** Undefined for standard output, which gets shorthand if it is a terminal. */
  readonly file: string | undefined;
  readonly sandboxId: string;
  readonly version: string;
  readonly limits: Limits;
  /** For diagnostics about the log itself. */
  warn(message: string): void;
}

/** Turns traces and notices into audit events. */
export class AuditLog implements TraceObserver {
  readonly #sink: Sink;
  readonly #format: Format;
  readonly #rate: RefusalRate;
  readonly #mostBacklog: number;
  /** Notes wait for the decision: some become part of it, and a refusal that is only counted takes its notes along. */
  readonly #held = new Map<Trace, Note[]>();
  #window: NodeJS.Timeout | undefined;
  #lost = 0;

  private constructor(sink: Sink, { file, sandboxId, version, limits }: AuditOptions) {
    this.#sink = sink;
    this.#format = file === undefined && isatty(1) ? SHORTHAND : new JsonFormat(sandboxId, version);
    this.#rate = new RefusalRate(limits.audit_refusals_per_second);
    this.#mostBacklog = 2 * limits.audit_queue_bytes;
  }

  /** Rejects with the system's error if the file cannot be opened. */
  static async open(options: AuditOptions): Promise<AuditLog> {
    const { file, limits } = options;
    const sink = await Sink.open({ file, queueBytes: limits.audit_queue_bytes, warn: (text) => options.warn(text) });
    return new AuditLog(sink, options);
  }

  /** False while events cannot be written, or too many are waiting. New traffic must then be refused. */
  get accepting(): boolean {
    return this.#sink.accepting;
  }

  readonly notify: Notify = (notice) => {
    if (notice.kind === "listening") this.#format.listening?.(notice.address, notice.port);
    if (notice.kind === "stopped") this.#summarise();
    this.#write(noticeEvent(notice));
  };

  noted(trace: Trace, note: Note): void {
    if (trace.deciding) {
      const held = this.#held.get(trace);
      if (!held) return void this.#held.set(trace, [note]);
      if (held.length < MOST_HELD_NOTES) return void held.push(note);
    }
    this.#writeNote(trace, note);
  }

  decided(trace: Trace): void {
    const { refusal } = trace;
    const held = this.#held.get(trace);
    if (held) this.#held.delete(trace);
    if (refusal) {
      this.#openWindow();
      if (!this.#rate.admit(trace, refusal, this.accepting)) return;
    }

    let credentials: CredentialNote[] | undefined;
    let violation: Refusal | undefined;
    let others: Note[] | undefined;
    for (const note of held ?? []) {
      if (note.kind === "credential") (credentials ??= []).push(note);
      else if (note.kind === "violation" && !refusal && !violation) violation = note.refusal;
      else (others ??= []).push(note);
    }
    // The credentials of a refused request went nowhere.
    this.#write(decisionEvent(trace, refusal ? undefined : credentials, violation));
    if (others) for (const note of others) this.#writeNote(trace, note);
    this.#alert(trace);
  }

  ended(trace: Trace): void {
    // These are over as soon as they are decided.
    if ((trace.kind === "connect" || trace.kind === "lookup") && !trace.refusal) return;
    this.#write(endEvent(trace));
    this.#alert(trace);
  }

  /** Opens the file again by name. A rename is also noticed without this. */
  reopen(): void {
    this.#sink.reopen();
  }

  async close(): Promise<void> {
    clearTimeout(this.#window);
    this.#summarise();
    await this.#sink.close();
  }

  #write(event: AuditEvent): void {
    this.#sink.write(this.#format.line(event));
  }

  #writeNote(trace: Trace, note: Note): void {
    // Refusing new traffic bounds decisions and endings, but an open stream can make notes for ever.
    if (this.#sink.backlog > this.#mostBacklog) {
      this.#lost++;
      this.#openWindow();
      return;
    }
    for (const event of noteEvents(trace, note)) this.#write(event);
  }

  #alert(trace: Trace): void {
    if (trace.refusal && isAlarming(trace.refusal)) this.#write(alertFinding(trace, trace.refusal));
  }

  /** Counts are written when the window ends. While the log has no room, it stays open. */
  #openWindow(): void {
    this.#window ??= setTimeout(() => {
      this.#window = undefined;
      if (this.accepting) this.#summarise();
      else this.#openWindow();
    }, WINDOW_MS).unref();
  }

  #summarise(): void {
    for (const event of this.#rate.summarise()) this.#write(event);
    if (this.#lost > 0) this.#write(lostEvent(this.#lost));
    this.#lost = 0;
  }
}
