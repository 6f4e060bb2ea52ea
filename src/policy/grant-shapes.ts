import type { Attempt } from "../http/refusal.ts";
import { isConfigured } from "./conflicts.ts";
import type { CompiledEndpoint } from "./endpoint.ts";
import { type Protocol, TOOLS_CALL, toolSelector } from "./rules.ts";
import type { EndpointSpec, MatcherSpec } from "./schema.ts";
import { selectorsOverlap, specificity } from "./selector.ts";

/** What a connection is first given when nothing is known about its requests. */
const STARTERS: Readonly<Record<Protocol, EndpointSpec>> = {
  rest: { access: "read-only" },
  websocket: { access: "read-only" },
  graphql: { access: "read-only" },
  "json-rpc": { rules: [{ allow: { method: "rpc.discover" } }] },
  mcp: { rules: ["initialize", "notifications/initialized", "tools/list"].map((method) => ({ allow: { method } })) },
};

/** An endpoint of the same kind as `model` for another program: read-only, and denied what `model` is. */
export function mirror(model: CompiledEndpoint): EndpointSpec {
  const pathCounts = (model.inspects && !model.skipTls) || model.spec.credential_binding;
  const settings = settingsOf(model, pathCounts ? model.path : undefined);
  if (!model.inspects) return settings;
  if (model.skipTls)
    return model.inspects === "mcp" ? { ...settings, mcp: model.spec.mcp } : { ...settings, access: "full" };

  const overWebSocket = { rules: [{ allow: { method: "GET", path: "**" } }, { allow: { operation_type: "query" } }] };
  const deny_rules = denyRulesOf(model);
  return {
    ...settings,
    ...(model.carriesGraphql ? overWebSocket : STARTERS[model.inspects]),
    ...(deny_rules.length > 0 && { deny_rules }),
  };
}

/** An MCP rule may leave its method out only beside the blanket setting, which is not copied. */
function denyRulesOf({ spec, inspects }: CompiledEndpoint): MatcherSpec[] {
  return (spec.deny_rules ?? []).flatMap((rule) => {
    if (inspects !== "mcp" || rule.method !== undefined) return [rule];
    return toolSelector(rule) === undefined ? [] : [{ ...rule, method: TOOLS_CALL }];
  });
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
    mcp: settings.mcp && { ...settings.mcp, allow_all_known_mcp_methods: undefined },
  };
  // The round trip drops the keys that have no value.
  return JSON.parse(JSON.stringify(written)) as EndpointSpec;
}

/** The settings of a new endpoint whose rules would count for the attempt. `served` is the one that judged it. */
export function shapeFor(
  { protocol, path }: Attempt,
  served: CompiledEndpoint | undefined,
  peers: readonly CompiledEndpoint[],
  encodedSlash: boolean,
): EndpointSpec | undefined {
  const fits = (model: CompiledEndpoint): boolean =>
    !model.carriesGraphql && (model.inspects === protocol || (model.inspects === "rest" && protocol === "websocket"));
  if (served && !fits(served)) return undefined;
  if (served?.selects(path) && served.covers(path)) {
    const model = (served.site.inProfile && findRival(peers, served.path ?? "")) || served;
    if (fits(model)) return settingsOf(model, served.path);
  }

  for (const selector of selectorsFor(protocol, path)) {
    const rival = findRival(peers, selector ?? "");
    if (rival && !(fits(rival) && rival.enforced)) continue;
    const model = rival ?? (selector === undefined ? undefined : served);
    if (model) return settingsOf(model, selector);
    const allowed_ips = peers[0]?.spec.allowed_ips;
    return {
      ...(selector !== undefined && { path: selector }),
      protocol,
      // OpenShell's default is audit.
      enforcement: "enforce",
      ...(allowed_ips && { allowed_ips }),
      ...(encodedSlash && { allow_encoded_slash: true }),
    };
  }
  return undefined;
}

/** The values of `path` to try for a new endpoint, plainest first. REST rules name their own paths. */
function selectorsFor(protocol: Protocol, path: string): (string | undefined)[] {
  // A selector has no escapes, so `*` stands in for what would be read as a pattern.
  const exact = path.replace(/(?:\[CREDENTIAL\]|[*?[\]{}\\])+/g, "*");
  // The same path with a higher specificity, for when the plain one is taken by another protocol.
  const padded = exact.replace(/\w$/, "[$&]");
  return protocol === "rest" ? [undefined, exact, padded] : [exact, padded];
}

/** The endpoint that a new one with this selector would have to agree with. */
export function findRival(peers: readonly CompiledEndpoint[], selector: string): CompiledEndpoint | undefined {
  const rank = specificity(selector);
  return peers.find(
    (peer) => peer.specificity === rank && isConfigured(peer) && selectorsOverlap(peer.path ?? "", selector),
  );
}
