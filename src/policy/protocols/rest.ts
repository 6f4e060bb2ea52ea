import type { HeaderList } from "../../http/headers.ts";
import type { Attempt, Refusal } from "../../http/refusal.ts";
import type { RulePlace } from "../../http/trace.ts";
import { guards } from "../endpoint.ts";
import { denied, type Hearing, notAllowed, refuseRequest, shorten } from "../hearing.ts";
import { comment } from "../hints.ts";
import type { HttpRule } from "../rules.ts";
import { selectsEverything } from "../selector.ts";

/** Many servers act on the method that one of these names, instead of the request's own. */
const OVERRIDES = ["x-http-method-override", "x-http-method", "x-method-override"];
const MAX_METHODS = 2;

/** The rule that allows the request as `method`, or why none does. Every way to read the request must pass. */
export function askHttpRules(hearing: Hearing, method: string): RulePlace | Refusal {
  const { target, headers } = hearing.request;
  const methods = methodsOf(method, headers);
  const denial = findDenial(hearing, methods);
  if (denial) return denial;

  const rule = findAllowRule(hearing, method.toUpperCase(), target.canonical);
  if (rule && methods.length === 1 && target.readings.length === 0) return rule.place;

  const protocol = hearing.endpoint.inspects === "websocket" ? "websocket" : "rest";
  const missing = [target.canonical, ...target.readings]
    .flatMap((path) => methods.map((each) => ({ protocol, method: each, path }) as const))
    .filter((attempt) => !findAllowRule(hearing, attempt.method, attempt.path));
  return rule && missing.length === 0 ? rule.place : refuseMissing(hearing, missing);
}

/** Deny rules about methods and paths apply whatever the selected endpoint's protocol. */
export function askHttpDenyRules(hearing: Hearing, method: string): Refusal | undefined {
  return findDenial(hearing, methodsOf(method, hearing.request.headers));
}

/** Whether rules that take every path are enough to allow a plain request. */
export function isAllowedOnEveryPath(hearing: Hearing): boolean {
  const { method, headers, target } = hearing.request;
  const takesEveryPath = (rule: HttpRule): boolean => selectsEverything(rule.pattern) && queryFits(rule, hearing);
  return (
    hearing.endpoint.inspects === "rest" &&
    methodsOf(method, headers).every((each) => findAllowRule(hearing, each, target.canonical, takesEveryPath))
  );
}

function methodsOf(method: string, headers: HeaderList): string[] {
  const methods = [method.toUpperCase()];
  for (const name of OVERRIDES) {
    if (!headers.has(name)) continue;
    for (const item of headers.items(name)) if (item !== "") methods.push(shorten(item.toUpperCase()));
  }
  return methods.length === 1 ? methods : [...new Set(methods)];
}

function matches(rule: HttpRule, method: string, path: string): boolean {
  return (
    (rule.method === method || rule.method === "*" || (rule.method === "GET" && method === "HEAD")) && rule.path(path)
  );
}

function queryFits(rule: HttpRule, { query }: Hearing): boolean {
  return rule.query.length === 0 || rule.query.every(([key, glob]) => query?.get(key)?.every(glob));
}

function findAllowRule(hearing: Hearing, method: string, path: string, fits = queryFits): HttpRule | undefined {
  const { inspects } = hearing.endpoint;
  for (const { endpoint, rule } of hearing.scope.pool.allow.near(path)) {
    if (endpoint.inspects !== inspects || !endpoint.covers(path)) continue;
    if (matches(rule, method, path) && fits(rule, hearing)) return rule;
  }
  return undefined;
}

function findDenial(hearing: Hearing, methods: readonly string[]): Refusal | undefined {
  const { scope, query } = hearing;
  if (methods.length > MAX_METHODS) {
    return refuseRequest(hearing, {
      detail: "the request overrides its method more than once",
      hint: comment("Name one method."),
    });
  }
  if (!scope.pool.deniesRequests) return undefined;
  const { canonical, readings, splitReadings } = hearing.request.target;
  for (const path of [canonical, ...readings, ...splitReadings]) {
    for (const { endpoint, rule } of scope.pool.deny.near(path)) {
      if (!guards(endpoint, path)) continue;
      for (const method of methods) {
        if (!matches(rule, method, path) || !rule.query.every(([key, glob]) => query?.get(key)?.some(glob))) continue;
        return denied(hearing, `${method} ${canonical}`, rule.place);
      }
    }
  }
  return undefined;
}

function refuseMissing(hearing: Hearing, missing: readonly (Attempt & { method: string; path: string })[]): Refusal {
  const { method = "", path = "" } = missing[0] ?? {};
  const refusal = notAllowed(hearing, `${method} ${path}`, missing);
  const nearMiss = findAllowRule(hearing, method, path, () => true);
  if (!nearMiss) return refusal;
  // Only the query stood in the way. Lifting that limit is a person's decision, so nothing is offered to `learn`.
  const why = comment(
    `The rule at line ${nearMiss.place.line} allows this only with another query. To allow any query:`,
  );
  return { ...refusal, hint: why + refusal.hint, attempts: undefined };
}
