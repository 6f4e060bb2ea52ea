import { matchAt, unfinishedLiteral } from "./prefixes.ts";
import type { Detector } from "./scanner.ts";

export const PRIVATE_KEY = "private_key";

const DASHES = "-----";
const BEGIN = `${DASHES}BEGIN`;
const HEADER = /-----BEGIN(?:[ +]|%20)(?:\w{1,9}(?:[ +]|%20))?PRIVATE(?:[ +]|%20)KEY(?:(?:[ +]|%20)BLOCK)?-----/y;
const UNFINISHED_HEADER = /-----BEGIN[\w +%]{0,48}-{0,4}$/y;

/** Base64, with the escapes that JSON and URL encoders put into it. */
const LINE = /(?:[\dA-Za-z+/=]|\\{1,4}(?:\/|u00(?:2[BbFf]|3[Dd]))|%(?:2[BbFf]|3[Dd])){1,8192}/y;
const SEPARATOR = /\\{1,4}[nrt]|%[\dA-Fa-f]{2}|[^]/y;
const LINE_END = /[\r\n]|\\{1,4}[nr]|%0[AaDd]|(?<==|%3[Dd])/y;
const UNFINISHED_ESCAPE = /(?:\\{1,4}(?:u\w{0,3})?|%\w?|-{1,4})$/;

const FULL_LINE = 40;
/** Room for the header fields of an encrypted or PGP key, and then for a line number, an indent or a diff's sign. */
const GAP_BEFORE_KEY = 256;
const GAP_BETWEEN_LINES = 96;

const unfinishedBegin = unfinishedLiteral([BEGIN]);

/**
 * Finds PEM, OpenSSH and PGP private keys in one stream. It masks them line by line and leaves what lies between,
 * so a key is found however it is quoted or cut off, the text around it stays valid, and nothing waits for its end.
 */
export function detectPrivateKeys(): Detector {
  /** How far off the next line may start. Positive only inside a key. */
  let reach = 0;
  let lines = 0;

  return (text, from, last, found) => {
    let at = from;
    while (at < text.length) {
      if (reach <= 0) {
        const begin = text.indexOf(BEGIN, at);
        if (begin === -1) return last ? text.length : unfinishedBegin(text, at);
        const header = matchAt(HEADER, text, begin);
        if (!header && !last && matchAt(UNFINISHED_HEADER, text, begin)) return begin;
        at = begin + (header ?? BEGIN).length;
        reach = header ? GAP_BEFORE_KEY : 0;
        lines = 0;
        continue;
      }
      if (text.startsWith(DASHES, at)) {
        reach = 0;
        continue;
      }

      const line = matchAt(LINE, text, at);
      const end = at + (line ?? matchAt(SEPARATOR, text, at) ?? "").length;
      const settled = last ? Infinity : text.length - (UNFINISHED_ESCAPE.exec(text.slice(-8))?.[0].length ?? 0);
      if (line ? end >= settled : at >= settled) return at;

      if (line && line.length >= FULL_LINE && (lines > 0 || /[A-Z]/.test(line))) {
        found(at, end, lines++ === 0 ? PRIVATE_KEY : undefined);
        reach = GAP_BETWEEN_LINES;
      } else if (line && lines > 0 && line.length >= 4 && matchAt(LINE_END, text, end) !== undefined) {
        found(at, end, undefined);
        reach = 0;
      } else {
        reach -= end - at;
      }
      at = end;
    }
    return at;
  };
}
