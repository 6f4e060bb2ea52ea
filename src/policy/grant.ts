import { type Authority, isAddress } from "../http/authority.ts";
import { isToken } from "../http/headers.ts";
import type { Attempt } from "../http/refusal.ts";
import { classifyAddress, CONTROL_PLANE_PORTS } from "./addresses.ts";
import { isConfigured } from "./conflicts.ts";
import { bySpecificity, type CompiledEndpoint, guards, selectEndpoint } from "./endpoint.ts";
import { escapeGlob, hasGlob } from "./glob.ts";
import type { Visit } from "./policy.ts";
import { EVERY_PROGRAM, programPattern } from "./programs.ts";
import { findOperationRule } from "./protocols/operations.ts";
import { presetRules, type Protocol } from "./rules.ts";
import type { EndpointSpec, MatcherSpec } from "./schema.ts";
import { selectorsOverlap, specificity } from "./selector.ts";

export interface EntryData {
  readonly endpoints: EndpointSpec[];
  readonly binaries: { path: string }[];
}

/** A change to a policy, as plain data. */
export type Grant =
  /** A new entry, under any key that is free. `name` is a fitting one. */
  | { readonly kind: "entry"; readonly name: string; readonly entry: EntryData }
  /** More allow rules for an endpoint, where a new entry would not do. They replace its `access`, if it has one. */
  | { readonly kind: "rules"; readonly endpoint: CompiledEndpoint; readonly rules: { allow: MatcherSpec }[] };

/** What a connection is first given when nothing is known about its requests. */
const STARTERS: Readonly<Record<Protocol, EndpointSpec>> = {
  rest: { access: "read-only" },
  websocket: { access: "read-only" },
  graphql: { access: "read-only" },
  "json-rpc": { rules: [{ allow: { method: "rpc.discover" } }] },
  mcp: { rules: ["initialize", "notifications/initialized", "tools/list"].map((method) => ({ allow: { method } })) },
};

/** What no policy can allow about a destination. */
export function whyUngrantable({ host, port }: Authority): "address" | "port" | undefined {
  if (isAddress(host) && classifyAddress(host) === "blocked") return "address";
  return CONTROL_PLANE_PORTS.has(port) ? "port" : undefined;
}

/**
 * The least that allows the attempts; without any, the least that admits the connection. The result loads beside the
 * endpoints that are there, and the agent's text stays literal. What cannot be written as a rule is left out.
 * `pathPattern` turns an attempt's path into its rule's pattern.
 */
export function grant(
  visit: Visit,
  attempts: readonly Attempt[],
  pathPattern: (path: string) => string = escapeGlob,
): Grant[] {
  const { policy, authority, caller } = visit;
  if (whyUngrantable(authority)) return [];
  const peers = policy.endpointsAt(authority);
  const own = policy.endpointsFor(authority, caller);
  if (own.length === 0 && (attempts.length === 0 || staysUninspected(visit, peers))) return admitting(visit, peers);

  const inspecting = bySpecificity(own.length > 0 ? own : peers);
  const added = new Map<string, EndpointSpec>();
  const amended = new Map<CompiledEndpoint, { allow: MatcherSpec }[]>();
  for (const attempt of attempts) {
    const allow = ruleFor(attempt, pathPattern);
    if (!allow || !attempt.path.startsWith("/") || !isPrintable(attempt.path)) continue;
    const { path } = attempt;
    const served = selectEndpoint(inspecting, path) ?? inspecting.find((endpoint) => endpoint.covers(path));

    const existing = own.length > 0 ? mustBeAmended(attempt, path, served, inspecting) : [];
    for (const endpoint of existing) {
      const rules = amended.get(endpoint) ?? presetRules(endpoint.spec).map((preset) => ({ allow: preset }));
      amended.set(endpoint, withRule(rules, allow));
    }
    if (existing.some((endpoint) => endpoint.covers(path))) continue;

    const shape = shapeFor(attempt, path, served, peers);
    if (!shape && own.length === 0) return admitting(visit, peers);
    if (!shape) continue;
    const key = JSON.stringify(shape);
    added.set(key, { ...shape, rules: withRule(added.get(key)?.rules ?? [], allow) });
  }
  const amendments = [...amended].map(([endpoint, rules]): Grant => ({ kind: "rules", endpoint, rules }));
  return [...amendments, ...newEntry(visit, [...added.values()])];
}

