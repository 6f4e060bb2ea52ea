/** Controls (C0 and C1), invisible formatting such as bidi overrides, line separators and lone surrogates. */
const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;
const NOT_ASCII = /[^ -~]/g;
const NEEDS_ESCAPE = /[^ !#-[\]-~]/;

/** Spells out one character as `\u{hex}`. */
export function spellOut(character: string): string {
  return `\\u{${character.codePointAt(0)?.toString(16)}}`;
}

/** Text that stays on its line and cannot drive a terminal or reorder what is around it. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, spellOut);
}

/** At most `length` UTF-16 units of the text, with an ellipsis if there was more. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length).toWellFormed()}...`;
}

/** JSON in printable ASCII, so that the log is as safe under `cat` as under a parser. */
export function asciiJson(value: unknown): string {
  let json = JSON.stringify(value);
  // Strict parsers reject a lone surrogate, which would let an agent keep its own event out of a SIEM.
  if (json.includes("\\ud")) json = JSON.stringify(value, mendText);
  return json.replace(NOT_ASCII, escapeUnit);
}

function mendText(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.toWellFormed() : value;
}

function escapeUnit(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** The inside of a JSON string. Most text needs no escape, and then costs one scan. */
export function escapeJson(text: string): string {
  return NEEDS_ESCAPE.test(text) ? asciiJson(text).slice(1, -1) : text;
}

/** An object's members without the braces, each after a comma, to be spliced into another object. */
export function members(object: object): string {
  const json = asciiJson(object);
  return json === "{}" ? "" : `,${json.slice(1, -1)}`;
}
