import type { Client } from "../http/caller.ts";
import type { Refusal } from "../http/refusal.ts";
import type { Note, Trace } from "../http/trace.ts";
import type { EventType, Outcome } from "./ocsf.ts";

export type CredentialNote = Extract<Note, { kind: "credential" }>;

/** What an event is about, written as `metadata.event_code`. */
export type EventCode =
  | "decision"
  | "end"
  | "violation"
  | "stage"
  | "coverage"
  | "credential"
  | "finding"
  | "summary"
  | "lost"
  | "lifecycle"
  | "config"
  | "warning";

/** One audit event, before it is written as JSON or as shorthand. */
export interface AuditEvent {
  readonly code: EventCode;
  readonly type: EventType;
  readonly outcome: Outcome;
  readonly message: string;
  /** Gives the request id, both endpoints, the program and the request line. */
  readonly trace?: Trace | undefined;
  /** For an event about a client but about no one request. */
  readonly client?: Client | undefined;
  /** The part of the proxy that decided. With it, the event names the policy entry. */
  readonly engine?: string | undefined;
  readonly refusal?: Refusal | undefined;
  readonly credentials?: readonly CredentialNote[] | undefined;
  readonly finding?: { readonly uid: string; readonly title: string } | undefined;
  readonly state?: { readonly id: 1 | 2 | 99; readonly label: string } | undefined;
  /** Further OCSF attributes. */
  readonly attributes?: Readonly<Record<string, unknown>> | undefined;
  readonly unmapped?: Readonly<Record<string, unknown>> | undefined;
}

/** Turns an event into one line, with its line feed. */
export interface Format {
  line(event: AuditEvent): string;
  /** Tells the format where the proxy listens. */
  listening?(ip: string, port: number): void;
}

/** The key of the policy entry that an event concerns, or `-`. */
export function policyName(trace: Trace, refusal: Refusal | undefined): string {
  return refusal?.policy ?? trace.rule?.entry ?? trace.policy ?? "-";
}