/** An endpoint that adds no requests to those that `wildcard` allows, but names the host. */
export function grantExactHost(visit: Visit, wildcard: CompiledEndpoint): Grant[] {
  return newEntry(visit, [wildcard.skipTls || wildcard.protocol === "tcp" ? mirror(wildcard) : {}]);
}

function newEntry({ policy, authority, caller }: Visit, endpoints: readonly EndpointSpec[]): Grant[] {
  const program =
    caller?.kind === "program" && !policy.ignoreBinaries ? programPattern(caller.executable) : EVERY_PROGRAM;
  if (endpoints.length === 0 || !isPrintable(program)) return [];
  const { host, port } = authority;
  const entry = {
    endpoints: endpoints.map((endpoint) => ({ host, port, ...endpoint })),
    binaries: [{ path: program }],
  };
  return [{ kind: "entry", name: host.replace(/[^a-z0-9]+/g, "_").replace(/^(?![a-z])_?/, "host_"), entry }];
}

/** Rules cannot be added to a raw tunnel, and a rule for every program would start inspecting the listed ones too. */
function staysUninspected({ caller }: Visit, peers: readonly CompiledEndpoint[]): boolean {
  const [peer] = peers;
  if (!peer) return false;
  return (
    peer.skipTls || peer.protocol === "tcp" || (caller?.kind !== "program" && !peers.some((other) => other.inspects))
  );
}

/** Where other programs go there already, the newcomer gets the same kinds of endpoint, read-only. */
function admitting(visit: Visit, peers: readonly CompiledEndpoint[]): Grant[] {
  const inspecting = peers.filter((peer) => peer.inspects);
  const models =
    inspecting.length > 0 ? inspecting : peers.filter((peer) => isConfigured(peer) || staysUninspected(visit, peers));
  if (models.length === 0) return newEntry(visit, [{ protocol: "rest", enforcement: "enforce", ...STARTERS.rest }]);
  return newEntry(visit, [...new Map(models.map(mirror).map((spec) => [JSON.stringify(spec), spec])).values()]);
}

function mirror(model: CompiledEndpoint): EndpointSpec {
  const settings = settingsOf(model, model.path);
  if (!model.inspects) return settings;
  if (model.skipTls)
    return model.inspects === "mcp" ? { ...settings, mcp: model.spec.mcp } : { ...settings, access: "full" };
  if (!model.carriesGraphql) return { ...settings, ...STARTERS[model.inspects] };
  return { ...settings, rules: [{ allow: { method: "GET", path: "**" } }, { allow: { operation_type: "query" } }] };
}

/** All that an endpoint must share with `model` to stand beside it, and nothing that allows a request. */
function settingsOf(model: CompiledEndpoint, path: string | undefined): EndpointSpec {
  const {
    host: _host,
    port: _port,
    ports: _ports,
    access: _access,
    rules: _rules,
    deny_rules: _denied,
    ...rest
  } = model.spec;
  const { persisted_queries: _mode, graphql_persisted_queries: _registry, ...settings } = rest;
  const written: EndpointSpec = {
    ...settings,
    path,
    protocol: model.inspects ?? settings.protocol,
    tls: model.skipTls ? "skip" : undefined,
    // OpenShell's default is audit, so it is always stated.
    enforcement: model.inspects ? (settings.enforcement ?? "enforce") : settings.enforcement,
    mcp: settings.mcp && { ...settings.mcp, allow_all_known_mcp_methods: undefined },
  };
  return JSON.parse(JSON.stringify(written)) as EndpointSpec;
}

