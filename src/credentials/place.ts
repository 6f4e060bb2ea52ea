/** Where the secret stands in a path template. */
export const SLOT = "{credential}";

/** The part of a request's head that a credential is declared to travel in. */
export interface Place {
  readonly kind: "header" | "query" | "path";
  /** The header's lower-case name, the parameter's name, or the path template. */
  readonly name: string;
}

export function describePlace({ kind, name }: Place): string {
  return { header: `the ${name} header`, query: `the query parameter ${name}`, path: `the path ${name}` }[kind];
}

/**
 * Cuts a path into what comes before the template's slot, what fills it and what follows. The template must match the
 * path's first segments, and a segment of just `*` matches any one.
 */
export function splitAtSlot(template: string, path: string): [before: string, slot: string, after: string] | undefined {
  const expected = template.split("/");
  const segments = path.split("/");
  if (segments.length < expected.length) return undefined;
  const at = expected.findIndex((segment) => segment.includes(SLOT));
  if (!expected.every((segment, index) => index === at || segment === "*" || segment === segments[index])) {
    return undefined;
  }

  const [lead = "", trail = ""] = (expected[at] as string).split(SLOT);
  const segment = segments[at] as string;
  if (!segment.startsWith(lead) || !segment.endsWith(trail)) return undefined;
  return [
    [...segments.slice(0, at), lead].join("/"),
    segment.slice(lead.length, segment.length - trail.length),
    [trail, ...segments.slice(at + 1)].join("/"),
  ];
}
