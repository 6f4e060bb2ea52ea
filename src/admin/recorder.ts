import { randomUUID } from "node:crypto";
import type { Note, Trace, TraceObserver } from "../http/trace.ts";
import { RefusalGroups } from "./refusal-groups.ts";
import { type Entry, rowOf, type Verdict, verdictOf } from "./row.ts";
import { Timeline } from "./timeline.ts";

const MOST_ENTRIES = 500;
const MOST_NOTES = 32;

/**
 * The console's memory of recent traffic, of a fixed size. Viewers ask for what changed since they last asked, so
 * nothing is queued for them, and a slow one only misses rows.
 */
export class Recorder implements TraceObserver {
  /** Tells a viewer that its cursor belongs to an earlier process. */
  readonly #run = randomUUID();
  readonly #entries = new WeakMap<Trace, Entry>();
  readonly #recent: Entry[] = [];
  readonly #groups = new RefusalGroups();
  readonly #timeline = new Timeline();
  #next = 0;
  #version = 0;
  #open = 0;

  noted(trace: Trace, note: Note): void {
    const entry = this.#entry(trace);
    if (note.kind === "violation") {
      this.#groups.add(trace, note.refusal, "audited", ++this.#version);
      if (entry.open && !entry.violation) this.#recount(entry, "audited");
      entry.violation ??= note.refusal;
    } else if (entry.notes.length < MOST_NOTES) {
      entry.notes.push(note);
    } else {
      entry.omittedNotes++;
    }
    if (!trace.deciding && isShown(trace)) this.#changed(entry);
  }

  decided(trace: Trace): void {
    if (!isShown(trace)) return;
    const entry = this.#entry(trace);
    entry.open = !trace.refusal;
    if (entry.open) this.#open++;
    this.#timeline.add(trace.startedAt, verdictOf(entry), 1);
    this.#settle(entry);
  }

  ended(trace: Trace): void {
    const entry = this.#entries.get(trace);
    if (!entry?.open) return;
    entry.open = false;
    this.#open--;
    if (trace.refusal) this.#recount(entry, verdictOf(entry));
    this.#settle(entry);
  }

  /** What changed after `cursor`, which is from an earlier answer or empty. */
  since(cursor: string): object {
    // No observer is told when a response begins, so it is noticed here.
    for (const entry of this.#recent) {
      if (!entry.open || entry.answered || entry.trace.status === undefined) continue;
      entry.answered = true;
      this.#changed(entry);
    }
    const [run, count] = cursor.split(":");
    const version = run === this.#run ? Number(count) : 0;
    return {
      cursor: `${this.#run}:${this.#version}`,
      fresh: run !== this.#run,
      open: this.#open,
      rows: this.#recent.filter((entry) => entry.version > version).map(rowOf),
      groups: this.#groups.since(version),
      timeline: this.#timeline.view(Date.now()),
    };
  }

  #entry(trace: Trace): Entry {
    let entry = this.#entries.get(trace);
    if (!entry) {
      entry = {
        trace,
        notes: [],
        omittedNotes: 0,
        violation: undefined,
        open: false,
        answered: false,
        version: 0,
        listed: false,
      };
      this.#entries.set(trace, entry);
    }
    return entry;
  }

  /** Moves traffic that was let through to another verdict. */
  #recount({ trace, violation }: Entry, verdict: Verdict): void {
    this.#timeline.add(trace.startedAt, violation ? "audited" : "allowed", -1);
    this.#timeline.add(trace.startedAt, verdict, 1);
  }

  #settle(entry: Entry): void {
    this.#changed(entry);
    const { refusal } = entry.trace;
    // A client that hangs up needs nothing from the operator.
    if (refusal && refusal.cause !== "disconnect")
      this.#groups.add(entry.trace, refusal, verdictOf(entry), entry.version);
  }

  /** A long stream that newer traffic pushed out comes back when it changes, so that viewers learn of its end. */
  #changed(entry: Entry): void {
    entry.version = ++this.#version;
    if (entry.listed) return;
    const oldest = this.#recent[this.#next];
    if (oldest) oldest.listed = false;
    entry.listed = true;
    this.#recent[this.#next] = entry;
    this.#next = (this.#next + 1) % MOST_ENTRIES;
  }
}

/** An allowed connection or lookup only leads to traffic that has rows of its own. */
function isShown({ kind, refusal }: Trace): boolean {
  return refusal !== undefined || (kind !== "connect" && kind !== "lookup");
}
