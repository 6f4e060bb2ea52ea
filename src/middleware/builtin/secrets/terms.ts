import { ALIAS_MARKER, MARKER } from "../../../http/placeholder.ts";
import { detectPrefixes, matchAt, type Follow } from "./prefixes.ts";
import type { Detector } from "./scanner.ts";

const TERM = "term";

const PLACEHOLDER_REST = /\w{0,256}/y;
const ISSUED = /^s[\da-f]{64}_/;

/** Finds the operator's own terms, as written and as JSON, a URL or a form would spell them. */
export function detectTerms(terms: readonly string[]): Detector {
  const prefixes = new Map<string, Follow>(terms.flatMap(spellings).map((spelling) => [spelling, report]));
  // A term such as "TOKEN" must not break the placeholder that holds it.
  for (const marker of [MARKER, ALIAS_MARKER].flatMap(spellings)) prefixes.set(marker, skipPlaceholder);
  return detectPrefixes(prefixes);
}

const report: Follow = (_text, start, end, _last, found) => {
  found(start, end, TERM);
  return end;
};

const skipPlaceholder: Follow = (text, _start, end, last) => {
  const rest = matchAt(PLACEHOLDER_REST, text, end) ?? "";
  if (!last && end + rest.length === text.length) return "wait";
  return ISSUED.test(rest) ? end + rest.length : end;
};

function spellings(term: string): string[] {
  const json = JSON.stringify(term).slice(1, -1);
  const asciiJson = json.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const form = new URLSearchParams({ "": term }).toString().slice(1);
  const all = [term, json, asciiJson, json.replaceAll("/", "\\/"), encodeURIComponent(term), form];
  return all.map((text) => Buffer.from(text).toString("latin1"));
}
