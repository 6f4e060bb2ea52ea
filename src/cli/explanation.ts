import { asciiJson, printable } from "../audit/text.ts";
import { formatAuthority } from "../http/authority.ts";
import type { Refusal } from "../http/refusal.ts";
import type { Explanation, Question } from "../proxy/explain.ts";

const LABEL_WIDTH = "credentials  ".length;

export function asJson({ method, caller }: Question, explanation: Explanation): string {
  const { refusal, violation, authority, path, entry, endpoint, rule, operations, credentials, notes } = explanation;
  return asciiJson({
    allowed: refusal === undefined,
    method,
    ...authority,
    path,
    binary: caller.kind === "program" ? caller.executable : undefined,
    policy: entry,
    endpoint: endpoint && { entry: endpoint.entry, protocol: endpoint.protocol, ...lineOf(endpoint.place) },
    rule,
    operations,
    refusal: refusal && facts(refusal),
    violation: violation && facts(violation),
    middleware: explanation.middleware.map(({ key, middleware, order, failOpen, place }) => {
      return { key, middleware, order, on_error: onError(failOpen), ...lineOf(place) };
    }),
    credentials,
    notes,
  });
}

export function asText({ method, caller }: Question, explanation: Explanation): string {
  const { refusal, violation, authority, path = "", endpoint, rule, operations, middleware, credentials } = explanation;
  const objection = refusal ?? violation;
  const field = (label: string, ...values: (string | false | undefined)[]): string[] =>
    values
      .filter((value) => typeof value === "string")
      .map((value, index) => {
        return `  ${(index === 0 ? label : "").padEnd(LABEL_WIDTH)}${value}`;
      });
  const listed = (items: readonly string[]): readonly string[] => (items.length > 0 || refusal ? items : ["none"]);

  return [
    `${refusal ? "DENIED" : "ALLOWED"} ${method} ${authority ? formatAuthority(authority) : ""}${path}`.trimEnd(),
    ...field("program", caller.kind === "program" && [caller.executable, ...caller.ancestors].join(" < ")),
    ...field("reason", refusal && `${refusal.detail} (${refusal.status} ${refusal.error})`),
    ...field("audited", !refusal && violation && `${violation.detail}, but the endpoint has enforcement: audit`),
    ...field("endpoint", endpoint && `${where(endpoint.place)} (${endpoint.protocol ?? "no request rules"})`),
    ...field("rule", rule && `${where(rule)} (entry ${rule.entry})`),
    ...field("operations", operations),
    ...field(
      "middleware",
      ...listed(middleware.map((it) => `${it.key}: ${it.middleware}, ${onError(it.failOpen)}, ${where(it.place)}`)),
    ),
    ...field(
      "credentials",
      ...listed(credentials.map((it) => `${it.key} from provider ${it.provider}, in ${it.place}`)),
    ),
    ...field("note", ...explanation.notes),
    ...(objection ? ["", ...objection.hint.trimEnd().split("\n")] : []),
  ]
    .map(printable)
    .join("\n");
}

function facts({ cause, status, error, detail, hint }: Refusal): object {
  return { cause, status, error, detail, hint };
}

function onError(failOpen: boolean): string {
  return failOpen ? "fail_open" : "fail_closed";
}

function lineOf({ file, line }: { file: string; line: number }): object {
  return { file, line };
}

function where({ file, line }: { file: string; line: number }): string {
  return `${file}:${line}`;
}
