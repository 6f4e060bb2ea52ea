// Events for what happens on a request's way: stages, their findings, gaps in coverage, and credentials.
import type { Refusal } from "../http/refusal.ts";
import type { Note, Trace } from "../http/trace.ts";
import type { AuditEvent, CredentialNote } from "./event.ts";
import { OUTCOME, type Outcome, TYPE } from "./ocsf.ts";
import { typeOf, violationEvent } from "./trace-events.ts";

type NoteOf<Kind> = Extract<Note, { kind: Kind }>;

const STAGE_OUTCOMES: Record<NoteOf<"stage">["outcome"], Outcome> = {
  allow: OUTCOME.allowed,
  skip: OUTCOME.success,
  deny: OUTCOME.denied,
  fail_open: OUTCOME.broken,
  fail_closed: OUTCOME.deniedHigh,
};

const CONFIDENCE = {
  low: { confidence_id: 1, confidence: "Low" },
  medium: { confidence_id: 2, confidence: "Medium" },
  high: { confidence_id: 3, confidence: "High" },
} as const;

export function noteEvents(trace: Trace, note: Note): AuditEvent[] {
  switch (note.kind) {
    case "stage":
      return note.outcome === "fail_open" || note.outcome === "fail_closed"
        ? [stageEvent(trace, note), failureFinding(trace, note)]
        : [stageEvent(trace, note)];
    case "finding":
      return [reportedFinding(trace, note)];
    case "coverage":
      return [coverageEvent(trace, note)];
    case "credential":
      return [credentialEvent(trace, note)];
    case "violation":
      return [violationEvent(trace, note.refusal)];
  }
}

function stageEvent(trace: Trace, note: NoteOf<"stage">): AuditEvent {
  const failed = note.outcome === "fail_open" || note.outcome === "fail_closed";
  let detail: string | undefined;
  if (failed) detail = `middleware_failed: ${note.code ?? "unknown"}`;
  if (note.outcome === "deny") detail = `middleware_denied:${note.entry}${note.code ? `:${note.code}` : ""}`;
  return {
    code: "stage",
    type: typeOf(trace, TYPE.traffic),
    outcome: note.outcome === "allow" && note.transformed ? OUTCOME.modified : STAGE_OUTCOMES[note.outcome],
    message: `Middleware ${note.entry}: ${note.outcome}`,
    trace,
    engine: "middleware",
    attributes: detail === undefined ? undefined : { status_detail: detail },
    unmapped: {
      middleware_config: note.entry,
      middleware_implementation: note.middleware,
      operation: note.operation,
      outcome: note.outcome,
      transformed: note.transformed,
      failed,
      units: note.units,
      input_bytes: note.inputBytes,
      microseconds: Math.round(note.milliseconds * 1000),
    },
  };
}

function coverageEvent(trace: Trace, note: NoteOf<"coverage">): AuditEvent {
  return {
    code: "coverage",
    type: typeOf(trace, TYPE.traffic),
    outcome: OUTCOME.success,
    message: `Middleware ${note.entry} did not see this traffic`,
    trace,
    engine: "middleware",
    unmapped: {
      middleware_config: note.entry,
      middleware_implementation: note.middleware,
      operation: note.operation,
      coverage_state: note.state,
      units: note.units,
      input_bytes: note.inputBytes,
    },
  };
}

function credentialEvent(trace: Trace, note: CredentialNote): AuditEvent {
  const echoed = note.action === "scrubbed";
  return {
    code: "credential",
    type: typeOf(trace, TYPE.traffic),
    outcome: echoed ? OUTCOME.scrubbed : OUTCOME.modified,
    message: echoed ? "The origin sent a secret back, and it was masked" : "Credential used",
    trace,
    credentials: [note],
  };
}

function finding(
  trace: Trace,
  outcome: Outcome,
  info: { uid: string; title: string },
  data: Record<string, unknown>,
  attributes?: object,
): AuditEvent {
  return {
    code: "finding",
    type: TYPE.finding,
    outcome,
    message: info.title,
    trace,
    finding: info,
    attributes: { evidences: [{ data: { host: trace.authority?.host, ...data } }], ...attributes },
    unmapped: data,
  };
}

function reportedFinding(trace: Trace, note: NoteOf<"finding">): AuditEvent {
  const data = { middleware: note.entry, implementation: note.middleware, count: note.count };
  const confidence = note.confidence && CONFIDENCE[note.confidence];
  return finding(trace, OUTCOME[note.severity], { uid: note.type, title: note.label }, data, confidence);
}

// Findings keep OpenShell's identifiers, so that detection rules written for it go on working.
function failureFinding(trace: Trace, note: NoteOf<"stage">): AuditEvent {
  const open = note.outcome === "fail_open";
  return finding(
    trace,
    open ? OUTCOME.medium : OUTCOME.high,
    { uid: "openshell.middleware.failure", title: `Middleware failed ${open ? "open" : "closed"}` },
    { middleware: note.entry, implementation: note.middleware, operation: note.operation, failure: note.code },
  );
}

/** The alert that follows an alarming refusal. */
export function alertFinding(trace: Trace, refusal: Refusal): AuditEvent {
  const info =
    refusal.cause === "authority"
      ? { uid: "openshell.http.request_authority_mismatch", title: "A request named another host than its tunnel" }
      : {
          uid: "openshell.provider_credential.endpoint_mismatch",
          title: "A credential was used at the wrong endpoint",
        };
  return finding(trace, OUTCOME.alert, info, { policy: trace.policy }, { is_alert: true });
}
