import { type Authority, isAddress } from "../http/authority.ts";
import type { Attempt } from "../http/refusal.ts";
import { classifyAddress, CONTROL_PLANE_PORTS } from "./addresses.ts";
import { isConfigured } from "./conflicts.ts";
import type { CompiledEndpoint } from "./endpoint.ts";
import { escapeGlob } from "./glob.ts";
import { isPrintable, ruleFor, RuleSet } from "./grant-rules.ts";
import { findRival, mirror, shapeFor } from "./grant-shapes.ts";
import type { Visit } from "./policy.ts";
import type { Pool } from "./pool.ts";
import { EVERY_PROGRAM, programPattern } from "./programs.ts";
import { findOperationRule } from "./protocols/operations.ts";
import { presetRules } from "./rules.ts";
import type { EndpointSpec, MatcherSpec } from "./schema.ts";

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
  const [all, own] = [policy.poolAt(authority), policy.poolFor(authority, caller)];
  const peers = all.endpoints;
  const isNewcomer = own.endpoints.length === 0;
  if (isNewcomer && (attempts.length === 0 || staysUninspected(visit, peers))) return admitting(visit, peers);

  const pool = isNewcomer ? all : own;
  const encodedSlash = attempts.some(({ path }) => path.includes("%2F"));
  const added = new Map<string, { shape: EndpointSpec; rules: RuleSet }>();
  const amended = new Map<CompiledEndpoint, RuleSet>();
  for (const attempt of attempts) {
    const { path } = attempt;
    const allow = path.startsWith("/") && isPrintable(path) ? ruleFor(attempt, pathPattern) : undefined;
    if (!allow) continue;
    const served = pool.select(path) ?? pool.guarding(path)[0];

    const existing = isNewcomer ? [] : mustBeAmended(attempt, served, pool);
    for (const endpoint of existing) {
      amended.getOrInsertComputed(endpoint, () => new RuleSet(presetRules(endpoint.spec))).add(allow);
    }
    if (existing.some((endpoint) => endpoint.covers(path))) continue;

    const shape = shapeFor(attempt, served, peers, encodedSlash);
    if (!shape && isNewcomer) return admitting(visit, peers);
    if (!shape) continue;
    added.getOrInsert(JSON.stringify(shape), { shape, rules: new RuleSet([]) }).rules.add(allow);
  }
  const amendments = [...amended].map(([endpoint, rules]): Grant => ({ kind: "rules", endpoint, rules: rules.list() }));
  const endpoints = [...added.values()].map(({ shape, rules }) => ({ ...shape, rules: rules.list() }));
  return [...amendments, ...newEntry(visit, endpoints)];
}

/** A copy of an endpoint that names the host, and so allows no request that the original does not. */
export function grantCopy(visit: Visit, original: CompiledEndpoint, changes: EndpointSpec = {}): Grant[] {
  const { host: _host, port: _port, ports: _ports, ...rest } = original.spec;
  return newEntry(visit, [{ ...rest, ...changes }]);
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
  const inspecting = peers.filter(
    (peer) => peer.inspects && !(peer.site.inProfile && findRival(peers, peer.path ?? "")),
  );
  const models =
    inspecting.length > 0 ? inspecting : peers.filter((peer) => isConfigured(peer) || staysUninspected(visit, peers));
  if (models.length === 0) return newEntry(visit, [{ protocol: "rest", enforcement: "enforce", access: "read-only" }]);
  return newEntry(visit, [...new Map(models.map(mirror).map((spec) => [JSON.stringify(spec), spec])).values()]);
}

/** Every GraphQL endpoint for a path must allow an operation by itself, so another one beside it adds nothing. */
function mustBeAmended(attempt: Attempt, served: CompiledEndpoint | undefined, pool: Pool): CompiledEndpoint[] {
  const { path } = attempt;
  if (served?.carriesGraphql) return served.covers(path) ? [served] : [];
  if (attempt.protocol !== "graphql") return [];
  return pool
    .guarding(path)
    .filter((endpoint) => endpoint.inspects === "graphql" && !findOperationRule(endpoint, "allow", attempt));
}
