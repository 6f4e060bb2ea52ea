import type { RequestHead } from "../http/message.ts";
import { type Attempt, type Refusal, refuse } from "../http/refusal.ts";
import type { RulePlace } from "../http/trace.ts";
import { ties } from "./conflicts.ts";
import type { CompiledEndpoint } from "./endpoint.ts";
import { type Grant, grant, grantCopy } from "./grant.ts";
import { comment, grantHint, settingHint } from "./hints.ts";
import type { Allowed, Verdict, Visit } from "./policy.ts";
import type { Pool } from "./pool.ts";
import type { Query } from "./protocols/query.ts";
import type { EndpointSpec } from "./schema.ts";

/** What applies to every request of one connection. */
export interface Scope {
  readonly visit: Visit;
  /** The key that refusals report. */
  readonly entry: string;
  readonly pool: Pool;
}

/** One request before the rules. */
export interface Hearing {
  readonly scope: Scope;
  readonly request: RequestHead;
  /** It supplies the protocol, the enforcement and the limits. */
  readonly endpoint: CompiledEndpoint;
  /** Parsed only if some rule looks at it. */
  readonly query: Query | undefined;
}

type Subject = Pick<Hearing, "scope" | "request"> & Partial<Hearing>;
type Objection = Pick<Refusal, "detail" | "hint"> & Partial<Refusal>;

/** A refusal and its audit event must stay small, whatever the agent sent. */
const MAX_ATTEMPTS = 64;
const MAX_ATTEMPT_LENGTH = 2048;
const MAX_QUOTED = 200;

export const ENCODED_SLASH: EndpointSpec = { allow_encoded_slash: true };

export function shorten(text: string): string {
  return text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED).toWellFormed()}...` : text;
}

/** A request that no endpoint has claimed, as what would have to be allowed. */
export function attemptsOf({ method, target, upgrade }: RequestHead): Attempt[] {
  const protocol = upgrade === "websocket" ? "websocket" : "rest";
  return [target.canonical, ...target.readings].map((path) => ({ protocol, method, path }));
}

/** By default a 403 `policy_denied` for not keeping to the endpoint's protocol. */
export function refuseRequest({ scope, request, endpoint }: Subject, objection: Objection): Refusal {
  const { caller, authority } = scope.visit;
  const { method } = request;
  const path = request.target.canonical;
  const binary = caller?.kind === "program" ? caller.executable : undefined;
  const fields = {
    layer: "l7",
    protocol: endpoint?.protocol,
    rule: `${method} ${path}`,
    method,
    path,
    ...authority,
    binary,
  };
  return refuse({ cause: "protocol", status: 403, error: "policy_denied", policy: scope.entry, fields, ...objection });
}

export function notAllowed(subject: Subject, what: string, missing: readonly Attempt[]): Refusal {
  const { visit } = subject.scope;
  const distinct = new Map(missing.map((attempt) => [JSON.stringify(attempt), attempt]));
  const attempts = [...distinct]
    .filter(([text, { path }]) => text.length <= path.length + MAX_ATTEMPT_LENGTH)
    .slice(0, MAX_ATTEMPTS)
    .map(([, attempt]) => attempt);
  const hint = allowingHint(subject, grant(visit, attempts));
  return refuseRequest(subject, {
    cause: "rule",
    detail: `${what} not permitted by policy`,
    hint,
    attempts: attempts.length > 0 ? attempts : undefined,
  });
}

/** A rule that names a path with `%2F` is the first to look at it, so the option must come with the rule. */
function allowingHint({ scope, request, endpoint }: Subject, grants: readonly Grant[]): string {
  const { policy } = scope.visit;
  const [only] = grants;
  const lacksOption = request.target.encodedSlash && endpoint?.inspects === "rest" && !endpoint.allowEncodedSlash;
  if (!lacksOption || only?.kind !== "entry") return grantHint(policy, grants);

  const endpoints = only.entry.endpoints.map((spec) => ({ ...spec, ...ENCODED_SLASH }));
  const entry = grantHint(policy, [{ ...only, entry: { ...only.entry, endpoints } }]);
  // A provider's endpoint gives way to the new one, and need not agree with it.
  return endpoint.site.inProfile ? entry : changeSetting({ scope, endpoint }, () => ENCODED_SLASH) + entry;
}

export function denied(hearing: Hearing, what: string, rule: RulePlace): Refusal {
  const where = `line ${rule.line} (entry ${JSON.stringify(rule.entry)})`;
  const hint = comment(`A deny rule beats every allow rule. Remove or narrow the one at ${where}.`);
  return refuseRequest(hearing, { cause: "deny_rule", detail: `${what} blocked by deny rule`, hint, rule });
}

/** The hint to change a setting of the selected endpoint, and of those that must agree with it. */
export function changeSetting(
  { scope, endpoint }: Pick<Hearing, "scope" | "endpoint">,
  settings: (endpoint: CompiledEndpoint) => EndpointSpec,
): string {
  const { policy, authority } = scope.visit;
  if (endpoint.site.inProfile) return grantHint(policy, grantCopy(scope.visit, endpoint, settings(endpoint)));
  const bound = policy.endpointsAt(authority).filter((other) => other === endpoint || ties(other, endpoint));
  return settingHint(bound, settings);
}

/** Turns the rules' answer into a verdict. Only this answer is softened by `enforcement: audit`. */
export function conclude({ endpoint }: Hearing, answer: RulePlace | Refusal | undefined, operations?: string): Verdict {
  if (answer === undefined || !("kind" in answer)) return { kind: "allow", endpoint, rule: answer, operations };
  return endpoint.enforced ? answer : { kind: "allow", endpoint, rule: answer.rule, violation: answer, operations };
}

/** A verdict that waits for the body. */
export function awaitBody(hearing: Hearing, judge: (bytes: Buffer) => Verdict): Allowed {
  const { endpoint } = hearing;
  const limit = endpoint.bodyLimit;
  const body = {
    limit,
    tooLarge: () => tooLarge(hearing),
    judge: (bytes: Buffer) => (bytes.length > limit ? tooLarge(hearing) : judge(bytes)),
  };
  return { kind: "allow", endpoint, rule: undefined, body };
}

function tooLarge(hearing: Hearing): Refusal {
  const { inspects, bodyLimit } = hearing.endpoint;
  const max_body_bytes = Math.min(bodyLimit * 16, 0xff_ff_ff_ff);
  const section = inspects === "mcp" ? "mcp." : "json_rpc.";
  const setting = `${inspects === "graphql" ? "graphql_" : section}max_body_bytes`;
  const hint = changeSetting(hearing, ({ spec }) => {
    if (inspects === "graphql") return { graphql_max_body_bytes: max_body_bytes };
    return inspects === "mcp" ? { mcp: { ...spec.mcp, max_body_bytes } } : { json_rpc: { max_body_bytes } };
  });
  const detail = `the body is larger than the ${bodyLimit} bytes that ${setting} lets the policy inspect`;
  return refuseRequest(hearing, { cause: "limit", status: 413, error: "payload_too_large", detail, hint });
}
