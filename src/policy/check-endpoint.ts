import { canonicalHost, isAddress } from "../http/authority.ts";
import type { Problem } from "../source/problem.ts";
import { isBlockedRange, parseRange } from "./addresses.ts";
import { checkGlob, checkRules } from "./check-rules.ts";
import { portsOf } from "./endpoint.ts";
import { endpointHostProblem } from "./host-pattern.ts";
import { limitsAccess, protocolOf } from "./rules.ts";
import type { EndpointSpec } from "./schema.ts";
import { selectsEverything } from "./selector.ts";
import type { Site } from "./site.ts";

type Key = keyof EndpointSpec;

const TCP_KEYS: readonly Key[] = [
  "host",
  "port",
  "ports",
  "protocol",
  "tls",
  "allowed_ips",
  "allow_uninspected_credentials",
];

/** The options that only some protocols read. */
const OPTION_PROTOCOLS: Partial<Record<Key, readonly string[]>> = {
  graphql_max_body_bytes: ["graphql", "websocket"],
  persisted_queries: ["graphql", "websocket"],
  graphql_persisted_queries: ["graphql", "websocket"],
  json_rpc: ["json-rpc", "mcp"],
  request_body_credential_rewrite: ["rest"],
  websocket_credential_rewrite: ["rest", "websocket"],
};

/** What the schema cannot say about one endpoint. */
export function* checkEndpoint(spec: EndpointSpec, site: Site): Generator<Problem> {
  yield* checkDestination(spec, site);
  yield* checkAddresses(spec, site);
  if (spec.tls === "terminate" || spec.tls === "passthrough") {
    yield site.at("tls").warning(`"tls: ${spec.tls}" has no effect: TLS is terminated unless "tls" is "skip"`);
  }
  if (spec.protocol === "sql") {
    yield site.at("protocol").error('SQL cannot be inspected; use "protocol: tcp" to allow the connection as a whole');
  } else if (spec.protocol === "tcp") {
    yield* checkTcp(spec, site);
  } else {
    yield* checkAccess(spec, site);
    yield* checkOptions(spec, site);
    yield* checkRules(spec, site);
  }
}

function writtenKeys(spec: EndpointSpec): Key[] {
  return (Object.keys(spec) as Key[]).filter((key) => {
    const value = spec[key];
    return Array.isArray(value) ? value.length > 0 : Boolean(value);
  });
}

function* checkDestination(spec: EndpointSpec, site: Site): Generator<Problem> {
  const { host, path, protocol } = spec;
  if (host === undefined) {
    if (protocol === "mcp" || protocol === "tcp") yield site.error(`an endpoint of protocol ${protocol} needs "host"`);
    else if (!spec.allowed_ips?.length)
      yield site.error('an endpoint needs "host", or "allowed_ips" to match by address');
  } else {
    const problem = endpointHostProblem(host);
    const at = site.at("host");
    if (problem !== undefined)
      yield isHarmless(spec, host) ? at.warning(`this endpoint can never match: ${problem}`) : at.error(problem);
  }

  if (portsOf(spec).length === 0) yield site.error('an endpoint needs "port" or "ports"');
  if (spec.port !== undefined && !portsOf(spec).includes(spec.port)) {
    yield site.at("port").warning('"port" is ignored beside "ports"; add it to that list');
  }

  if (path === undefined) return;
  if (path.startsWith("/") || path === "**") yield* checkGlob(path, site.at("path"));
  else yield site.at("path").error('an endpoint\'s "path" must start with "/", or be "**"');
}

/** OpenShell loads a name that no host can have. That is safe unless it takes a restriction down with it. */
function isHarmless(spec: EndpointSpec, host: string): boolean {
  const restricts = limitsAccess(spec) || spec.deny_rules?.length || spec.allowed_ips?.length || spec.mcp;
  return !restricts && spec.protocol !== "tcp" && host.trim() !== "" && !host.includes("*");
}

