import { hash } from "node:crypto";
import type { z } from "zod";
import { isMap, type Path, type SourceDocument, validate } from "../source/document.ts";
import { hasErrors, type Problem, sortProblems } from "../source/problem.ts";
import { listOf } from "../source/suggest.ts";
import { parseYaml } from "../source/yaml.ts";
import { checkEndpoint } from "./check-endpoint.ts";
import { checkGlob } from "./check-rules.ts";
import { checkConflicts } from "./conflicts.ts";
import { compileEndpoint, type Entry } from "./endpoint.ts";
import { compileMiddlewares, type WrittenMiddleware } from "./middlewares.ts";
import { Policy } from "./policy.ts";
import { canMatchProgram, Programs } from "./programs.ts";
import * as schemas from "./schema.ts";
import { Site } from "./site.ts";

/** An entry from a provider's profile. `path` leads to a map with `endpoints` and `binaries`. */
export interface ExtraEntry {
  readonly key: string;
  readonly document: SourceDocument;
  readonly path: Path;
}

interface LoadOptions {
  /** Every entry applies to every caller. */
  readonly ignoreBinaries?: boolean | undefined;
  /** False where no caller can ever be identified. */
  readonly identifiesCallers?: boolean | undefined;
  readonly extraEntries?: readonly ExtraEntry[] | undefined;
  /** Follows symbolic links. Undefined means that there is no such file. */
  readonly realPath?: ((path: string) => string | undefined) | undefined;
}

interface Dialect {
  readonly endpoint: z.ZodType<schemas.EndpointSpec>;
  readonly binary: z.ZodType<schemas.BinarySpec>;
}

const POLICY: Dialect = { endpoint: schemas.endpointSchema, binary: schemas.binarySchema };
const PROFILE: Dialect = { endpoint: schemas.profileEndpointSchema, binary: schemas.profileBinarySchema };
const RESERVED_PREFIX = "_provider_";

/** Gives a policy only if there is no error. `problems` also holds what is worth saying at start-up. */
export async function loadPolicy(
  text: string,
  file: string,
  options: LoadOptions = {},
): Promise<{ policy: Policy | undefined; problems: Problem[] }> {
  const { document, problems: syntax } = parseYaml(text, file, holdsText);
  if (!document) return { policy: undefined, problems: syntax };
  const root = new Site(document);
  if (document.value === null) {
    return { policy: undefined, problems: [root.error('the file is empty; a policy starts with "version: 1"')] };
  }

  // From here on, each part that fits the schema is checked further, whatever is wrong with the others.
  const { problems } = validate(document, schemas.policySchema);
  const entries: Entry[] = [];
  for (const [key, site] of members(root.at("network_policies"))) {
    if (key.startsWith(RESERVED_PREFIX))
      problems.push(site.error(`keys that start with ${RESERVED_PREFIX} are reserved`));
    entries.push(compileEntry(key, site, POLICY, options, problems));
  }
  for (const { key, document: profile, path } of options.extraEntries ?? []) {
    problems.push(...validate(profile, schemas.profileEntrySchema, path).problems);
    entries.push(compileEntry(key, new Site(profile, path), PROFILE, options, problems));
  }
  const endpoints = entries.flatMap((entry) => entry.endpoints);
  for (const problem of checkConflicts(endpoints)) problems.push(problem);
  const middlewares = compileMiddlewares(writtenMiddlewares(root), endpoints, problems);
  if (hasErrors(problems)) return { policy: undefined, problems: tidy(problems) };

  const readsGraphql = endpoints.some((endpoint) => endpoint.inspects === "graphql" || endpoint.carriesGraphql);
  const policy = new Policy({
    root,
    hash: hash("sha256", JSON.stringify(document.value)),
    entries,
    middlewares,
    ignoreBinaries: options.ignoreBinaries === true,
    readDocument: readsGraphql ? (await import("./protocols/graphql-document.ts")).readDocument : undefined,
  });
  return {
    policy,
    problems: tidy([...problems, ...unenforcedSections(root), ...nothingAllowed(root, entries, options)]),
  };
}

/** Where a bare number is text, as in `query: { version: 1.10 }`. */
function holdsText([section, , entryKey, , endpointKey]: Path): boolean {
  if (section === "process") return true;
  return (
    section === "network_policies" && (entryKey === "name" || endpointKey === "rules" || endpointKey === "deny_rules")
  );
}

