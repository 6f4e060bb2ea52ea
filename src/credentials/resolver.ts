import type { RequestHead } from "../http/message.ts";
import { hasMarker, MARKER } from "../http/placeholder.ts";
import { Refused } from "../http/refusal.ts";
import type { Note, Trace } from "../http/trace.ts";
import { covers } from "./binding.ts";
import type { Bound } from "./held.ts";
import { nextToken } from "./placeholder.ts";
import * as refusals from "./refusals.ts";
import type { Secret } from "./secret.ts";

type CredentialNote = Extract<Note, { kind: "credential" }>;

/** Every issued handle, as one host and port sees it. */
export interface Directory {
  readonly byHandle: ReadonlyMap<string, Bound>;
  readonly prefixOf: (handle: string) => string | undefined;
}

/** The one way from a placeholder to its secret, for one request or message. Every refusal is thrown as `Refused`. */
export class Resolver {
  readonly #directory: Directory;
  readonly #request: RequestHead;
  readonly #uses: CredentialNote[] = [];

  constructor(directory: Directory, request: RequestHead) {
    this.#directory = directory;
    this.#request = request;
  }

  /** Whether any secret has been handed out. */
  get used(): boolean {
    return this.#uses.length > 0;
  }

  /** Replaces each placeholder with what `replace` makes of it. `where` names the text in a refusal. */
  substitute(text: string, where: string, replace: (bound: Bound) => string): string {
    const { prefixOf } = this.#directory;
    let output = "";
    for (let done = 0; ;) {
      const token = nextToken(text, done, prefixOf);
      const plain = text.slice(done, token?.start);
      if (hasMarker(plain)) throw new Refused(refusals.malformedPlaceholder(where));
      if (!token) return output + plain;
      output += plain + replace(this.#lookUp(token.handle, where));
      done = token.end;
    }
  }

  /** The credential of a text that is one placeholder and nothing else. */
  whole(text: string, where: string): Bound {
    // The usual case needs no parsing.
    const issued = text.startsWith(MARKER) && this.#directory.byHandle.get(text.slice(MARKER.length));
    if (issued) return issued;

    const token = nextToken(text, 0, this.#directory.prefixOf);
    const bound = token && this.#lookUp(token.handle, where);
    if (!bound || token.start !== 0 || token.end !== text.length) {
      throw new Refused(refusals.malformedPlaceholder(where));
    }
    return bound;
  }

  /** Whether the credential is bound to this request's endpoint. */
  covers({ bindings }: Bound): boolean {
    for (const binding of bindings) if (covers(binding, this.#request.target)) return true;
    return false;
  }

  /** The current value, if it may go to this request's endpoint. */
  secret(bound: Bound): Secret {
    if (!this.covers(bound)) throw new Refused(refusals.wrongEndpoint(bound, this.#request.authority));
    if (this.#request.scheme !== "https" && !bound.provider.allowCleartext)
      throw new Refused(refusals.cleartext(bound));
    if (bound.credential.use === "withhold" || this.#isTokenEndpoint(bound)) {
      throw new Refused(refusals.mintsSecrets(bound));
    }
    const secret = bound.slot.current;
    if (!secret) throw new Refused(refusals.noValue(bound));
    return secret;
  }

  record({ provider }: Bound, place: CredentialNote["place"], action: CredentialNote["action"] = "injected"): void {
    const at = this.#uses.findIndex((use) => use.provider === provider.name && use.place === place);
    const count = (this.#uses[at]?.count ?? 0) + 1;
    this.#uses[at === -1 ? this.#uses.length : at] = {
      kind: "credential",
      provider: provider.name,
      action,
      place,
      count,
    };
  }

  /** Called once nothing more can refuse, so that the log shows no use that did not happen. */
  report(trace: Trace): void {
    for (const use of this.#uses) trace.note(use);
  }

  #lookUp(handle: string, where: string): Bound {
    const bound = this.#directory.byHandle.get(handle);
    if (!bound) throw new Refused(handle ? refusals.unknownPlaceholder(handle) : refusals.malformedPlaceholder(where));
    return bound;
  }

  #isTokenEndpoint({ credential: { tokenUrl } }: Bound): boolean {
    const { authority, target } = this.#request;
    if (tokenUrl?.hostname !== authority.host) return false;
    // Many servers route without regard to letter case or a final slash.
    const plain = (path: string): string => path.toLowerCase().replace(/\/$/, "");
    return [target.canonical, ...target.readings, ...target.splitReadings]
      .map(plain)
      .includes(plain(tokenUrl.pathname));
  }
}
