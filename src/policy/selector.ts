import { anything, GlobError, linearMatcher, type Matcher, quote, translateClass } from "./glob.ts";
import { endsAgree, endsOf } from "./wildcards.ts";

const WILDCARD = /[*?[\]]/;

/**
 * The language of an endpoint's `path` and of credential bindings, which is not that of rules: `*` crosses slashes,
 * and `/v1/**` is a literal prefix that includes `/v1`. A malformed pattern matches only its own text.
 */
export function compileSelector(pattern: string): Matcher {
  if (selectsEverything(pattern)) return anything;
  if (pattern.endsWith("/**")) {
    const folder = pattern.slice(0, -2);
    const itself = pattern.slice(0, -3);
    return (path) => path.startsWith(folder) || path === itself;
  }
  const expression = WILDCARD.test(pattern) ? translate(pattern) : undefined;
  if (expression === undefined) return (path) => path === pattern;
  const matches = linearMatcher(expression);
  return (path) => path === pattern || matches(path);
}

export function selectsEverything(pattern: string): boolean {
  return pattern === "" || pattern === "**" || pattern === "/**";
}

/** Of the endpoints whose selectors match a path, the one with the highest value serves it. */
export function specificity(pattern: string): number {
  return pattern.replaceAll("*", "").length;
}

/** Whether some path could match both. It errs towards yes. */
export function selectorsOverlap(a: string, b: string): boolean {
  if (!WILDCARD.test(a) && a !== "") return compileSelector(b)(a);
  if (!WILDCARD.test(b) && b !== "") return compileSelector(a)(b);
  return endsAgree(endsOf(a, WILDCARD), endsOf(b, WILDCARD));
}

function translate(pattern: string): string | undefined {
  if (/[^/]\*\*|\*\*[^/]/.test(pattern)) return undefined;
  const characters = Array.from(pattern);
  let expression = "";
  for (let at = 0; at < characters.length;) {
    const character = characters[at++] as string;
    if (character === "*" && characters[at] === "*") {
      expression += "(?:.*/)?";
      at += 2;
    } else if (character === "[") {
      try {
        const members = translateClass(characters, at);
        expression += members.expression;
        at = members.end;
      } catch (error) {
        if (error instanceof GlobError) return undefined;
        throw error;
      }
    } else if (character === "*") expression += ".*";
    else expression += character === "?" ? "." : quote(character);
  }
  return expression;
}
