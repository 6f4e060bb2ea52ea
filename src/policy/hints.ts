import { createHash } from "node:crypto";
import { Document, isMap, isScalar, visit } from "yaml";
import { type Authority, isAddress } from "../http/authority.ts";
import { type CompiledEndpoint, nameOf } from "./endpoint.ts";
import type { Grant } from "./grant.ts";
import type { Policy } from "./policy.ts";
import type { EndpointSpec } from "./schema.ts";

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
    .map((endpoint) => comment(`Set this on ${nameOf(endpoint)}:`) + toYaml(settings(endpoint), endpoint.place.column))
    .join("");
}

function entryHint(policy: Policy, { name, entry }: Grant & { kind: "entry" }): string {
  // The suffix keeps two hints for one host from clashing.
  let key = `${name.slice(0, 60)}_${createHash("sha256").update(JSON.stringify(entry)).digest("hex").slice(0, 4)}`;
  while (policy.entries.has(key)) key += "_";

  const [sibling] = policy.entries.values();
  if (!sibling || sibling.site.inProfile) {
    return comment("Set this in the policy:") + toYaml({ network_policies: { [key]: entry } }, 1);
  }
  return comment('Add this entry under "network_policies:":') + toYaml({ [key]: entry }, sibling.site.place.column);
}

function rulesHint({ endpoint, rules }: Grant & { kind: "rules" }): string {
  if (endpoint.spec.access !== undefined) {
    return comment(`Replace "access" in ${nameOf(endpoint)} with:`) + toYaml({ rules }, endpoint.place.column);
  }
  const dashColumn = endpoint.site.at("rules", 0).place.column - "- ".length;
  return comment(`Add this under "rules:" in ${nameOf(endpoint)}:`) + toYaml(rules, dashColumn);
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
