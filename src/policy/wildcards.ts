const WILDCARD = /[*?[\]{}]/;

/** The literal text before a pattern's first wildcard, and after its last. */
type Ends = readonly [start: string, end: string];

export function hasWildcard(pattern: string): boolean {
  return WILDCARD.test(pattern);
}

export function endsOf(pattern: string, wildcard = WILDCARD): Ends {
  const pieces = pattern.split(wildcard);
  return [pieces[0] ?? "", pieces.at(-1) ?? ""];
}

/** Whether two patterns could start and end alike. */
export function endsAgree(a: Ends, b: Ends): boolean {
  return (a[0].startsWith(b[0]) || b[0].startsWith(a[0])) && (a[1].endsWith(b[1]) || b[1].endsWith(a[1]));
}
