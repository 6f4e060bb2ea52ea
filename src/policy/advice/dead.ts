import type { Problem } from "../../source/problem.ts";
import { didYouMean } from "../../source/suggest.ts";
import { slipInPath, whyPathNeverMatches } from "../check-rules.ts";
import type { CompiledEndpoint, Entry } from "../endpoint.ts";
import { hasGlob } from "../glob.ts";
import { whyUngrantable } from "../grant.ts";
import { LOCAL_NAMES } from "../hints.ts";
import type { Policy } from "../policy.ts";
import { canMatchProgram } from "../programs.ts";
import { DEFAULT_REVISIONS, MCP_METHODS, STATELESS_REVISION, STRICT_TOOL_NAME } from "../protocols/mcp-methods.ts";
import { globsOf, toolSelector, type WrittenRule, writtenRules } from "../rules.ts";
import { selectorsOverlap } from "../selector.ts";
import { neighboursOf, shareProgram } from "./neighbours.ts";

/** Lines that can never match. */
export function* deadLines(policy: Policy, { key, site, programs, endpoints }: Entry): Generator<Problem> {
  if (endpoints.length === 0) yield site.warning(`"${key}" has no endpoints, so it allows nothing`);
  else if (programs.patterns.length === 0 && !policy.ignoreBinaries) {
    yield site.warning(`"${key}" has no binaries, so it matches no program; write { path: "/**" } for every program`);
  }
  for (const [index, pattern] of programs.patterns.entries()) {
    if (canMatchProgram(pattern)) continue;
    yield site.at("binaries", index).warning(`"${pattern}" matches no program; write a full path, or start with "**/"`);
  }

  for (const endpoint of endpoints) {
    yield* deadDestination(policy, endpoint);
    const rules = writtenRules(endpoint.spec, endpoint.site);
    if (endpoint.inspects === "mcp") yield* deadCalls(endpoint, rules);
    else for (const rule of rules) yield* deadPath(endpoint, rule);
  }
}

function* deadDestination(policy: Policy, endpoint: CompiledEndpoint): Generator<Problem> {
  const { host, ports, site, path = "" } = endpoint;
  const obstacles = host?.literal ? ports.map((port) => whyUngrantable({ host: host.text, port })) : [];
  if (obstacles.includes("address")) {
    yield site
      .at("host")
      .warning("no policy can reach this address; for this machine, allow a name and pin it with --resolve");
  } else if (obstacles.includes("port")) {
    yield site.warning("the ports of etcd, the Kubernetes API and the kubelet are always refused");
  }
  if (host && LOCAL_NAMES.has(host.text)) {
    yield site
      .at("host")
      .note(`to reach this machine's loopback by that name, start with --resolve ${host.text}=127.0.0.1`);
  }

  if (!endpoint.inspects) {
    const inspected = neighboursOf(policy, endpoint).find((other) => {
      return other.inspects && other.host?.text === host?.text && shareProgram(policy, endpoint, other);
    });
    if (inspected && !endpoint.skipTls) {
      yield site.warning(
        `this endpoint allows no request where the one at line ${inspected.place.line} applies, which has rules`,
      );
    }
  } else if (path.endsWith("/**") && hasGlob(path.slice(0, -3))) {
    yield site
      .at("path")
      .warning('in an endpoint\'s "path", all before a final "/**" is literal text; move the pattern into rules');
  }
}

function* deadPath(endpoint: CompiledEndpoint, { matcher, effect, site }: WrittenRule): Generator<Problem> {
  const { path, method = "" } = matcher;
  if (path === undefined) return;
  const at = site.at("path");
  const why = whyPathNeverMatches(path);
  const slip = slipInPath(path);
  if (why !== undefined) {
    yield at.warning(`this rule can never match: ${why}`);
  } else if (slip !== undefined) {
    // Loading has said this of a deny rule already.
    if (effect === "allow") yield at.warning(slip);
  } else if (effect === "allow" && /%2F/.test(path) && !endpoint.allowEncodedSlash) {
    yield at.warning("this rule can never match: %2F needs allow_encoded_slash on the endpoint");
  } else if (!/[{\\]/.test(path) && !selectorsOverlap(endpoint.path ?? "", path)) {
    yield at.warning(`this rule can never match: it lies outside the endpoint's path, and is not relative to it`);
  }
  if (effect === "deny") return;

  // A deny rule that matches the pattern's own text at two depths takes in all that the pattern does.
  const samples = [path, path.replaceAll("**", "**/**")];
  const shadow = endpoint.deny.http.find(
    (rule) => [method.toUpperCase(), "*"].includes(rule.method) && rule.query.length === 0 && samples.every(rule.path),
  );
  if (shadow)
    yield site.warning(`this rule can never allow anything: the deny rule at line ${shadow.place.line} covers it`);
}

function* deadCalls({ spec, site, allow }: CompiledEndpoint, rules: readonly WrittenRule[]): Generator<Problem> {
  const versions = spec.mcp?.versions ?? DEFAULT_REVISIONS;
  for (const { matcher, site: at } of rules) {
    const { method } = matcher;
    if (method !== undefined && !hasGlob(method)) {
      const known = MCP_METHODS.get(method);
      if (!known) yield at.warning(`MCP defines no method "${method}"${didYouMean(method, [...MCP_METHODS.keys()])}`);
      else if (!known.revisions.some((revision) => versions.includes(revision))) {
        yield at.warning(
          `this rule can never match: a client does not send ${method} in the revisions of mcp.versions`,
        );
      }
    }
    const odd = globsOf(toolSelector(matcher)).find((tool) => !hasGlob(tool) && !STRICT_TOOL_NAME.test(tool));
    if (odd !== undefined && spec.mcp?.strict_tool_names !== false) {
      yield at.warning(`"${odd}" can never match while mcp.strict_tool_names is on`);
    }
  }
  if (versions.includes(STATELESS_REVISION)) return;
  for (const method of ["initialize", "notifications/initialized"]) {
    if (!allow.calls.some((rule) => rule.method(method)))
      yield site.note(`no rule here allows ${method}, which every client sends first`);
  }
}
