import type { RulePlace } from "../http/trace.ts";
import { anything, type Matcher, pathGlob, valueGlob } from "./glob.ts";
import type { EndpointSpec, MatcherSpec, ValueMatcherSpec } from "./schema.ts";
import type { Site } from "./site.ts";

export type Effect = "allow" | "deny";
/** The protocols whose requests are judged by rules. */
export type Protocol = "rest" | "websocket" | "graphql" | "json-rpc" | "mcp";

export const WEBSOCKET_TEXT = "WEBSOCKET_TEXT";
export const TOOLS_CALL = "tools/call";

export interface HttpRule {
  readonly place: RulePlace;
  /** In upper case, or `*`. */
  readonly method: string;
  /** Its `path` as it is written. */
  readonly pattern: string;
  readonly path: Matcher;
  readonly query: readonly (readonly [key: string, value: Matcher])[];
}

export interface OperationRule {
  readonly place: RulePlace;
  /** In lower case, or `*`. */
  readonly type: string;
  readonly name: Matcher;
  readonly field: Matcher | undefined;
}

export interface CallRule {
  readonly place: RulePlace;
  /** As it is written. */
  readonly name: string | undefined;
  readonly method: Matcher;
  readonly tool: Matcher | undefined;
}

/** One endpoint's allow rules, or its deny rules, by what they look at. */
export interface Rules {
  readonly http: HttpRule[];
  readonly operations: OperationRule[];
  readonly calls: CallRule[];
}

/** A rule as the policy has it. */
export interface WrittenRule {
  readonly effect: Effect;
  readonly matcher: MatcherSpec;
  readonly site: Site;
}

export function writtenRules(spec: EndpointSpec, site: Site): WrittenRule[] {
  return [
    ...(spec.rules ?? []).map(({ allow }, index): WrittenRule => {
      return { effect: "allow", matcher: allow, site: site.at("rules", index, "allow") };
    }),
    ...(spec.deny_rules ?? []).map((matcher, index): WrittenRule => {
      return { effect: "deny", matcher, site: site.at("deny_rules", index) };
    }),
  ];
}

/** A restriction that is written is enforced, so it makes an endpoint `rest` where no protocol is named. */
export function protocolOf(spec: EndpointSpec): Protocol | undefined {
  if (spec.protocol === "tcp" || spec.protocol === "sql") return undefined;
  return spec.protocol ?? (limitsAccess(spec) ? "rest" : undefined);
}

export function limitsAccess(spec: EndpointSpec): boolean {
  return Boolean(spec.rules?.length) || (spec.access !== undefined && spec.access !== "full");
}

export function isOperationRule(matcher: MatcherSpec): boolean {
  return Boolean(matcher.operation_type ?? matcher.operation_name ?? matcher.fields?.length);
}

/** Whether the messages of a `websocket` endpoint are read as GraphQL. */
export function carriesGraphql(spec: EndpointSpec): boolean {
  return (
    spec.protocol === "websocket" &&
    (spec.persisted_queries === "allow_registered" ||
      Object.keys(spec.graphql_persisted_queries ?? {}).length > 0 ||
      Boolean(spec.rules?.some((rule) => isOperationRule(rule.allow)) || spec.deny_rules?.some(isOperationRule)))
  );
}

export function toolSelector(matcher: MatcherSpec): ValueMatcherSpec | undefined {
  return matcher.params?.name ?? matcher.tool;
}

export function globsOf(matcher: ValueMatcherSpec | undefined): readonly string[] {
  if (matcher === undefined) return [];
  return typeof matcher === "string" ? [matcher] : matcher.any;
}

const READ_METHODS = ["GET", "HEAD", "OPTIONS"];
const PRESETS = {
  rest: { "read-only": READ_METHODS, "read-write": [...READ_METHODS, "POST", "PUT", "PATCH"], full: ["*"] },
  websocket: { "read-only": ["GET"], "read-write": ["GET", WEBSOCKET_TEXT], full: ["*"] },
  graphql: { "read-only": ["query"], "read-write": ["query", "mutation"], full: ["query", "mutation", "subscription"] },
};

