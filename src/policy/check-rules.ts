import { isToken } from "../http/headers.ts";
import { DEFAULT_LIMITS } from "../http/limits.ts";
import { MASK, parseTarget } from "../http/target.ts";
import type { Problem } from "../source/problem.ts";
import { didYouMean, listOf } from "../source/suggest.ts";
import { GlobError, hasGlob, pathGlob, valueGlob } from "./glob.ts";
import {
  carriesGraphql,
  globsOf,
  isOperationRule,
  type Protocol,
  protocolOf,
  TOOLS_CALL,
  toolSelector,
  WEBSOCKET_TEXT,
  type WrittenRule,
  writtenRules,
} from "./rules.ts";
import { type EndpointSpec, type MatcherSpec, OPERATION_TYPES } from "./schema.ts";
import type { Site } from "./site.ts";

type Key = keyof MatcherSpec;

const HTTP_KEYS: readonly Key[] = ["method", "path", "query"];
const GRAPHQL_KEYS: readonly Key[] = ["operation_type", "operation_name", "fields"];
const KEYS: Readonly<Record<Protocol, readonly Key[]>> = {
  rest: HTTP_KEYS,
  websocket: [...HTTP_KEYS, ...GRAPHQL_KEYS],
  graphql: GRAPHQL_KEYS,
  "json-rpc": ["method"],
  mcp: ["method", "tool", "params"],
};
const REST_METHODS = ["GET", "HEAD", "POST", "PUT", "DELETE", "PATCH", "OPTIONS", "*"];
const WEBSOCKET_METHODS = ["GET", WEBSOCKET_TEXT, "*"];

export function* checkRules(spec: EndpointSpec, site: Site): Generator<Problem> {
  const protocol = protocolOf(spec);
  if (protocol === undefined) return;
  const graphqlMessages = carriesGraphql(spec);
  const listsTools = (spec.rules ?? []).some(({ allow }) => toolSelector(allow) !== undefined);

  for (const rule of writtenRules(spec, site)) {
    const malformed = [...checkGlobs(rule)];
    yield* checkKeys(rule, protocol);
    yield* malformed;
    if (malformed.length > 0) continue;
    if (protocol === "mcp") yield* checkMcp(rule, spec, listsTools);
    else if (protocol === "json-rpc") yield* checkJsonRpc(rule);
    else if (protocol === "graphql" || (graphqlMessages && isOperationRule(rule.matcher))) {
      yield* checkOperation(rule, protocol);
    } else yield* checkHttp(rule, protocol, graphqlMessages);
  }
}

/** Every glob dialect has the same syntax. */
export function* checkGlob(pattern: string, site: Site): Generator<Problem> {
  try {
    pathGlob(pattern);
  } catch (error) {
    if (!(error instanceof GlobError)) throw error;
    yield site.error(`the pattern ${error.message}`);
  }
}

function* checkGlobs({ matcher, site }: WrittenRule): Generator<Problem> {
  for (const key of ["path", "operation_name", "tool"] as const) {
    for (const glob of globsOf(matcher[key])) yield* checkGlob(glob, site.at(key));
  }
  for (const [index, glob] of (matcher.fields ?? []).entries()) yield* checkGlob(glob, site.at("fields", index));
  for (const key of ["query", "params"] as const) {
    for (const [name, value] of Object.entries(matcher[key] ?? {})) {
      for (const glob of globsOf(value)) yield* checkGlob(glob, site.at(key, name));
    }
  }
}

function writtenKeys(matcher: MatcherSpec): Key[] {
  return (Object.keys(matcher) as Key[]).filter((key) => Object.keys(matcher[key] ?? {}).length > 0);
}

function* checkKeys({ matcher, effect, site }: WrittenRule, protocol: Protocol): Generator<Problem> {
  const known = KEYS[protocol];
  for (const key of writtenKeys(matcher).filter((written) => !known.includes(written))) {
    const message = `"${key}" means nothing in a ${protocol} rule, which takes ${listOf(known, "and")}`;
    // Without the key a deny rule only denies more, and OpenShell loads these.
    const harmless = effect === "deny" && known.length > 1 && protocol !== "mcp" && key !== "tool" && key !== "params";
    yield harmless ? site.at(key).warning(message) : site.at(key).error(message);
  }
}

function* checkHttp(rule: WrittenRule, protocol: Protocol, graphqlMessages: boolean): Generator<Problem> {
  const { matcher, effect, site } = rule;
  const method = matcher.method?.toUpperCase();
  const usual = protocol === "websocket" ? WEBSOCKET_METHODS : REST_METHODS;
  if (method === undefined) {
    yield site.error('a rule needs "method"; write "*" for every method');
  } else if (!isToken(method) || (method !== "*" && /[*|]/.test(method))) {
    const message = 'this rule can never match: "method" is one method or "*"; write a rule for each';
    yield effect === "deny" ? site.at("method").error(message) : site.at("method").warning(message);
  } else if (!usual.includes(method)) {
    const advice = /^(?:ALL|ANY)$/.test(method) ? '; "*" is every method' : didYouMean(method, usual);
    yield site.at("method").warning(`${method} is not a usual ${protocol} method${advice}`);
  } else if (method === WEBSOCKET_TEXT && effect === "allow" && graphqlMessages) {
    yield site.at("method").error(`allowing ${WEBSOCKET_TEXT} would bypass this endpoint's GraphQL rules`);
  }

  if (matcher.path === undefined) {
    yield site.error('a rule needs "path"; write "/**" for every path');
  } else if (effect === "deny") {
    const why = whyPathNeverMatches(matcher.path);
    const slip = slipInPath(matcher.path);
    if (why !== undefined) yield site.at("path").error(`this deny rule can never match: ${why}`);
    else if (slip !== undefined) yield site.at("path").warning(slip);
  }
}

