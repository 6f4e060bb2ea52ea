// Events as one line each, for a person at a terminal.
import { formatAuthority } from "../http/authority.ts";
import type { Trace } from "../http/trace.ts";
import { type AuditEvent, type Format, policyName } from "./event.ts";
import type { Outcome } from "./ocsf.ts";
import { clip, printable, spellOut } from "./text.ts";

const SEVERITY_TAGS = { Informational: "[INFO]", Low: "[LOW]", Medium: "[MED]", High: "[HIGH]" } as const;
const LONGEST_VALUE = 256;

/** Text that cannot close its brackets or quotes, nor pass for one of the escapes that `printable` adds. */
function phrase(text: string): string {
  return clip(text, LONGEST_VALUE).replace(/[\\[\]"]/g, "\\$&");
}

/** As `phrase`, and it cannot start another field either. */
function word(text: string): string {
  return phrase(text).replace(/\s/g, spellOut);
}

function pairs(values: Readonly<Record<string, unknown>>): string[] {
  return Object.entries(values).flatMap(([key, value]) => {
    if (typeof value === "string") return `${key}:${word(value)}`;
    return typeof value === "number" || typeof value === "boolean" ? `${key}:${value}` : [];
  });
}

function bracket(items: readonly string[]): string | undefined {
  return items.length > 0 ? `[${items.join(" ")}]` : undefined;
}

function heading({ type, state, outcome }: AuditEvent): string {
  if (type.family === "EVENT") return "EVENT";
  const disposition = type.family === "FINDING" ? outcome.disposition : undefined;
  return `${type.family}:${state?.label ?? disposition ?? type.activity}`.toUpperCase();
}

function verb({ code }: AuditEvent, outcome: Outcome): string {
  if (outcome.action) return outcome.action.toUpperCase();
  if (outcome.status === "Failure") return "FAILED";
  return code === "end" ? "ENDED" : "SKIPPED";
}

function destination({ type }: AuditEvent, trace: Trace): string | undefined {
  const { authority, scheme = "http", method = "", path = "" } = trace;
  if (type.family !== "HTTP") return authority && (authority.port > 0 ? formatAuthority(authority) : authority.host);
  // Brackets stay as they are in a URL: with no space before them they cannot pass for a field.
  const url = authority ? `${scheme}://${formatAuthority(authority, scheme)}${clip(path, LONGEST_VALUE)}` : "-";
  return `${word(method)} ${url.replace(/[\s\\]/g, spellOut)}`;
}

function trafficParts(event: AuditEvent, trace: Trace): (string | undefined)[] {
  const { refusal, engine } = event;
  const { caller } = trace;
  const facts = pairs({ operations: event.code === "decision" ? trace.operations : undefined, ...event.unmapped });
  for (const { action, provider } of event.credentials ?? []) facts.push(`${action}:${word(provider)}`);
  if (event.code === "end") {
    const { status, bytesOut, bytesIn, milliseconds } = trace;
    facts.push(...pairs({ status, sent: bytesOut, received: bytesIn, ms: Math.round(milliseconds) }));
  }
  const reason = refusal ? (refusal.reason ?? refusal.detail) : event.attributes?.status_detail;
  if (typeof reason === "string") facts.push(`reason:${phrase(reason)}`);
  return [
    verb(event, event.outcome),
    caller?.kind === "program" ? `${word(caller.executable)}(${caller.pid}) ->` : undefined,
    destination(event, trace),
    engine && bracket(pairs({ policy: policyName(trace, refusal), engine })),
    bracket(facts),
  ];
}

function parts(event: AuditEvent): (string | undefined)[] {
  const { trace, finding, unmapped = {} } = event;
  if (finding) return [`"${phrase(finding.title)}"`, bracket(pairs({ type: finding.uid, ...unmapped }))];
  if (trace) return trafficParts(event, trace);
  const { validation_error: problems, ...rest } = unmapped;
  const facts = pairs(rest);
  if (typeof problems === "string") facts.push(`reason:${phrase(problems)}`);
  return [event.message, bracket(facts)];
}

export const SHORTHAND: Format = {
  line(event) {
    const fields = [
      new Date().toISOString(),
      "OCSF",
      heading(event),
      SEVERITY_TAGS[event.outcome.severity],
      ...parts(event),
    ];
    return `${printable(fields.filter(Boolean).join(" "))}\n`;
  },
};
