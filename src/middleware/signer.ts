import { createHash, createPrivateKey, createPublicKey, generateKeyPairSync, randomUUID } from "node:crypto";
import type { KeyObject } from "node:crypto";
import type { Soon } from "../http/body.ts";
import { ProblemsError } from "../source/problem.ts";
import { readText } from "../source/text.ts";
import type { GatewayJwt } from "./registration.ts";
import { TOKEN_TYPE } from "./wire/protocol.ts";

const DEFAULT_LIFE_SECONDS = 900;
const MAX_LIFE_SECONDS = 3600;
const RENEW_AFTER = 0.8;

interface Minted {
  token: Soon<string>;
  readonly issuedAt: number;
  readonly renewAt: number;
}

/** Makes the tokens with which services know that a call comes from this proxy. */
export class TokenSigner {
  readonly issuer: string;
  readonly #key: KeyObject;
  readonly #keyId: string;
  readonly #lifeSeconds: number;

  private constructor(key: KeyObject, keyId: string, settings: GatewayJwt | undefined) {
    this.issuer = `openshell-gateway:${settings?.gateway_id ?? "openshell"}`;
    this.#key = key;
    this.#keyId = keyId;
    this.#lifeSeconds = Math.min(settings?.ttl_secs ?? DEFAULT_LIFE_SECONDS, MAX_LIFE_SECONDS);
  }

  static async open(options: {
    gatewayJwt: GatewayJwt | undefined;
    ownKey(make: () => string): Promise<string>;
  }): Promise<TokenSigner> {
    const settings = options.gatewayJwt;
    if (!settings) {
      const key = readKey(createPrivateKey, await options.ownKey(makeKey), "the state folder's token signing key");
      const digest = createHash("sha256").update(createPublicKey(key).export({ type: "spki", format: "der" }));
      return new TokenSigner(key, digest.digest("hex").slice(0, 32), undefined);
    }

    const key = readKey(createPrivateKey, await readText(settings.signing_key_path), settings.signing_key_path);
    const publicKey = readKey(createPublicKey, await readText(settings.public_key_path), settings.public_key_path);
    if (!publicKey.equals(createPublicKey(key))) {
      throw problem(settings.public_key_path, `is not the public key of ${settings.signing_key_path}`);
    }
    const keyId = (await readText(settings.kid_path)).trim();
    if (!/^.+$/.test(keyId)) throw problem(settings.kid_path, "must hold one line of text, the key id");
    return new TokenSigner(key, keyId, settings);
  }

  jwks(): object {
    const publicKey = createPublicKey(this.#key).export({ format: "jwk" });
    return { keys: [{ ...publicKey, alg: "EdDSA", use: "sig", kid: this.#keyId }] };
  }

  discovery(origin: string): object {
    return {
      issuer: this.issuer,
      jwks_uri: `${origin}/.well-known/jwks.json`,
      id_token_signing_alg_values_supported: ["EdDSA"],
      response_types_supported: ["id_token"],
      subject_types_supported: ["public"],
      scopes_supported: ["openid"],
      claims_supported: ["iss", "sub", "aud", "iat", "exp", "jti", "caller_kind", "sandbox_id"],
    };
  }

  /** Current tokens for one audience: a sandbox's `supervisor` token, or without a sandbox the `gateway` one. */
  tokens(audience: string): (sandboxId: string | undefined) => Soon<string> {
    const cache = new Map<string | undefined, Minted>();
    return (sandboxId) => {
      // Renewal is by the wall clock at each use, so no suspend or clock change leaves a stale token in use.
      const now = Date.now() / 1000;
      const cached = cache.get(sandboxId);
      if (cached && now >= cached.issuedAt && now < cached.renewAt) return cached.token;

      const issuedAt = Math.floor(now);
      const token = this.#sign(audience, sandboxId, issuedAt).then((text) => (minted.token = text));
      const minted: Minted = { token, issuedAt, renewAt: issuedAt + this.#lifeSeconds * RENEW_AFTER };
      cache.set(sandboxId, minted);
      return token;
    };
  }

  async #sign(audience: string, sandboxId: string | undefined, issuedAt: number): Promise<string> {
    const { SignJWT } = await import("jose/jwt/sign");
    const caller =
      sandboxId === undefined
        ? { caller_kind: "gateway", sub: this.issuer }
        : { caller_kind: "supervisor", sub: `spiffe://openshell/sandbox/${sandboxId}`, sandbox_id: sandboxId };
    const exp = issuedAt + this.#lifeSeconds;
    return new SignJWT({ iss: this.issuer, aud: audience, iat: issuedAt, exp, jti: randomUUID(), ...caller })
      .setProtectedHeader({ alg: "EdDSA", typ: TOKEN_TYPE, kid: this.#keyId })
      .sign(this.#key);
  }
}

function makeKey(): string {
  return generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }).toString();
}

function readKey(parse: (pem: string) => KeyObject, pem: string, file: string): KeyObject {
  let key: KeyObject;
  try {
    key = parse(pem);
  } catch {
    throw problem(file, "is not the PEM key that is expected here");
  }
  if (key.asymmetricKeyType !== "ed25519") throw problem(file, "must be an Ed25519 key");
  return key;
}

function problem(file: string, message: string): ProblemsError {
  return new ProblemsError([{ severity: "error", file, message }]);
}
