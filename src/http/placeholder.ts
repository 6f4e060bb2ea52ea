/** The texts that start a credential placeholder. The second is for aliases, which look like a real token. */
export const MARKER = "openshell:resolve:env:";
export const ALIAS_MARKER = "OPENSHELL-RESOLVE-ENV-";
/** Takes the alias marker's place in issued placeholders, for clients that allow only letters and digits in a token. */
export const SHAPED_MARKER = "OPENSHELLRESOLVEENVVAR";
/** Either marker that follows a token's prefix. */
export const AFTER_PREFIX = new RegExp(`(?:${ALIAS_MARKER}|${SHAPED_MARKER})`);

/** Decodes each well-formed `%XX` to one character and leaves everything else as it is. */
export function percentDecode(text: string): string {
  return text.replace(/%[0-9a-f]{2}/gi, (escape) => String.fromCharCode(Number.parseInt(escape.slice(1), 16)));
}

/** Whether the text holds a marker, as written or after one round of percent-decoding. */
export function hasMarker(text: string): boolean {
  if (text.length < MARKER.length) return false;
  const decoded = text.includes("%") ? percentDecode(text) : text;
  return decoded.includes(MARKER) || (decoded.includes("OPENSHELL") && AFTER_PREFIX.test(decoded));
}

/** The `user:password` inside a Basic header value, one character per byte. */
export function decodeBasic(value: string): string | undefined {
  const encoded = /^basic[ \t]+(\S+)$/i.exec(value)?.[1];
  return encoded === undefined ? undefined : Buffer.from(encoded, "base64").toString("latin1");
}

/** As `hasMarker`, also looking inside Basic credentials. */
export function headerHasMarker(value: string): boolean {
  return hasMarker(value) || hasMarker(decodeBasic(value) ?? "");
}
