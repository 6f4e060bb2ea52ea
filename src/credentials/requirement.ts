import type { RequestHead } from "../http/message.ts";
import { decodeBasic, hasMarker } from "../http/placeholder.ts";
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
const NO_PASSWORD = /:(?:x|x-oauth-basic)?$/;
/** A placeholder with nothing beside it that an origin could take for a key. The injection checks the rest. */
const LONE_PLACEHOLDER = /^(?:openshell:resolve:env:|[\w.~:-]+OPENSHELL-RESOLVE-ENV-)\w+$/;
const ENDS_IN_PLACEHOLDER = /(?::openshell:resolve:env:|OPENSHELL-RESOLVE-ENV-)\w+$/;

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
      const lone = value === "" || LONE_PLACEHOLDER.test(value.replace(/%3a/gi, ":"));
      if (this.#parameters.has(name.toLowerCase()) && !lone) return "the query";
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
  return (
    pair === undefined || !(ENDS_IN_PLACEHOLDER.test(pair) || LONE_PLACEHOLDER.test(pair.replace(NO_PASSWORD, "")))
  );
}
