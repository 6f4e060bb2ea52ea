import type { Problem } from "../source/problem.ts";
import { listOf } from "../source/suggest.ts";
import type { CompiledEndpoint } from "./endpoint.ts";
import { HostIndex } from "./host-index.ts";
import type { HostPattern } from "./host-pattern.ts";
import { selectorsOverlap } from "./selector.ts";

type Settings = Readonly<Record<string, unknown>>;

/** What is decided for a connection, before any path is known. */
function connectionSettings({ skipTls, protocol, spec }: CompiledEndpoint): Settings {
  const addresses = new Set(spec.allowed_ips?.map((item) => item.trim().toLowerCase()));
  return { "tls: skip": skipTls, allowed_ips: [...addresses].sort().join(), "protocol: tcp": protocol === "tcp" };
}

/** What the endpoint that is selected for a request supplies. */
function requestSettings(endpoint: CompiledEndpoint): Settings {
  const { spec } = endpoint;
  return {
    protocol: endpoint.protocol,
    enforcement: endpoint.enforced,
    allow_encoded_slash: endpoint.allowEncodedSlash,
    request_body_credential_rewrite: spec.request_body_credential_rewrite === true,
    websocket_credential_rewrite: spec.websocket_credential_rewrite === true,
    credential_signing: spec.credential_signing,
    signing_service: spec.signing_service,
    signing_region: spec.signing_region,
    credential_binding: spec.credential_binding?.provider,
    "the body limit": endpoint.bodyLimit,
    strict_tool_names: spec.mcp?.strict_tool_names !== false,
    "having GraphQL rules": endpoint.carriesGraphql,
  };
}

/** Whether the endpoint has a say in how requests are handled. */
export function isConfigured({ inspects, spec }: CompiledEndpoint): boolean {
  return Boolean(inspects ?? spec.tls ?? spec.credential_binding ?? spec.allowed_ips?.length);
}

/** Whether neither would be preferred for some path. */
export function ties(a: CompiledEndpoint, b: CompiledEndpoint): boolean {
  return (
    isConfigured(a) &&
    isConfigured(b) &&
    a.specificity === b.specificity &&
    selectorsOverlap(a.path ?? "", b.path ?? "")
  );
}

/** Endpoints with the same destination and settings, which cannot conflict with each other. */
interface Group {
  readonly order: number;
  readonly host: HostPattern | undefined;
  readonly ports: readonly number[];
  readonly connection: Settings;
  readonly request: Settings;
  readonly members: [CompiledEndpoint, ...CompiledEndpoint[]];
}

/** Order in the file never matters, so endpoints that can meet on one connection or request must agree. */
export function* checkConflicts(endpoints: readonly CompiledEndpoint[]): Generator<Problem> {
  const groups = new Map<string, Group>();
  for (const endpoint of endpoints) {
    const { host, ports } = endpoint;
    const [connection, request] = [connectionSettings(endpoint), requestSettings(endpoint)];
    const key = JSON.stringify([host?.text, ports, Object.values(connection), Object.values(request)]);
    const group = groups.get(key);
    if (group) group.members.push(endpoint);
    else groups.set(key, { order: groups.size, host, ports, connection, request, members: [endpoint] });
  }

  const index = new HostIndex([...groups.values()]);
  for (const group of groups.values()) {
    for (const earlier of index.overlapping(group.host)) {
      if (earlier.order >= group.order || !earlier.ports.some((port) => group.ports.includes(port))) continue;
      const problem = conflict(group, earlier);
      if (!problem) continue;
      yield problem;
      break;
    }
  }
}

function conflict(group: Group, earlier: Group): Problem | undefined {
  const onConnection = differences(group.connection, earlier.connection);
  if (onConnection.length > 0) return report(group.members[0], earlier.members[0], "connection", onConnection);

  const onRequest = differences(group.request, earlier.request);
  if (onRequest.length === 0) return undefined;
  for (const endpoint of group.members) {
    const rival = earlier.members.find((other) => ties(endpoint, other));
    if (rival) return report(endpoint, rival, "request", onRequest);
  }
  return undefined;
}

function differences(a: Settings, b: Settings): string[] {
  // A region that is left out is read from the host, which says the same as any right one.
  const isOpen = (name: string): boolean =>
    name === "signing_region" && (a[name] === undefined || b[name] === undefined);
  return Object.keys(a).filter((name) => a[name] !== b[name] && !isOpen(name));
}

function report(endpoint: CompiledEndpoint, other: CompiledEndpoint, what: string, names: string[]): Problem {
  const { file, line } = other.place;
  const where = file === endpoint.place.file ? `line ${line}` : `${file}:${line}`;
  const remedy = what === "request" ? '; or give one a more specific "path"' : "";
  return endpoint.site.error(
    `this endpoint and the one at ${where} can match the same ${what}, so they must agree on ${listOf(names, "and")}${remedy}`,
  );
}
