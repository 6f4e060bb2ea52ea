import type { Problem } from "../source/problem.ts";
import type { CompiledEndpoint } from "./endpoint.ts";
import { compileHostPattern, type HostPattern } from "./host-pattern.ts";
import type { MiddlewareEntry } from "./policy.ts";
import type { MiddlewareSpec } from "./schema.ts";
import type { Site } from "./site.ts";

const MAX_ENTRIES = 10;
const MAX_PATTERNS = 32;

export interface WrittenMiddleware {
  readonly key: string;
  readonly spec: MiddlewareSpec;
  readonly site: Site;
}

/** The entries in the order in which they run. Adds what is wrong with them to `problems`. */
export function compileMiddlewares(
  written: readonly WrittenMiddleware[],
  endpoints: readonly CompiledEndpoint[],
  problems: Problem[],
): MiddlewareEntry[] {
  const tooMany = written[MAX_ENTRIES];
  if (tooMany) problems.push(tooMany.site.error(`a policy may have at most ${MAX_ENTRIES} middleware entries`));
  const skipped = endpoints.filter((endpoint) => endpoint.skipTls);
  const orders = new Map<number, string>();

  const entries = written.map(({ key, spec, site }): MiddlewareEntry => {
    const { order = 0, config = {}, middleware } = spec;
    const rival = orders.get(order);
    if (rival === undefined) orders.set(order, key);
    else problems.push(site.at("order").error(`"${rival}" has order ${order} too; give each entry its own "order"`));

    const include = compilePatterns(spec.endpoints.include, site.at("endpoints", "include"), problems);
    const exclude = compilePatterns(spec.endpoints.exclude ?? [], site.at("endpoints", "exclude"), problems);
    if (include.length + exclude.length > MAX_PATTERNS) {
      problems.push(site.at("endpoints").error(`"include" and "exclude" may hold ${MAX_PATTERNS} patterns together`));
    }

    const failOpen = spec.on_error === "fail_open";
    const hidden = failOpen ? undefined : skipped.find(({ host }) => couldSelect(include, exclude, host));
    if (hidden) {
      const what = `${hidden.host?.text ?? "the endpoint"} (line ${hidden.place.line})`;
      problems.push(
        site.at("endpoints").error(`"${key}" must see all traffic, but ${what} has "tls: skip"; exclude that host`),
      );
    }

    const selects = (host: string): boolean =>
      include.some((pattern) => pattern.matches(host)) && !exclude.some((pattern) => pattern.matches(host));
    return { key, middleware, order, config, failOpen, selects, place: site.place };
  });
  return entries.sort((a, b) => a.order - b.order);
}

function compilePatterns(texts: readonly string[], site: Site, problems: Problem[]): HostPattern[] {
  return texts.flatMap((text, index) => {
    try {
      return compileHostPattern(text);
    } catch (error) {
      problems.push(site.at(index).error((error as Error).message));
      return [];
    }
  });
}

function couldSelect(include: HostPattern[], exclude: HostPattern[], host: HostPattern | undefined): boolean {
  const isExcluded = (pattern: HostPattern | undefined): boolean =>
    exclude.some(
      (out) => out.text === "**" || out.text === pattern?.text || (pattern?.literal && out.matches(pattern.text)),
    );
  return !isExcluded(host) && include.some((pattern) => (host?.overlaps(pattern) ?? true) && !isExcluded(pattern));
}
