import { clip, printable } from "../audit/text.ts";
import { formatAuthority } from "../http/authority.ts";
import { type Cause, isFailure, type Refusal } from "../http/refusal.ts";
import type { Note, Trace, TraceObserver } from "../http/trace.ts";

const MOST_KINDS = 1000;
const MOST_SHOWN = 8;
const WIDEST = 200;

/** More allow rules are the cure for these. */
const LEARNABLE: ReadonlySet<Cause> = new Set(["host", "port", "binary", "rule"]);

interface Tally {
  readonly line: string;
  readonly advice: string | undefined;
  count: number;
}

/** What a run refused, for the few lines that are printed when it ends. */
export class Summary implements TraceObserver {
  readonly #tallies = new Map<string, Tally>();
  #total = 0;
  #learnable = false;

  decided(trace: Trace): void {
    if (trace.refusal) this.#add(trace, trace.refusal, isFailure(trace.refusal) ? "failed" : "refused");
  }

  noted(trace: Trace, note: Note): void {
    if (note.kind === "violation") this.#add(trace, note.refusal, "audited");
  }

  ended(trace: Trace): void {
    this.decided(trace);
  }

  /** Nothing if all went through. `learnCommand` is offered only where it would help. */
  lines(auditFile: string, learnCommand: string): string[] {
    if (this.#total === 0) return [];
    const shown = [...this.#tallies.values()].sort((a, b) => b.count - a.count).slice(0, MOST_SHOWN);
    const rest = shown.reduce((left, { count }) => left - count, this.#total);
    return [
      `sallyport: ${this.#total} ${this.#total === 1 ? "attempt was" : "attempts were"} refused or failed`,
      ...shown.flatMap(({ line, advice, count }) => [
        `  ${count > 1 ? `${line} (${count} times)` : line}`,
        ...(advice ? [`    ${advice}`] : []),
      ]),
      ...(rest > 0 ? [`  and ${rest} more`] : []),
      this.#learnable
        ? `To review and allow what the policy lacks: ${learnCommand}`
        : `The audit log has the details: ${auditFile}`,
    ].map(printable);
  }

  #add(trace: Trace, refusal: Refusal, verb: string): void {
    // A command that hangs up, or exits with a stream open, was refused nothing.
    if (refusal.cause === "disconnect" || (refusal.cause === "unavailable" && trace.status !== undefined)) return;
    this.#total++;
    const isLearnable = LEARNABLE.has(refusal.cause);
    this.#learnable ||= isLearnable;

    const line = `${verb} ${clip(subjectOf(trace), WIDEST)}: ${clip(refusal.detail, WIDEST)}`;
    const tally = this.#tallies.get(line);
    if (tally) tally.count++;
    else if (this.#tallies.size < MOST_KINDS) {
      const advice = isLearnable ? undefined : clip(refusal.hint.replace(/^# /gm, "").replace(/\s+/g, " "), 2 * WIDEST);
      this.#tallies.set(line, { line, advice, count: 1 });
    }
  }
}

function subjectOf({ kind, authority, method, path, caller }: Trace): string {
  const place = authority ? formatAuthority(authority) : "a request";
  const what = kind === "lookup" ? `lookup of ${authority?.host}` : path ? `${method} ${place}${path}` : place;
  return caller?.kind === "program" ? `${what} by ${caller.executable}` : what;
}