/** The allow rules that the endpoint's `access` stands for. */
export function presetRules(spec: EndpointSpec): MatcherSpec[] {
  const { access } = spec;
  const protocol = protocolOf(spec);
  if (access === undefined || protocol === undefined || protocol === "json-rpc" || protocol === "mcp") return [];
  const operations = PRESETS.graphql[access].map((type) => ({ operation_type: type }));
  if (protocol === "graphql") return operations;
  if (carriesGraphql(spec)) return [{ method: "GET", path: "**" }, ...(access === "read-only" ? [] : operations)];
  return PRESETS[protocol][access].map((method) => ({ method, path: "**" }));
}

/** The endpoint must have passed its checks. */
export function compileRules(spec: EndpointSpec, site: Site, entry: string): Record<Effect, Rules> {
  const rules: Record<Effect, Rules> = {
    allow: { http: [], operations: [], calls: [] },
    deny: { http: [], operations: [], calls: [] },
  };
  const placeOf = (at: Site): RulePlace => ({ entry, file: at.document.file, line: at.place.line });
  const protocol = protocolOf(spec);
  const presets = presetRules(spec).map((matcher): WrittenRule => ({
    effect: "allow",
    matcher,
    site: site.at("access"),
  }));

  for (const { effect, matcher, site: at } of [...presets, ...writtenRules(spec, site)]) {
    const place = placeOf(at);
    if (protocol === "json-rpc" || protocol === "mcp") {
      rules[effect].calls.push(callRule(matcher, effect, protocol, place));
    } else if (protocol === "graphql" || (protocol === "websocket" && isOperationRule(matcher))) {
      rules[effect].operations.push(operationRule(matcher, effect, place));
    } else {
      rules[effect].http.push(httpRule(matcher, effect, place));
    }
  }

  if (spec.mcp?.allow_all_known_mcp_methods) {
    const listsTools = rules.allow.calls.some((rule) => rule.tool);
    rules.allow.calls.push({
      place: placeOf(site.at("mcp", "allow_all_known_mcp_methods")),
      name: undefined,
      method: (method) => !listsTools || method !== TOOLS_CALL,
      tool: undefined,
    });
  }
  return rules;
}

function anyOf(patterns: readonly string[], effect: Effect): Matcher {
  const globs = patterns.map((pattern) => valueGlob(pattern, effect));
  return (text) => globs.some((glob) => glob(text));
}

function httpRule({ method = "", path = "", query = {} }: MatcherSpec, effect: Effect, place: RulePlace): HttpRule {
  return {
    place,
    method: method.toUpperCase(),
    pattern: path,
    path: pathGlob(path),
    query: Object.entries(query).map(([key, value]) => [key, anyOf(globsOf(value), effect)]),
  };
}

function operationRule(matcher: MatcherSpec, effect: Effect, place: RulePlace): OperationRule {
  const { operation_type = "", operation_name = "**", fields = [] } = matcher;
  return {
    place,
    type: operation_type.toLowerCase(),
    name: valueGlob(operation_name, effect),
    field: fields.length > 0 ? anyOf(fields, effect) : undefined,
  };
}

function callRule(matcher: MatcherSpec, effect: Effect, protocol: Protocol, place: RulePlace): CallRule {
  const tools = toolSelector(matcher);
  const name = matcher.method ?? (tools === undefined ? "*" : TOOLS_CALL);
  const named: Matcher = protocol === "mcp" ? valueGlob(name, effect) : (method) => method === name;
  return {
    place,
    name: matcher.method,
    method: name === "*" ? anything : named,
    tool: tools === undefined ? undefined : anyOf(globsOf(tools), effect),
  };
}
