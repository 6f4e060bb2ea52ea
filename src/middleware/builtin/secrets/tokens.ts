import { percentDecode } from "../../../http/placeholder.ts";
import type { Format } from "./formats.ts";
import { detectPrefixes, matchAt, type Follow } from "./prefixes.ts";
import type { Detector } from "./scanner.ts";

/** A prefix this long does not occur by chance, so it counts even in the middle of a word or of binary data. */
const DISTINCTIVE = 6;
/** These end in a letter or digit, and still leave the next character at the start of a word. */
const BEFORE_WORD = String.raw`\\[nrt]|\\u\w{4}|%[\dA-Fa-f]{2}|[[;]\d{0,3}m`;
/** How an alias for a credential placeholder goes on, after a prefix that imitates a token. */
const ALIAS = "OPENSHELL";

/** How URLs, forms and some JSON encoders spell the punctuation that tokens have. */
const ESCAPED = Object.entries({
  "+": "%2[Bb]",
  "/": String.raw`%2[Ff]|\\/`,
  "=": "%3[Dd]",
  ":": "%3[Aa]",
  '"': "%22",
  " ": "%20",
});
const UNFINISHED_ESCAPE = /(?:%\w?|\\)?$/y;
const CHARACTER = /%..|\\\/|[^]/g;

export function detectTokens(formats: readonly Format[]): Detector {
  const prefixes = new Map<string, Follow>();
  for (const format of formats) {
    for (const prefix of format.prefixes) {
      const follow = follower(format, prefix.length >= DISTINCTIVE);
      for (const spelling of [prefix, encodeURIComponent(prefix), prefix.replaceAll("/", "\\/")])
        prefixes.set(spelling, follow);
    }
  }
  return detectPrefixes(prefixes);
}

/** Each candidate costs at most the format's greatest length, so time stays linear. */
function follower({ name, alphabet, length: [min, max], shape, publicAfter }: Format, distinctive: boolean): Follow {
  const wordStart = new RegExp(`(?<![\\dA-Za-z${alphabet}])|(?<=${BEFORE_WORD})`, "y");
  const escapes = ESCAPED.filter(([plain]) => alphabet.includes(plain)).map(([, escape]) => `${escape}|`);
  const window = max + ALIAS.length + 1;
  const run = new RegExp(`(?:${escapes.join("")}(?!${ALIAS})[${alphabet}]){0,${window}}`, "y");

  return (text, start, end, last, found) => {
    if (!distinctive && matchAt(wordStart, text, start) === undefined) return start + 1;
    if (publicAfter !== undefined && text.endsWith(publicAfter, start)) return start + 1;

    const written = matchAt(run, text, end) ?? "";
    const plain = escapes.length > 0 ? percentDecode(written.replaceAll("\\/", "/")) : written;
    const unfinished = !last && matchAt(UNFINISHED_ESCAPE, text, end + written.length) !== undefined;
    if (unfinished && plain.length < window) return "wait";

    if (plain.length < min || (plain.length > max && !distinctive && !shape)) return start + 1;
    const [token, part] = shape ? (shape.exec(plain) ?? []) : [plain];
    if (token === undefined) return start + 1;

    const place = (length: number): number =>
      end + (plain === written ? length : (written.match(CHARACTER) ?? []).slice(0, length).join("").length);
    const stop = place(token.length);
    if (looksRandom(part ?? token)) found(part === undefined ? start : place(token.length - part.length), stop, name);
    return stop;
  };
}

/** Tells a token from the `xxxx` and `EXAMPLE` of documentation. */
function looksRandom(text: string): boolean {
  return new Set(text.slice(-64)).size >= 6 && !text.includes("EXAMPLE");
}
