import { hash } from "node:crypto";
import { decodeBasic } from "../http/placeholder.ts";
import { refuse, type Refusal } from "../http/refusal.ts";

export interface ClientRules {
  /** Whether a client outside the trusted ranges must show a token. */
  readonly required: boolean;
  /** Each token with the sandbox id that it stands for. */
  readonly tokens: ReadonlyMap<string, string>;
  readonly trusts: (address: string) => boolean;
  /** For a client that needs no token and shows none. */
  readonly sandboxId: string;
}

const UNAUTHENTICATED = refuse({
  cause: "client",
  status: 407,
  error: "proxy_authentication_required",
  detail: "this proxy needs a client token",
  hint: "Use the proxy URL that `sallyport env` prints, or list the client's address under trusted_clients.",
});

/** Who may use the proxy, and as which sandbox. */
export class Clients {
  readonly #rules: ClientRules;
  /** By digest, so that the time a look-up takes says nothing about any token. */
  readonly #sandboxes: ReadonlyMap<string, string>;

  constructor(rules: ClientRules) {
    this.#rules = rules;
    this.#sandboxes = new Map([...rules.tokens].map(([token, sandboxId]) => [digest(token), sandboxId]));
  }

  get sandboxId(): string {
    return this.#rules.sandboxId;
  }

  /** The sandbox id for a client's `Proxy-Authorization`, in which the token is the password. */
  authenticate(address: string, authorization: string | undefined): string | Refusal {
    const { required, trusts, sandboxId } = this.#rules;
    if (!required) return sandboxId;
    const token = authorization && (decodeBasic(authorization)?.replace(/^[^:]*:/, "") ?? bearerToken(authorization));
    return (token && this.#sandboxes.get(digest(token))) || (trusts(address) ? sandboxId : UNAUTHENTICATED);
  }
}

function bearerToken(authorization: string): string | undefined {
  return /^bearer +(\S+)$/i.exec(authorization)?.[1];
}

function digest(token: string): string {
  return hash("sha256", token, "base64");
}
