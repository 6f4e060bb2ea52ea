import { createHash } from "node:crypto";
import { bySpecificity, type CompiledEndpoint, guards, selectEndpoint } from "./endpoint.ts";
import { globSegments, PathIndex, selectorSegments } from "./path-index.ts";
import type { Effect, HttpRule } from "./rules.ts";
import { selectsEverything } from "./selector.ts";

interface PooledRule {
  readonly endpoint: CompiledEndpoint;
  readonly rule: HttpRule;
}

/** The endpoints that apply to one caller at one destination, with their rules pooled. Connections share it. */
export class Pool {
  /** By entry key, then by position. */
  readonly endpoints: readonly CompiledEndpoint[];
  /** The inspected ones, most specific first. */
  readonly inspecting: readonly CompiledEndpoint[];
  /** For each distinct `path`, the endpoint that would be selected. */
  readonly selectors: PathIndex<CompiledEndpoint>;
  readonly allow: PathIndex<PooledRule>;
  readonly deny: PathIndex<PooledRule>;
  readonly deniesRequests: boolean;
  readonly readsQuery: boolean;
  /** What `%2F` could mislead: an endpoint's `path` or a deny rule, or else only allow rules, or nothing. */
  readonly readsPath: "always" | "to allow" | "never";
  readonly #byPath: PathIndex<CompiledEndpoint>;
  #fingerprint: string | undefined;

  constructor(endpoints: readonly CompiledEndpoint[]) {
    const inspecting = bySpecificity(endpoints);
    const [allow, deny] = [rulesOf(inspecting, "allow"), rulesOf(inspecting, "deny")];
    const firsts = new Map<string | undefined, CompiledEndpoint>();
    for (const endpoint of inspecting) if (!firsts.has(endpoint.path)) firsts.set(endpoint.path, endpoint);

    this.endpoints = endpoints;
    this.inspecting = inspecting;
    this.selectors = new PathIndex([...firsts.values()], ({ path }) => selectorSegments(path));
    this.#byPath = new PathIndex(inspecting, ({ path }) => selectorSegments(path));
    this.allow = new PathIndex(allow, ruleSegments);
    this.deny = new PathIndex(deny, ruleSegments);
    this.deniesRequests = deny.length > 0;
    this.readsQuery = [...allow, ...deny].some(({ rule }) => rule.query.length > 0);
    if (inspecting.some(dividesPaths) || deny.some(isNarrow)) this.readsPath = "always";
    else this.readsPath = allow.some(isNarrow) ? "to allow" : "never";
  }

  /** Equal across reloads while the endpoints mean the same. */
  get fingerprint(): string {
    return (this.#fingerprint ??= createHash("sha256")
      .update([...new Set(this.endpoints.map(meaning))].sort().join())
      .digest("base64"));
  }

  select(path: string): CompiledEndpoint | undefined {
    return selectEndpoint(this.selectors.near(path), path);
  }

  /** An only endpoint serves every path, so that its `enforcement` also governs the paths outside its own. */
  serving(path: string): CompiledEndpoint | undefined {
    return this.inspecting.length === 1 ? this.inspecting[0] : this.select(path);
  }

  /** The inspected endpoints that have a say about a path. */
  guarding(path: string): CompiledEndpoint[] {
    return this.#byPath.near(path).filter((endpoint) => guards(endpoint, path));
  }
}

function rulesOf(endpoints: readonly CompiledEndpoint[], effect: Effect): PooledRule[] {
  return endpoints.flatMap((endpoint) => endpoint[effect].http.map((rule) => ({ endpoint, rule })));
}

/** A path must fit both the rule and its endpoint, so the longer pattern of the two will do. */
function ruleSegments({ endpoint, rule }: PooledRule): string[] {
  const [own, inherited] = [globSegments(rule.pattern), selectorSegments(endpoint.path)];
  return own.length >= inherited.length ? own : inherited;
}

/** An option that is written as `false` is a restriction, so it counts too. */
function dividesPaths({ path = "", spec }: CompiledEndpoint): boolean {
  return !selectsEverything(path) || spec.allow_encoded_slash === false;
}

function isNarrow({ rule }: PooledRule): boolean {
  return !selectsEverything(rule.pattern);
}

/** Leaves out how the destination is written, and spells out the defaults that files often state. */
function meaning({ spec, host, protocol, enforced, skipTls }: CompiledEndpoint): string {
  const { host: _host, port: _port, ports: _ports, protocol: _protocol, enforcement: _mode, tls: _tls, ...rest } = spec;
  return JSON.stringify([host?.literal, protocol, enforced, skipTls, rest]);
}
