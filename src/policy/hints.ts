import { hash } from "node:crypto";
import { Document, isMap, isScalar, visit } from "yaml";
import { type Authority, isAddress } from "../http/authority.ts";
import { type CompiledEndpoint, nameOf } from "./endpoint.ts";
import type { Grant } from "./grant.ts";
import type { Policy } from "./policy.ts";
import type { EndpointSpec } from "./schema.ts";
import { Site } from "./site.ts";

/** Names that usually stand for the machine that the proxy runs on. */
export const LOCAL_NAMES: ReadonlySet<string> = new Set([
  "localhost",
  "host.openshell.internal",
  "host.containers.internal",
  "host.docker.internal",
]);

/** A hint is YAML, so its prose is a comment. */
export function comment(text: string): string {
  return `# ${text}\n`;
}

export function blockedAddressHint({ host }: Authority): string {
  const remedy = isAddress(host)
    ? "allow a name instead, and start Sallyport with --resolve NAME=127.0.0.1"
    : `start Sallyport with --resolve ${host}=127.0.0.1`;
  return comment(
    `A policy alone never reaches loopback, link-local or metadata addresses. For a service on this machine, ${remedy}`,
  );
}

/** The grants as text to paste, indented as the policy is. */
export function grantHint(policy: Policy, grants: readonly Grant[]): string {
  if (grants.length === 0)
    return comment("No rule can be suggested: none can name this exactly, or the path belongs to another protocol.");
  return grants.map((grant) => (grant.kind === "entry" ? entryHint(policy, grant) : rulesHint(grant))).join("");
}

export function settingHint(
  endpoints: readonly CompiledEndpoint[],
  settings: (endpoint: CompiledEndpoint) => EndpointSpec,
): string {
  return endpoints
    .map((endpoint) => comment(`Set this on ${nameOf(endpoint)}:`) + members(settings(endpoint), endpoint))
    .join("");
}

function entryHint(policy: Policy, { name, entry }: Grant & { kind: "entry" }): string {
  // The suffix keeps two hints for one host from clashing.
  let key = `${name.slice(0, 60)}_${hash("sha256", JSON.stringify(entry)).slice(0, 4)}`;
  while (policy.entries.has(key)) key += "_";

  const [sibling] = policy.entries.values();
  if (!sibling || sibling.site.inProfile) {
    return comment("Set this in the policy:") + toYaml({ network_policies: { [key]: entry } }, 1);
  }
  if (new Site(sibling.site.document, ["network_policies"]).isBracketed) {
    return comment('Add this entry after the "{" of "network_policies":') + `${inside({ [key]: entry })},\n`;
  }
  return comment('Add this entry under "network_policies:":') + toYaml({ [key]: entry }, sibling.site.place.column);
}

function rulesHint({ endpoint, rules }: Grant & { kind: "rules" }): string {
  if (endpoint.spec.access !== undefined) {
    return comment(`Replace "access" in ${nameOf(endpoint)} with:`) + members({ rules }, endpoint);
  }
  if (endpoint.site.at("rules").isBracketed) {
    return comment(`Add this after the "[" of "rules" in ${nameOf(endpoint)}:`) + `${inside(rules)},\n`;
  }
  const dashColumn = endpoint.site.at("rules", 0).place.column - "- ".length;
  return comment(`Add this under "rules:" in ${nameOf(endpoint)}:`) + toYaml(rules, dashColumn);
}

/** Keys and values in the style of the endpoint that they are for. */
function members(data: object, { site, place }: CompiledEndpoint): string {
  return site.isBracketed ? `${inside(data)}\n` : toYaml(data, place.column);
}

/** What stands between the outer braces or brackets. JSON also reads as YAML there, so it suits both kinds of file. */
function inside(data: object): string {
  return JSON.stringify(data).slice(1, -1);
}

/** Policy data as people write it: a rule or a list of words on one line. */
export function toYaml(data: unknown, column: number): string {
  const document = new Document(data, { aliasDuplicateObjects: false, compat: "yaml-1.1" });
  visit(document, {
    Pair(_, { key, value }) {
      if (isScalar(key) && key.value === "allow" && isMap(value)) value.flow = true;
    },
    Seq(_, list) {
      list.flow = list.items.every(isScalar);
    },
  });
  return document.toString({ lineWidth: 0 }).replace(/^(?=.)/gm, " ".repeat(Math.max(0, column - 1)));
}
