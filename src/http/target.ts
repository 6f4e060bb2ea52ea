import { limitHint, type Limits } from "./limits.ts";
import { AFTER_PREFIX, hasMarker, MARKER, percentDecode } from "./placeholder.ts";
import { type Refusal, refuse } from "./refusal.ts";

/** A request target in origin form, with the ways in which a server might read its path. */
export interface Target {
  readonly kind: "target";
  /** What is forwarded: only dot segments and escapes of unreserved characters are normalised. */
  readonly path: string;
  /** As sent, without the `?`. */
  readonly query: string | undefined;
  /** What rules, logs and bindings see: one spelling per byte, no `;parameters`, no empty segments, no placeholders. */
  readonly canonical: string;
  /**
   * Servers disagree about `;parameters`, empty segments and `\`. These are the readings other than the canonical
   * one, spelt as it is. Whatever grants something by path must hold for each of them too.
   */
  readonly readings: readonly string[];
  /** The further readings of a server that takes `%2F` or `%5C` for a separator. Whatever denies must see them. */
  readonly splitReadings: readonly string[];
  /** Whether the path holds `%2F`. */
  readonly encodedSlash: boolean;
}

/** Stands for a credential placeholder. A request cannot forge it, since its own brackets are always escaped. */
export const MASK = "[CREDENTIAL]";

const NONE: readonly string[] = Object.freeze([]);
const MOST_READINGS = 64;
const FORBIDDEN = /[^!"$-~]/;
/** Anything that could make a path differ from its canonical form. */
const IRREGULAR = /[^\w.~!$&'()*+,=:@/-]|\/[./]/;
const BAD_ESCAPE = /%(?![2-9a-f][0-9a-f])|%7f/i;
const HIDDEN_DOT_SEGMENT = /(?:^|\\|%2f|%5c)\.\.?(?:$|[\\;]|%2f|%5c|%3b)/i;
const PLACEHOLDER = new RegExp(`${MARKER}\\w*|(?<![\\w.~-])[\\w.~-]*${AFTER_PREFIX.source}\\w*`, "g");

export function parseTarget(text: string, limits: Limits): Target | Refusal {
  const mark = text.indexOf("?");
  const sent = mark === -1 ? text : text.slice(0, mark);
  const query = mark === -1 ? undefined : text.slice(mark + 1);
  if (sent.length > limits.path_bytes) {
    return { ...invalid("the path is too long", limitHint(limits, "path_bytes")), cause: "limit" };
  }
  if (!sent.startsWith("/")) return invalid('it does not start with "/"', "Send a path such as /index.html.");

  const regular = !IRREGULAR.test(sent) && !hasMarker(sent);
  if ((!regular && FORBIDDEN.test(sent)) || (query !== undefined && FORBIDDEN.test(query))) {
    return invalid('it holds a space, a control character, a non-ASCII byte or "#"', "Percent-encode such bytes.");
  }
  if (!regular) return parseIrregular(sent, query);
  return {
    kind: "target",
    path: sent,
    query,
    canonical: sent,
    readings: NONE,
    splitReadings: NONE,
    encodedSlash: false,
  };
}

export function formatTarget({ path, query }: Pick<Target, "path" | "query">): string {
  return query === undefined ? path : `${path}?${query}`;
}

function parseIrregular(sent: string, query: string | undefined): Target | Refusal {
  if (BAD_ESCAPE.test(sent)) {
    return invalid("the path has a malformed escape or an escaped control character", 'Write a literal "%" as %25.');
  }
  const path = removeDotSegments(decodeWhere(sent, /[\w.~-]/));
  if (typeof path !== "string") return path;

  const spelt = spell(path);
  const canonical = finish(mergeSlashes(dropAllParameters(spelt)));
  const readings = everyReading(spelt, COMMON_HABITS);
  const splitReadings = /%2F|%5C/.test(spelt) ? everyReading(spelt, ALL_HABITS) : NONE;
  if (!readings || !splitReadings) {
    return invalid("servers could read the path in too many ways", 'Do not mix ";", "//", "\\" and their escapes.');
  }
  return {
    kind: "target",
    path,
    query,
    canonical,
    readings: readings.filter((reading) => reading !== canonical),
    splitReadings: splitReadings.filter((reading) => !readings.includes(reading)),
    encodedSlash: spelt.includes("%2F"),
  };
}

/** Decodes the escapes of the characters that `plain` matches. */
function decodeWhere(path: string, plain: RegExp): string {
  return path.replace(/%../g, (escape) => {
    const character = percentDecode(escape);
    return plain.test(character) ? character : escape;
  });
}

function removeDotSegments(path: string): string | Refusal {
  const segments = path.slice(1).split("/");
  const kept: string[] = [];
  for (const segment of segments) {
    if (segment === "..") {
      // Empty segments go with it, as they are not in the canonical path.
      const parent = kept.findLastIndex((name) => dropAllParameters(name) !== "");
      if (parent === -1) return invalid('".." leads out of the root', 'Send the path without "..".');
      kept.length = parent;
    } else if (segment !== ".") {
      if (HIDDEN_DOT_SEGMENT.test(segment)) {
        return invalid(
          'some servers would read a part of the path as "." or ".."',
          "Send the path that it stands for.",
        );
      }
      kept.push(segment);
    }
  }
  if (segments.at(-1) === "." || segments.at(-1) === "..") kept.push("");
  return `/${kept.join("/")}`;
}

/** The canonical spelling, except that `;` and `\` stay apart from their escapes until `finish`. */
function spell(path: string): string {
  return decodeWhere(path, /[!$&'()*+,=:@]/)
    .replace(/%..|[^\w.~!$&'()*+,=:@/;\\-]/g, (text) => (text.length === 1 ? encodeURI(text) : text.toUpperCase()))
    .replace(/%..|[^%]+/g, (text) => (text.startsWith("%") ? text : text.replace(PLACEHOLDER, MASK)));
}

function finish(path: string): string {
  return path.replaceAll("%3B", ";").replaceAll("\\", "%5C");
}

type Habit = (path: string) => string;

const dropParameters: Habit = (path) => path.replace(/;[^/]*/g, "");
const dropAllParameters: Habit = (path) => path.replace(/(?:;|%3b)[^/]*/gi, "");
const mergeSlashes: Habit = (path) => path.replace(/\/{2,}/g, "/");
const splitAtBackslashes: Habit = (path) => path.replaceAll("\\", "/");
const splitAtEncodedSlashes: Habit = (path) => path.replaceAll("%2F", "/");
const splitAtEncodedBackslashes: Habit = (path) => path.replaceAll("%5C", "/");
const COMMON_HABITS = [dropParameters, dropAllParameters, mergeSlashes, splitAtBackslashes];
const ALL_HABITS = [...COMMON_HABITS, splitAtEncodedSlashes, splitAtEncodedBackslashes];

/** What any of the habits, in any order, make of the path. Undefined if that is more than is worth judging. */
function everyReading(path: string, habits: readonly Habit[]): string[] | undefined {
  const found = new Set([path]);
  for (const reading of found) {
    for (const habit of habits) found.add(habit(reading));
    if (found.size > MOST_READINGS) return undefined;
  }
  return [...new Set([...found].map(finish))];
}

function invalid(why: string, hint: string): Refusal {
  const detail = `the request target is not valid: ${why}`;
  return refuse({ cause: "malformed", status: 400, error: "invalid_request_target", detail, hint });
}
