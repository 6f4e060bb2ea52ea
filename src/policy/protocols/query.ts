/** Each key with all its values, decoded. */
export type Query = ReadonlyMap<string, readonly string[]>;

/** Undefined for a malformed escape or invalid UTF-8, which `URLSearchParams` would paper over. */
export function parseQuery(text = ""): Query | undefined {
  const query = new Map<string, string[]>();
  try {
    for (const pair of text.replaceAll("+", " ").split("&")) {
      if (pair === "") continue;
      const equals = pair.indexOf("=");
      const key = decodeURIComponent(equals === -1 ? pair : pair.slice(0, equals));
      query.getOrInsert(key, []).push(equals === -1 ? "" : decodeURIComponent(pair.slice(equals + 1)));
    }
  } catch {
    return undefined;
  }
  return query;
}
