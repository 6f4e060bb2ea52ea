import { isDeepStrictEqual } from "node:util";
import type { CompiledEndpoint } from "../policy/endpoint.ts";
import { grant, grantCopy, type EntryData, type Grant } from "../policy/grant.ts";
import type { Policy, Visit } from "../policy/policy.ts";
import type { EndpointSpec, MatcherSpec } from "../policy/schema.ts";
import { foldPath } from "./fold.ts";
import type { Need } from "./needs.ts";
import { refusingEncodedSlash } from "./standing.ts";
import type { Edit, YamlText } from "./yaml-text.ts";

/** Works out where in one version of a policy's text each need is best met. */
export class Planner {
  readonly #policy: Policy;
  readonly #text: YamlText;
  readonly #keys: Set<string>;
  /** Edits to one endpoint from two needs would each be made without knowing of the other. */
  readonly #touched = new Set<CompiledEndpoint>();

  constructor(policy: Policy, text: YamlText) {
    this.#policy = policy;
    this.#text = text;
    this.#keys = new Set(policy.entries.keys());
  }

  /** Undefined if the need has to wait for the next version. */
  plan({ authority, caller, attempts, encodedSlashes }: Need): Edit[] | undefined {
    const visit = { policy: this.#policy, authority, caller };
    // The flag comes first, as endpoints that are added later copy it.
    const slashed = [...new Set(encodedSlashes.flatMap((path) => refusingEncodedSlash(visit, path)))];
    if (slashed.length > 0) return this.#allowEncodedSlash(visit, slashed);

    const grants = grant(visit, attempts, foldPath).filter(
      (each) => each.kind === "entry" || this.#canEdit(each.endpoint),
    );
    return this.#amending(
      grants.flatMap((each) => (each.kind === "rules" ? [each.endpoint] : [])),
      () => grants.flatMap((each) => (each.kind === "rules" ? amend(each) : this.#place(visit, each))),
    );
  }

  #allowEncodedSlash(visit: Visit, endpoints: readonly CompiledEndpoint[]): Edit[] | undefined {
    const add = { allow_encoded_slash: true };
    // An endpoint that says `false` has given its answer.
    if (endpoints.some(({ spec }) => spec.allow_encoded_slash === false)) return [];
    const provided = endpoints.find(({ site }) => site.inProfile);
    if (provided)
      return grantCopy(visit, provided, add).flatMap((copy) => (copy.kind === "entry" ? this.#place(visit, copy) : []));
    return this.#amending(endpoints, () => endpoints.map(({ site }) => ({ path: site.path, add })));
  }

  #amending(endpoints: readonly CompiledEndpoint[], edits: () => Edit[]): Edit[] | undefined {
    if (!endpoints.every((endpoint) => this.#canEdit(endpoint))) return [];
    if (endpoints.some((endpoint) => this.#touched.has(endpoint))) return undefined;
    for (const endpoint of endpoints) this.#touched.add(endpoint);
    return edits();
  }

  /** Beside what the same program already has at that destination, or else in an entry of its own. */
  #place(visit: Visit, { name, entry }: Grant & { kind: "entry" }): Edit[] {
    const { host, port } = visit.authority;
    const patterns = entry.binaries.map(({ path }) => path);
    const siblings = this.#policy.endpointsAt(visit.authority).filter((endpoint) => {
      const sameProgram = this.#policy.ignoreBinaries || isDeepStrictEqual(endpoint.programs.patterns, patterns);
      return sameProgram && endpoint.spec.host === host && endpoint.spec.port === port && this.#canEdit(endpoint);
    });
    const endpoints = withDenyRules(visit, entry);

    const [sibling] = siblings;
    if (!sibling) return [{ path: ["network_policies"], add: { [this.#freeKey(name)]: { ...entry, endpoints } } }];
    return endpoints.map((spec) => {
      const twin = siblings.find(
        (other) => other.spec.rules && isDeepStrictEqual(settings(other.spec), settings(spec)),
      );
      return twin && spec.rules && !spec.deny_rules
        ? { path: [...twin.site.path, "rules"], add: spec.rules }
        : { path: sibling.site.path.slice(0, -1), add: [spec] };
    });
  }

  #canEdit({ site }: CompiledEndpoint): boolean {
    return !site.inProfile && this.#text.canEdit([...site.path, "rules"]);
  }

  #freeKey(name: string): string {
    const stem = `learned_${name.slice(0, 60)}`;
    let key = stem;
    for (let count = 2; this.#keys.has(key); count++) key = `${stem}_${count}`;
    this.#keys.add(key);
    return key;
  }
}

function amend({ endpoint: { spec, site }, rules }: Grant & { kind: "rules" }): Edit {
  if (spec.access !== undefined) return { path: site.path, add: { rules }, replacing: "access" };
  return { path: [...site.path, "rules"], add: rules };
}

/** A deny rule binds only its own entry's programs, and a `*` for an id must not reach past it for another. */
function withDenyRules({ policy, authority, caller }: Visit, entry: EntryData): EndpointSpec[] {
  const own = policy.endpointsFor(authority, caller);
  const all = policy.endpointsAt(authority);
  return entry.endpoints.map((spec) => {
    if (!spec.rules || spec.deny_rules || spec.protocol !== "rest") return spec;
    const denied = (endpoints: readonly CompiledEndpoint[]): MatcherSpec[] =>
      endpoints
        .filter(({ inspects, path }) => inspects === "rest" && (path === undefined || path === spec.path))
        .flatMap((endpoint) => endpoint.spec.deny_rules ?? []);
    const missing = new Map(denied(all).map((rule) => [JSON.stringify(rule), rule]));
    for (const rule of denied(own)) missing.delete(JSON.stringify(rule));
    return missing.size > 0 ? { ...spec, deny_rules: [...missing.values()] } : spec;
  });
}

function settings({ rules: _rules, deny_rules: _denied, ...rest }: EndpointSpec): unknown {
  return JSON.parse(JSON.stringify(rest));
}
