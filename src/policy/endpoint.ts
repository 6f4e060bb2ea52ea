import { type AddressRange, parseRange } from "./addresses.ts";
import { anything, type Matcher, pathGlob } from "./glob.ts";
import { compileEndpointHost } from "./host-pattern.ts";
import type { Endpoint } from "./policy.ts";
import type { Programs } from "./programs.ts";
import { carriesGraphql, compileRules, type Protocol, protocolOf, type Rules } from "./rules.ts";
import type { EndpointSpec } from "./schema.ts";
import { compileSelector, specificity } from "./selector.ts";
import type { Site } from "./site.ts";

const DEFAULT_BODY_BYTES = 65_536;

/** One value of `network_policies`, or what a provider adds. */
export interface Entry {
  readonly key: string;
  readonly site: Site;
  readonly programs: Programs;
  readonly endpoints: readonly CompiledEndpoint[];
}

/** An endpoint with everything that judging needs. */
export interface CompiledEndpoint extends Endpoint {
  readonly spec: EndpointSpec;
  readonly site: Site;
  readonly programs: Programs;
  /** Undefined where requests are not judged. */
  readonly inspects: Protocol | undefined;
  readonly enforced: boolean;
  /** `path` read as a selector: whether this endpoint can be the one that serves a path. */
  readonly selects: Matcher;
  readonly specificity: number;
  /** `path` read as a rule's glob: whether this endpoint's allow rules count for a path. */
  readonly covers: Matcher;
  readonly allowedIps: readonly AddressRange[];
  readonly allow: Rules;
  readonly deny: Rules;
  readonly carriesGraphql: boolean;
  readonly bodyLimit: number;
}

/** The endpoint must have passed its checks. */
export function compileEndpoint(spec: EndpointSpec, site: Site, entry: string, programs: Programs): CompiledEndpoint {
  const inspects = protocolOf(spec);
  const { allow, deny } = compileRules(spec, site, entry);
  const { path, credential_signing: mode, signing_service: service = "", signing_region: region } = spec;
  return {
    entry,
    host: spec.host === undefined ? undefined : compileEndpointHost(spec.host),
    ports: portsOf(spec),
    path,
    protocol: inspects ?? spec.protocol,
    skipTls: spec.tls === "skip",
    allowEncodedSlash: spec.allow_encoded_slash === true,
    place: site.place,
    credentials: {
      rewriteBody: spec.request_body_credential_rewrite === true && inspects === "rest",
      rewriteWebSocket: spec.websocket_credential_rewrite === true && (inspects === "rest" || inspects === "websocket"),
      allowUninspected: spec.allow_uninspected_credentials === true,
      provider: spec.credential_binding?.provider,
      signing: mode === undefined ? undefined : { mode, service, region },
    },
    spec,
    site,
    programs,
    inspects,
    enforced: spec.enforcement !== "audit",
    selects: compileSelector(path ?? ""),
    // An operator cannot edit a bundled profile, so it gives way where it would otherwise have to agree.
    specificity: specificity(path ?? "") - (site.inProfile ? 0.5 : 0),
    covers: path === undefined ? anything : pathGlob(path),
    allowedIps: (spec.allowed_ips ?? []).map((item) => parseRange(item.trim())).filter((range) => range !== undefined),
    allow,
    deny,
    carriesGraphql: carriesGraphql(spec),
    bodyLimit: bodyLimitOf(spec) ?? DEFAULT_BODY_BYTES,
  };
}

export function portsOf({ port, ports }: EndpointSpec): readonly number[] {
  if (ports?.length) return ports;
  return port === undefined ? [] : [port];
}

function bodyLimitOf(spec: EndpointSpec): number | undefined {
  if (spec.protocol === "graphql" || carriesGraphql(spec)) return spec.graphql_max_body_bytes;
  return spec.protocol === "mcp" || spec.protocol === "json-rpc"
    ? (spec.mcp ?? spec.json_rpc)?.max_body_bytes
    : undefined;
}

/** The inspected endpoints, in the order in which they are tried for a path. */
export function bySpecificity(endpoints: readonly CompiledEndpoint[]): CompiledEndpoint[] {
  return endpoints.filter((endpoint) => endpoint.inspects).sort((a, b) => b.specificity - a.specificity);
}

/** `endpoints` is in the order of `bySpecificity`. */
export function selectEndpoint(endpoints: readonly CompiledEndpoint[], path: string): CompiledEndpoint | undefined {
  for (const endpoint of endpoints) if (endpoint.selects(path)) return endpoint;
  return undefined;
}

/** Deny rules reach as far as either reading of `path` does. */
export function guards(endpoint: CompiledEndpoint, path: string): boolean {
  return endpoint.covers(path) || endpoint.selects(path);
}

/** Names an endpoint for a message that may reach the agent, and so without its file. */
export function nameOf({ entry, place, site }: CompiledEndpoint): string {
  return `the endpoint at line ${place.line}${site.inProfile ? " of the provider's profile" : ""} (entry ${JSON.stringify(entry)})`;
}