function members(site: Site): [string, Site][] {
  const { value } = site;
  return isMap(value) ? Object.keys(value).map((key) => [key, site.at(key)]) : [];
}

function wellFormedItems<T>(site: Site, schema: z.ZodType<T>): [T, Site][] {
  const { value } = site;
  return (Array.isArray(value) ? value : []).flatMap((item, index): [T, Site][] => {
    const { data } = schema.safeParse(item);
    return data === undefined ? [] : [[data, site.at(index)]];
  });
}

function compileEntry(key: string, site: Site, dialect: Dialect, options: LoadOptions, problems: Problem[]): Entry {
  const passes = (checks: Iterable<Problem>): boolean => {
    const found = [...checks];
    for (const problem of found) problems.push(problem);
    return !hasErrors(found);
  };
  const patterns = wellFormedItems(site.at("binaries"), dialect.binary)
    .filter(([binary, at]) => passes(checkBinary(binary, at)))
    .map(([binary]) => binary.path);
  const programs = new Programs(patterns, options.realPath);
  const endpoints = wellFormedItems(site.at("endpoints"), dialect.endpoint)
    .filter(([spec, at]) => passes(checkEndpoint(spec, at)))
    .map(([spec, at]) => compileEndpoint(spec, at, key, programs));
  return { key, site, programs, endpoints };
}

function* checkBinary({ path, harness }: schemas.BinarySpec, site: Site): Generator<Problem> {
  if (path.includes("*")) yield* checkGlob(path, site.at("path"));
  if (harness !== undefined) yield site.at("harness").warning('"harness" has no effect');
}

function writtenMiddlewares(root: Site): WrittenMiddleware[] {
  return members(root.at("network_middlewares")).flatMap(([key, site]) => {
    const { data: spec } = schemas.middlewareSchema.safeParse(site.value);
    return spec ? [{ key, spec, site }] : [];
  });
}

function* unenforcedSections(root: Site): Generator<Problem> {
  const sections = ["filesystem_policy", "landlock", "process"].filter((key) => root.at(key).value);
  if (sections[0] !== undefined) {
    yield root
      .at(sections[0])
      .note(`only the network is governed by this policy; not enforced: ${listOf(sections, "and")}`);
  }
  const compatibility = root.at("landlock", "compatibility");
  if (compatibility.value && compatibility.value !== "best_effort" && compatibility.value !== "hard_requirement") {
    yield compatibility.warning('OpenShell 0.1 accepts only best_effort or hard_requirement as "compatibility"');
  }
}

function* nothingAllowed(root: Site, entries: readonly Entry[], options: LoadOptions): Generator<Problem> {
  const site = root.at("network_policies");
  const live = entries.filter((entry) => entry.endpoints.length > 0).map((entry) => entry.programs);
  if (live.length === 0) {
    yield site.warning("the policy has no endpoints, so all traffic is refused");
    return;
  }
  if (options.ignoreBinaries || live.some((programs) => programs.everyone)) return;

  const { identifiesCallers = true, realPath = (path) => path } = options;
  const canRun = (pattern: string): boolean =>
    canMatchProgram(pattern) && (pattern.includes("*") || realPath(pattern) !== undefined);
  if (identifiesCallers && live.some((programs) => programs.patterns.some(canRun))) return;
  const why = identifiesCallers
    ? '"binaries" lists no program that is on this machine'
    : "programs cannot be identified here";
  yield site.warning(
    `no entry can match any caller: ${why}. Write { path: "/**" } for every program, or pass --ignore-binaries`,
  );
}

/** Sorted, with each warning that repeats said once. */
function tidy(problems: readonly Problem[]): Problem[] {
  const counts = new Map<string, number>();
  const firsts = sortProblems(problems).filter(({ severity, message }) => {
    if (severity === "error") return true;
    counts.set(message, (counts.get(message) ?? 0) + 1);
    return counts.get(message) === 1;
  });
  return firsts.map((problem) => {
    const count = counts.get(problem.message) ?? 1;
    return count === 1 ? problem : { ...problem, message: `${problem.message} (${count} places)` };
  });
}