/** Habits from other pattern languages, which are valid here and match less than they seem to. */
const SLIPS: readonly [RegExp, string][] = [
  [/\?[\w-]+=/, 'a path never includes the query; use "query" for that'],
  [/(?<!\\)\{[^,]*\}/, 'braces list alternatives and are not a template; write "*" for any segment'],
  [/\/:\w/, '":name" is literal text and not a template; write "*" for any segment'],
  [
    /[^/{,\\]\*\*|(?<!\\)\*\*[^/},]/,
    '"**" beside other characters stays in one segment; write it between slashes, as in "/**/*.zip"',
  ],
];

export function slipInPath(pattern: string): string | undefined {
  return SLIPS.find(([sign]) => sign.test(pattern))?.[1];
}

/** Patterns are compared with canonical paths, and are not made canonical themselves. */
export function whyPathNeverMatches(pattern: string): string | undefined {
  if (!/^(?:[/{[]|\*\*$|\*+\/)/.test(pattern)) return 'a path starts with "/", and "/**" is every path';
  const mask = `\\${MASK.slice(0, -1)}\\]`;
  if (pattern.includes(MASK)) return `brackets make a character class; write ${mask}`;
  // An alternative may be dead while its neighbours work.
  if (pattern.includes("{")) return undefined;

  const literals = pattern
    .replaceAll(mask, "x")
    .replace(/\\(.)|\[.+?\]|[*?]/gs, (_, escaped?: string) => escaped ?? "*");
  if (/\/\.\.?(?:\/|$)/.test(literals)) return 'a path has no "." or ".." segments';
  for (const [piece] of literals.matchAll(/%[0-9a-f]{2}|[^\w.~!$&'()*+,;=:@/%-]/giu)) {
    const target = parseTarget(
      `/x${piece.startsWith("%") ? piece : encodeURIComponent(piece.toWellFormed())}`,
      DEFAULT_LIMITS,
    );
    if (target.kind === "refusal") return "a path has no control characters";
    const canonical = target.canonical.slice(2) || ";";
    if (canonical !== piece) return `paths are matched in canonical form, so write "${piece}" as "${canonical}"`;
  }
  return undefined;
}

function* checkOperation({ matcher, effect, site }: WrittenRule, protocol: Protocol): Generator<Problem> {
  const lenient = protocol === "websocket";
  const types: readonly string[] = lenient ? [...OPERATION_TYPES, "*"] : OPERATION_TYPES;
  const type = matcher.operation_type;
  if (type === undefined) {
    yield site.error('a GraphQL rule needs "operation_type"');
  } else if (!types.includes(lenient ? type.toLowerCase() : type)) {
    yield site.at("operation_type").error(`"operation_type" must be ${listOf(types, "or")}${didYouMean(type, types)}`);
  }
  if (effect === "allow" && matcher.fields?.length === 0) {
    yield site.at("fields").error('empty "fields" would allow every field; list some, or leave the key out');
  }
  if (lenient && writtenKeys(matcher).some((key) => HTTP_KEYS.includes(key))) {
    yield site.error("one rule cannot mix GraphQL keys with method, path or query; write two rules");
  }
}

function* checkJsonRpc({ matcher: { method }, site }: WrittenRule): Generator<Problem> {
  if (method === undefined) yield site.error('a json-rpc rule needs "method"');
  else if (method !== "*" && hasGlob(method))
    yield site.at("method").error('a json-rpc method is an exact name, or "*"');
}

function* checkMcp(rule: WrittenRule, spec: EndpointSpec, listsTools: boolean): Generator<Problem> {
  const { matcher, effect, site } = rule;
  const { method } = matcher;
  const tools = toolSelector(matcher);
  if (method === undefined) {
    if (!spec.mcp?.allow_all_known_mcp_methods) {
      yield site.error('an mcp rule needs "method", unless mcp.allow_all_known_mcp_methods is true');
      return;
    }
  } else if (hasGlob(method)) {
    const problems = method.startsWith("tools/")
      ? [...checkGlob(method, site.at("method"))]
      : [site.at("method").error('only a method under "tools/" may be a glob; see mcp.allow_all_known_mcp_methods')];
    yield* problems;
    if (problems.length > 0) return;
  }

  if (tools === undefined) {
    const everyTool = method === undefined ? effect === "allow" : valueGlob(method, effect)(TOOLS_CALL);
    if (listsTools && everyTool)
      yield site.error('this rule covers every tool, while another lists tools; give it a "tool"');
    return;
  }
  if (method !== undefined && method !== TOOLS_CALL) {
    yield site.at("method").error(`a rule that names tools must have the method ${TOOLS_CALL}`);
  }
  if (matcher.tool !== undefined && matcher.params?.name !== undefined) {
    const message = '"tool" is ignored beside "params.name"; keep one';
    yield effect === "deny" ? site.at("tool").error(message) : site.at("tool").warning(message);
  }
  if (spec.mcp?.strict_tool_names === false && globsOf(tools).some(hasGlob)) {
    yield site.error("a glob over tool names needs mcp.strict_tool_names, which is turned off");
  }
}