function* checkAddresses(spec: EndpointSpec, site: Site): Generator<Problem> {
  for (const [index, item] of (spec.allowed_ips ?? []).entries()) {
    const range = parseRange(item.trim());
    const at = site.at("allowed_ips", index);
    if (!range) yield at.error(`"${item}" is not an IP address or a CIDR block`);
    else if (isBlockedRange(range)) {
      yield at.error(`"${item}" takes in addresses that no policy can allow; to reach this machine, use --resolve`);
    }
  }
}

function* checkTcp(spec: EndpointSpec, site: Site): Generator<Problem> {
  for (const key of writtenKeys(spec)) {
    if (!TCP_KEYS.includes(key))
      yield site.at(key).error(`"${key}" cannot work with "protocol: tcp", which is not inspected`);
  }
  const { host = "" } = spec;
  if (isAddress(canonicalHost(host) ?? "") || /\.$|[{}]/.test(host)) {
    yield site
      .at("host")
      .error('"protocol: tcp" needs a plain DNS name or wildcard; for an address, leave "protocol" out');
  }
}

function* checkAccess(spec: EndpointSpec, site: Site): Generator<Problem> {
  const { protocol, access } = spec;
  const hasRules = Boolean(spec.rules?.length);
  const hasDenyRules = Boolean(spec.deny_rules?.length);

  if (protocol === "json-rpc" || protocol === "mcp") {
    if (access !== undefined)
      yield site.at("access").error(`protocol ${protocol} has no "access" presets; write "rules"`);
    else if (!hasRules && !spec.mcp?.allow_all_known_mcp_methods)
      yield site.error(`protocol ${protocol} needs "rules"`);
  } else if (access !== undefined && hasRules) {
    yield site.at("access").error('"access" and "rules" cannot be used together; keep one');
  } else if (access === undefined && !hasRules) {
    if (protocol !== undefined) yield site.error(`protocol ${protocol} needs "access" or "rules"`);
    else if (spec.rules)
      yield site.at("rules").error('empty "rules" would allow everything; add a rule, or remove the endpoint');
  }

  if (protocol === undefined && hasDenyRules) {
    yield site.at("deny_rules").error('"deny_rules" needs a "protocol", such as rest');
  }
  if (spec.tls === "skip" && (limitsAccess(spec) || hasDenyRules)) {
    yield site
      .at("tls")
      .error('"tls: skip" hides the requests, so this endpoint\'s rules cannot work; remove one or the other');
  }
  if (!selectsEverything(spec.path ?? "") && (protocolOf(spec) === undefined || spec.tls === "skip")) {
    const message = '"path" cannot limit an endpoint that is not inspected; add "protocol" and "access", or remove it';
    // In a profile, or beside a binding, it still says where a credential may go.
    const bindsCredential = spec.credential_binding !== undefined || site.inProfile;
    yield bindsCredential ? site.at("path").warning(message) : site.at("path").error(message);
  }
}

function* checkOptions(spec: EndpointSpec, site: Site): Generator<Problem> {
  const protocol = protocolOf(spec) ?? "";
  for (const key of writtenKeys(spec)) {
    const protocols = OPTION_PROTOCOLS[key];
    if (protocols && !protocols.includes(protocol)) {
      yield site.at(key).warning(`"${key}" is ignored unless the protocol is ${protocols.join(" or ")}`);
    }
  }

  if (spec.mcp && protocol !== "mcp") yield site.at("mcp").error('"mcp" options need "protocol: mcp"');
  else if (spec.mcp && spec.json_rpc) yield site.at("json_rpc").warning('"json_rpc" is ignored beside "mcp"');
  const versions = spec.mcp?.versions ?? [];
  if (new Set(versions).size < versions.length) yield site.at("mcp", "versions").error("a revision is listed twice");

  if (spec.credential_signing === undefined) return;
  const at = site.at("credential_signing");
  if (spec.signing_service === undefined) yield at.error('"credential_signing" needs "signing_service"');
  if (spec.request_body_credential_rewrite) {
    yield at.error('"credential_signing" cannot be used with "request_body_credential_rewrite"');
  }
}
