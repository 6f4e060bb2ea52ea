// A trace as the console shows it. All text is cut to a fixed length and holds no control characters.
import { policyName } from "../audit/event.ts";
import { clip, printable } from "../audit/text.ts";
import { formatAuthority } from "../http/authority.ts";
import { isFailure, type Refusal } from "../http/refusal.ts";
import type { Note, Trace } from "../http/trace.ts";

const LONGEST_TEXT = 512;
const LONGEST_HINT = 8192;
const MOST_ANCESTORS = 8;

export type Verdict = "allowed" | "audited" | "denied" | "failed";

/** What the console remembers of a trace. */
export interface Entry {
  readonly trace: Trace;
  readonly notes: Note[];
  omittedNotes: number;
  violation: Refusal | undefined;
  open: boolean;
  /** Whether viewers have been told that an open request has its status. */
  answered: boolean;
  /** When it last changed, on the count that viewers use as their cursor. */
  version: number;
  /** Whether it is among the recent entries. */
  listed: boolean;
}

export function shown(text: string): string {
  return printable(clip(text, LONGEST_TEXT));
}

/** Half a rule would mean something else when pasted, so a hint is whole or absent. */
export function shownHint(hint: string): string {
  if (hint.length > LONGEST_HINT) return "# This hint is too long to show. `sallyport learn` can add the rule.";
  return hint.split("\n").map(printable).join("\n");
}

export function verdictOf({ trace, violation }: Entry): Verdict {
  if (trace.refusal) return isFailure(trace.refusal) ? "failed" : "denied";
  return violation ? "audited" : "allowed";
}

export function destinationOf({ authority, scheme }: Trace): string {
  if (!authority) return "";
  return authority.port > 0 ? formatAuthority(authority, scheme) : authority.host;
}

export function programOf({ caller }: Trace): string {
  return caller?.kind === "program" ? shown(caller.executable) : "";
}

export function rowOf(entry: Entry): object {
  const { trace } = entry;
  const { caller, rule } = trace;
  const refusal = trace.refusal ?? entry.violation;
  return {
    id: trace.id,
    time: trace.startedAt,
    kind: trace.kind,
    verdict: verdictOf(entry),
    open: entry.open,
    sandbox: shown(trace.client.sandboxId),
    client: formatAuthority({ host: trace.client.address, port: trace.client.port }),
    program: programOf(trace),
    pid: caller?.kind === "program" ? caller.pid : undefined,
    ancestors: caller?.kind === "program" ? caller.ancestors.slice(0, MOST_ANCESTORS).map(shown) : [],
    unidentified: caller?.kind === "unknown" ? shown(caller.reason) : undefined,
    method: shown(trace.method ?? ""),
    destination: destinationOf(trace),
    path: shown(trace.path ?? ""),
    operations: shown(trace.operations ?? ""),
    policy: shown(policyName(trace, refusal)),
    rule: rule && `${shown(rule.file)}:${rule.line}`,
    // What the agent got: a refusal that comes in the middle of a body cannot change the status.
    status: trace.refusal && trace.bytesIn === 0 ? trace.refusal.status : trace.status,
    bytesOut: trace.bytesOut,
    bytesIn: trace.bytesIn,
    milliseconds: trace.milliseconds,
    refusal: refusal && {
      cause: refusal.cause,
      detail: shown(refusal.reason ?? refusal.detail),
      hint: shownHint(refusal.hint),
    },
    notes: entry.notes,
    omittedNotes: entry.omittedNotes,
  };
}
