import type { RequestHead } from "../http/message.ts";
import { AFTER_PREFIX, ALIAS_MARKER, decodeBasic, hasMarker, MARKER, percentDecode } from "../http/placeholder.ts";
import { fieldsOf } from "./encoding.ts";
import type { Bound } from "./held.ts";
import { splitAtSlot, type Place } from "./place.ts";

/** Services often take a key in more places than the one that they document. */
const USUAL_HEADERS = [
  "authorization",
  "api-key",
  "private-token",
  "x-amz-security-token",
  "x-api-key",
  "x-auth-token",
  "x-goog-api-key",
];
const USUAL_PARAMETERS = [
  "access_token",
  "api-key",
  "api_key",
  "apikey",
  "awsaccesskeyid",
  "client_secret",
  "private_token",
  "x-amz-credential",
];

/** What may follow a token that is given as the user name. */
const NO_PASSWORD = ["", "x", "X", "x-oauth-basic"];
/** Anything longer, short of an e-mail address, could be a key. */
const LONGEST_USER_NAME = 19;
/** A placeholder with nothing beside it that an origin could take for a key. The injection checks the rest. */
const LONE_PLACEHOLDER = new RegExp(`^(?:${MARKER}|[\\w.~:-]+${AFTER_PREFIX.source})\\w+$`);

/** Finds credentials that are not the proxy's own, at a host where a provider requires its own. */
export class Requirement {
  readonly #headers: ReadonlySet<string>;
  readonly #parameters: ReadonlySet<string>;
  readonly #templates: readonly string[];

  constructor(bound: readonly Bound[]) {
    const declared = (kind: Place["kind"]): string[] =>
      bound.flatMap(({ credential }) =>
        credential.places.filter((place) => place.kind === kind).map(({ name }) => name),
      );
    this.#headers = new Set([...USUAL_HEADERS, ...declared("header")]);
    this.#parameters = new Set([...USUAL_PARAMETERS, ...declared("query").map((name) => name.toLowerCase())]);
    this.#templates = declared("path");
  }

  /** Where the request holds someone else's credential, if it does. */
  foreignPlace({ headers, target }: RequestHead): string | undefined {
    for (let line = 0; line < headers.size; line++) {
      const name = headers.names[line] as string;
      const value = headers.raw[2 * line + 1] as string;
      // Browsers cannot set a WebSocket's headers, so some services take the key as a subprotocol.
      const foreign =
        name === "sec-websocket-protocol" ? /api[-_]?key/i.test(value) : this.#headers.has(name) && isForeign(value);
      if (foreign) return `the ${name} header`;
    }
    // Some servers also end a parameter at a semicolon.
    for (const { name, value } of target.query ? fieldsOf(target.query.replaceAll(";", "&")) : []) {
      if (value === "" || !this.#parameters.has(name.toLowerCase())) continue;
      if (!LONE_PLACEHOLDER.test(percentDecode(value))) return "the query";
    }
    for (const template of this.#templates) {
      const slot = splitAtSlot(template, target.path)?.[1];
      if (slot && !hasMarker(slot)) return "the path";
    }
    return undefined;
  }
}

function isForeign(value: string): boolean {
  if (value === "" || hasMarker(value)) return false;
  const pair = decodeBasic(value);
  if (pair === undefined) return true;
  // Some services read the key from the user name and some from the password, so neither may be another key.
  const [user = "", password = ""] = pair.replaceAll(MARKER, `_${ALIAS_MARKER}`).split(/:(.*)/s);
  if (LONE_PLACEHOLDER.test(user)) return !NO_PASSWORD.includes(password) && !LONE_PLACEHOLDER.test(password);
  return !LONE_PLACEHOLDER.test(password) || (user.length > LONGEST_USER_NAME && !user.includes("@"));
}
