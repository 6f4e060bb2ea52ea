import { createHmac } from "node:crypto";
import { AFTER_PREFIX, MARKER, SHAPED_MARKER } from "../http/placeholder.ts";

/** A random secret, kept in the state folder, from which placeholders are derived. */
export type PlaceholderKey = string;

/** A placeholder as it stands in some text. */
export interface Token {
  readonly start: number;
  readonly end: number;
  /** What follows the marker. It is empty if the token is malformed. */
  readonly handle: string;
}

const TOKENS = new RegExp(`(${MARKER}|${AFTER_PREFIX.source})((?:(?!${MARKER})\\w){0,512})`, "g");
const ALIAS_CHARACTER = /[\w.~-]/;

/** One handle says nothing about another, and is the same for as long as the key and `identity` are. */
export function makeHandle(
  key: PlaceholderKey,
  identity: readonly unknown[],
  variable: string,
  prefix: string | undefined,
): string {
  const digits = createHmac("sha256", key)
    .update(JSON.stringify([...identity, variable]))
    .digest("hex");
  // A variable's name has underscores, which a client that checks its token may not allow.
  return prefix === undefined ? `s${digits}_${variable}` : `s${digits}`;
}

export function formatPlaceholder(handle: string, prefix: string | undefined): string {
  return prefix === undefined ? MARKER + handle : prefix + SHAPED_MARKER + handle;
}

/** The variable that a handle names, whether or not it was ever issued. It is empty for a shaped one. */
export function variableOf(handle: string): string {
  return handle.replace(/^(?:v\d+_|s[0-9a-z]{64}_?)/, "");
}

/** The first token at or after `from`. `prefixOf` gives the shape that a handle was issued with. */
export function nextToken(
  text: string,
  from: number,
  prefixOf: (handle: string) => string | undefined,
): Token | undefined {
  TOKENS.lastIndex = from;
  const match = TOKENS.exec(text);
  if (!match) return undefined;
  const handle = match[2] as string;
  const end = match.index + match[0].length;
  if (match[1] === MARKER) return { start: match.index, end, handle };

  // An issued shape is replaced exactly. Any other alias reaches as far left as its characters do.
  const prefix = prefixOf(handle);
  let start = match.index;
  if (prefix !== undefined && start - prefix.length >= from && text.endsWith(prefix, start)) start -= prefix.length;
  else while (start > from && ALIAS_CHARACTER.test(text.charAt(start - 1))) start--;
  const wellFormed = start < match.index && !ALIAS_CHARACTER.test(text.charAt(end));
  return { start, end, handle: wellFormed ? handle : "" };
}
