import * as fc from "fast-check";

/** Text joined from these pieces, which finds a parser's corners far sooner than random characters do. */
export function pieces(choices: string[], maxLength = 8): fc.Arbitrary<string> {
  return fc.array(fc.constantFrom(...choices), { maxLength, size: "max" }).map((parts) => parts.join(""));
}

/** The text with a few stretches replaced by these pieces. */
export function damaged(text: fc.Arbitrary<string>, choices: string[]): fc.Arbitrary<string> {
  const edits = fc.array(fc.tuple(fc.noBias(fc.nat()), fc.nat(6), pieces(choices, 2)), { minLength: 1, maxLength: 3 });
  return fc.tuple(text, edits).map(([whole, changes]) =>
    changes.reduce((result, [position, removed, added]) => {
      const at = position % (result.length + 1);
      return result.slice(0, at) + added + result.slice(at + removed);
    }, whole),
  );
}
