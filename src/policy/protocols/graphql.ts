import type { Refusal } from "../../http/refusal.ts";
import type { RulePlace } from "../../http/trace.ts";
import { type CompiledEndpoint, nameOf } from "../endpoint.ts";
import { awaitBody, conclude, denied, type Hearing, notAllowed, refuseRequest, shorten } from "../hearing.ts";
import { comment } from "../hints.ts";
import type { Verdict } from "../policy.ts";
import { type Envelope, envelopesOf } from "./graphql-request.ts";
import { checkEnvelope, orRefuse } from "./json.ts";
import { findOperationRule, type Operation } from "./operations.ts";
import { askHttpDenyRules } from "./rest.ts";

export function judgeGraphql(hearing: Hearing): Verdict {
  const { request } = hearing;
  const objection = checkEnvelope(hearing, "invalid_graphql_request");
  if (objection) return objection;
  const denial = askHttpDenyRules(hearing, request.method);
  if (denial && hearing.endpoint.enforced) return denial;
  return awaitBody(hearing, (bytes) =>
    orRefuse(hearing, "GraphQL request", () => judgeOperations(hearing, envelopesOf(request, bytes), denial)),
  );
}

/** One operation that is not allowed refuses the whole batch. Throws `Unreadable`. */
export function judgeOperations(hearing: Hearing, envelopes: readonly Envelope[], denial?: Refusal): Verdict {
  const operations = envelopes.map((envelope) => resolve(hearing, envelope));
  const known = operations.filter((operation) => operation !== undefined);
  const answer =
    denial ?? (known.length < operations.length ? unregistered(hearing) : askOperationRules(hearing, known));
  return conclude(hearing, answer, summarise(known));
}

function resolve({ scope, endpoint, request }: Hearing, envelope: Envelope): Operation | undefined {
  if ("document" in envelope) return scope.visit.policy.readDocument?.(envelope.document, envelope.operationName);
  // Endpoints that tie for a path may each hold a part of the registry.
  for (const { spec, inspects, covers } of scope.pool.guarding(request.target.canonical)) {
    const registry = spec.graphql_persisted_queries ?? {};
    const trusted = inspects === endpoint.inspects && spec.persisted_queries === "allow_registered";
    const stored = trusted && Object.hasOwn(registry, envelope.id) ? registry[envelope.id] : undefined;
    if (stored && covers(request.target.canonical)) {
      return { type: stored.operation_type, name: stored.operation_name ?? "", fields: stored.fields ?? [] };
    }
  }
  return undefined;
}

export function askOperationRules(hearing: Hearing, operations: readonly Operation[]): RulePlace | Refusal | undefined {
  const path = hearing.request.target.canonical;
  const endpoints = hearing.scope.pool.guarding(path);
  for (const operation of operations) {
    for (const endpoint of endpoints) {
      const rule = findOperationRule(endpoint, "deny", operation);
      if (rule) return denied(hearing, `GraphQL ${summarise([operation])}`, rule.place);
    }
  }

  const alike = endpoints.filter((endpoint) => endpoint.inspects === hearing.endpoint.inspects);
  const rules = operations.map((operation) => findAllowRule(alike, path, operation));
  const missing = operations.filter((_, index) => !rules[index]);
  if (missing.length === 0) return rules[0];
  const attempts = missing.map((operation) => ({ protocol: "graphql" as const, path, ...operation }));
  return notAllowed(hearing, `GraphQL ${summarise(missing)}`, attempts);
}

/** Over HTTP each endpoint has a veto. Over a WebSocket, rules add up as they do elsewhere. */
function findAllowRule(
  endpoints: readonly CompiledEndpoint[],
  path: string,
  operation: Operation,
): RulePlace | undefined {
  let found: RulePlace | undefined;
  for (const endpoint of endpoints) {
    const rule = findOperationRule(endpoint, "allow", operation);
    if (!rule && endpoint.inspects === "graphql") return undefined;
    if (endpoint.covers(path)) found ??= rule?.place;
  }
  return found;
}

function unregistered(hearing: Hearing): Refusal {
  const hint =
    comment(`Send the whole document, or set "persisted_queries: allow_registered" on ${nameOf(hearing.endpoint)}`) +
    comment('and list the hash or id under "graphql_persisted_queries", with its operation_type and fields.');
  return refuseRequest(hearing, { cause: "rule", detail: "GraphQL persisted query is not registered", hint });
}

function summarise(operations: readonly Operation[]): string {
  const words = operations.map(({ type, name, fields }) => `${type}${name && ` ${name}`} { ${fields.join(" ")} }`);
  return shorten(words.join(", "));
}
