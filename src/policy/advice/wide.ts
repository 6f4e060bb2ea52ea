import type { Problem } from "../../source/problem.ts";
import { slipInPath } from "../check-rules.ts";
import type { CompiledEndpoint, Entry } from "../endpoint.ts";
import { hasGlob } from "../glob.ts";
import type { HostPattern } from "../host-pattern.ts";
import type { Policy } from "../policy.ts";
import { type HttpRule, WEBSOCKET_TEXT, writtenRules } from "../rules.ts";
import { broadNeighbour } from "./neighbours.ts";

/** Country registries' usual second levels, and the best-known services that give anyone a name. */
const OPEN_DOMAIN =
  /^(?:(?:ac|co|com|edu|gov|net|or|org)\.[a-z]{2}|(?:s3\.|s3\.[\w-]+\.)?amazonaws\.com|appspot\.com|azurewebsites\.net|blob\.core\.windows\.net|cloudfront\.net|github\.io|herokuapp\.com|netlify\.app|ngrok\.io|ngrok-free\.app|pages\.dev|r2\.cloudflarestorage\.com|run\.app|trycloudflare\.com|vercel\.app|workers\.dev)$/;
const LAUNCHER = /\/(?:ba|da|z|fi)?sh$|\/(?:env|tmux|sshd|init|systemd)$/;

/** Lines that let more through than they seem to. */
export function* wideLines(policy: Policy, { site, programs, endpoints }: Entry): Generator<Problem> {
  for (const [index, pattern] of programs.patterns.entries()) {
    if (!LAUNCHER.test(pattern) || policy.ignoreBinaries) continue;
    yield site.at("binaries", index).warning(`every program that ${pattern} starts has this entry's access too`);
  }
  for (const endpoint of endpoints) {
    yield* wideDestination(endpoint);
    yield* denyGaps(endpoint);
    if (endpoint.inspects) yield* weakInspection(policy, endpoint);
  }
}

function* wideDestination({ host, allowedIps, site }: CompiledEndpoint): Generator<Problem> {
  if (host && takesInStrangers(host)) {
    yield site.at("host").warning(`anyone can own a host that matches ${host.text}, and receive what is sent there`);
  }
  if (!host) yield site.warning('without "host", any name is looked up in DNS, and a name can carry data out');
  for (const [index, [address, length]] of allowedIps.entries()) {
    if (length >= (address.kind() === "ipv4" ? 16 : 32)) continue;
    yield site
      .at("allowed_ips", index)
      .warning(`a /${length} is a very large range; list only the addresses that are needed`);
  }
}

function takesInStrangers({ text, literal }: HostPattern): boolean {
  if (literal) return false;
  const labels = text.split(".");
  const domain = labels.slice(labels.findLastIndex(hasGlob) + 1);
  return domain.length < 2 || OPEN_DOMAIN.test(domain.join("."));
}

function* denyGaps({ spec, site, allow, deny }: CompiledEndpoint): Generator<Problem> {
  for (const { effect, matcher, site: at } of writtenRules(spec, site)) {
    const { path, method = "" } = matcher;
    if (effect === "allow" || path === undefined || path.endsWith("}") || slipInPath(path)) continue;
    const [gap, message] = gapBeside(path);
    const applies = (rule: HttpRule): boolean =>
      (method === "*" || rule.method === "*" || rule.method === method.toUpperCase()) && rule.path(gap);
    if (gap.startsWith("/") && allow.http.some(applies) && !deny.http.some(applies))
      yield at.at("path").warning(message);
  }
}

/** A path that the author of this pattern probably meant to deny too. */
function gapBeside(path: string): [gap: string, message: string] {
  if (path.endsWith("/*")) return [`${path}/*`, `"*" stops at a slash; to deny all that lies below, write "${path}*"`];
  // Servers often treat `/admin` and `/admin/` as one resource, while rules do not.
  const bare = path.replace(/\/(?:\*\*)?$/, "");
  const twin = bare === path ? `${path}/` : bare;
  return [twin, `this does not deny ${twin}, which many servers take for the same resource`];
}

function* weakInspection(policy: Policy, endpoint: CompiledEndpoint): Generator<Problem> {
  const { site, path, inspects, allow } = endpoint;
  if (!endpoint.enforced)
    yield site.at("enforcement").warning("audit only logs: what the rules refuse here still goes through");
  if (inspects === "websocket") {
    if (endpoint.carriesGraphql || allow.http.some(({ method }) => method === WEBSOCKET_TEXT || method === "*")) return;
    yield site.note("text messages are refused here, but binary messages are not judged and pass");
  } else if (inspects !== "rest" && path !== undefined && !hasGlob(path) && !path.endsWith("/")) {
    const broad = broadNeighbour(policy, endpoint, "/");
    if (!broad || broad.deny.http.some((rule) => rule.path(`${path}/`))) return;
    yield site.warning(
      `the rest endpoint at line ${broad.place.line} allows POST ${path}/, which many servers take for ${path}; narrow it, or deny that path`,
    );
  }
}
