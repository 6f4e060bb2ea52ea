const STRAYS: readonly [RegExp, string][] = [
  [/^```/m, "remove this Markdown fence"],
  [/\u00a0/, "this is a no-break space; use a plain one"],
  [/^ *\/\//m, 'a comment starts with "#", not "//"'],
];

/** Likely causes of a syntax error in a pasted text, which a parser's own message would not name. */
export function strays(text: string): { offset: number; message: string }[] {
  return STRAYS.map(([pattern, message]) => ({ offset: text.search(pattern), message })).filter(
    ({ offset }) => offset >= 0,
  );
}
