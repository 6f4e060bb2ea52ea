import * as fc from "fast-check";

const escapeAll = (text: string, escape: (unit: string) => string) => text.split("").map(escape).join("");
const unicodeEscape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
const json = (text: string) => JSON.stringify(text).slice(1, -1);
const base64 = (text: string) => Buffer.from(text).toString("base64");

/** The ways in which real servers write a value back, each by an encoder that knows nothing of the scrubber. */
export const ENCODINGS: Record<string, (secret: string) => string> = {
  raw: (secret) => secret,
  percent: encodeURIComponent,
  "percent, lower case": (secret) => encodeURIComponent(secret).replace(/%../g, (escape) => escape.toLowerCase()),
  "percent, every byte": (secret) => Buffer.from(secret).toString("hex").replace(/../g, "%$&"),
  "percent, twice": (secret) => encodeURIComponent(encodeURIComponent(secret)),
  form: (secret) => new URLSearchParams({ v: secret }).toString().slice(2),
  json,
  "json, slashes escaped": (secret) => json(secret).replaceAll("/", "\\/"),
  "json, punctuation escaped": (secret) => secret.replace(/[^\w]/g, unicodeEscape),
  "json, every character": (secret) => escapeAll(secret, unicodeEscape),
  "json in json": (secret) => json(json(secret)),
  html: (secret) => secret.replace(/[&<>"'/]/g, (unit) => `&#${unit.charCodeAt(0)};`),
  base64,
  base64url: (secret) => Buffer.from(secret).toString("base64url"),
  "base64, one byte in": (secret) => base64(`usr:${secret}!`),
  "base64, two bytes in": (secret) => base64(`user:${secret}`),
  "base64 in a URL": (secret) => encodeURIComponent(base64(`u:${secret}`)),
  hex: (secret) => Buffer.from(secret).toString("hex"),
  "hex dump": (secret) =>
    Buffer.from(secret)
      .toString("hex")
      .replace(/..(?!$)/g, "$& "),
};

/** Whether `text` holds enough of the middle of `echo` to tell that it got through. */
export function leaks(text: string, echo: string): boolean {
  const middle = Math.floor(echo.length / 2);
  return text.includes(echo.slice(middle - 8, middle + 8));
}

/** Cuts `bytes` at each of `cuts`, taken modulo its length. */
export function cut(bytes: Buffer, cuts: readonly number[]): Buffer[] {
  const points = [...new Set([0, ...cuts.map((at) => at % bytes.length), bytes.length])].sort((a, b) => a - b);
  return points.slice(1).map((end, index) => bytes.subarray(points[index], end));
}

export const encodingName = fc.constantFrom(...Object.keys(ENCODINGS));
export const cuts = fc.oneof(
  fc.array(fc.nat(), { maxLength: 12 }),
  fc.constant(Array.from({ length: 4096 }, (_, at) => at)),
);