/** Every GraphQL endpoint for a path must allow an operation by itself, so another one beside it adds nothing. */
function mustBeAmended(
  attempt: Attempt,
  path: string,
  served: CompiledEndpoint | undefined,
  endpoints: readonly CompiledEndpoint[],
): CompiledEndpoint[] {
  if (served?.carriesGraphql) return served.covers(path) ? [served] : [];
  if (attempt.protocol !== "graphql") return [];
  return endpoints.filter((endpoint) => {
    return endpoint.inspects === "graphql" && guards(endpoint, path) && !findOperationRule(endpoint, "allow", attempt);
  });
}

/** The settings of a new endpoint whose rules would count for this path. */
function shapeFor(
  { protocol }: Attempt,
  path: string,
  served: CompiledEndpoint | undefined,
  peers: readonly CompiledEndpoint[],
): EndpointSpec | undefined {
  const fits = (model: CompiledEndpoint): boolean =>
    !model.carriesGraphql && (model.inspects === protocol || (model.inspects === "rest" && protocol === "websocket"));
  if (served && !fits(served)) return undefined;
  if (served?.selects(path) && served.covers(path)) return settingsOf(served, served.path);

  // A selector has no escapes, so `*` stands in for what would be read as a pattern. The rule is still exact.
  const exact = path.replace(/(?:\[CREDENTIAL\]|[*?[\]{}\\])+/g, "*");
  for (const selector of protocol === "rest" ? [undefined, exact] : [exact]) {
    const rival = peers.find((peer) => {
      return (
        isConfigured(peer) &&
        peer.specificity === specificity(selector ?? "") &&
        selectorsOverlap(peer.path ?? "", selector ?? "")
      );
    });
    if (rival && !(fits(rival) && rival.enforced)) continue;
    const model = rival ?? (selector === undefined ? undefined : served);
    if (model) return settingsOf(model, selector);
    const allowed_ips = peers[0]?.spec.allowed_ips;
    return {
      ...(selector !== undefined && { path: selector }),
      protocol,
      enforcement: "enforce",
      ...(allowed_ips && { allowed_ips }),
      ...(path.includes("%2F") && { allow_encoded_slash: true }),
    };
  }
  return undefined;
}

function withRule(rules: readonly { allow: MatcherSpec }[], allow: MatcherSpec): { allow: MatcherSpec }[] {
  const text = JSON.stringify(allow);
  return rules.some((rule) => JSON.stringify(rule.allow) === text) ? [...rules] : [...rules, { allow }];
}

function isPrintable(text: string): boolean {
  return /^[^\p{C}\p{Zl}\p{Zp}]{1,4096}$/u.test(text);
}

/** Methods and tool names have no escapes, so one that looks like a pattern cannot be granted. */
function ruleFor(attempt: Attempt, pathPattern: (path: string) => string): MatcherSpec | undefined {
  const isName = (text: string): boolean => isPrintable(text) && !hasGlob(text);
  switch (attempt.protocol) {
    case "rest":
    case "websocket": {
      const { method, path } = attempt;
      return isToken(method) && !/[*|]/.test(method) ? { method, path: pathPattern(path) } : undefined;
    }
    case "graphql": {
      const { type, name, fields } = attempt;
      if (![type, ...fields].every(isName) || (name !== "" && !isName(name))) return undefined;
      // The client chooses an operation's name, so the name adds something only where the fields are not known.
      if (fields.length > 0) return { operation_type: type, fields: [...fields] };
      return name === "" ? { operation_type: type } : { operation_type: type, operation_name: name };
    }
    default: {
      const { method, tool } = attempt;
      if (!isName(method) || (tool !== undefined && !isName(tool))) return undefined;
      return tool === undefined ? { method } : { method, tool };
    }
  }
}
