import { readFile } from "node:fs/promises";
import { status, type Metadata } from "@grpc/grpc-js";
import { createLocalJWKSet, createRemoteJWKSet, jwtVerify, type JWTPayload, type JWTVerifyGetKey } from "jose";
import { LRUCache } from "lru-cache";
import { TOKEN_TYPE } from "../../middleware/wire/protocol.ts";
import { CallError } from "./errors.ts";

export interface TokenOptions {
  /** The caller's public keys: the path of a JWKS file, or its URL. */
  readonly jwks: string | URL;
  /** Of the registration. Unless that sets one, it is `urn:openshell:extension:middleware:NAME`. */
  readonly audience: string;
  /** If set, the only `iss` accepted, such as `openshell-gateway:openshell`. */
  readonly issuer?: string;
}

/** Gives the verified claims of a call's token, or throws. */
export type Verifier = (metadata: Metadata) => Promise<JWTPayload>;

/** How long a token is trusted without a new look at the keys. */
const RECHECK_MS = 60_000;

export async function createVerifier(
  { jwks, audience, issuer }: TokenOptions,
  log: (line: string) => void,
): Promise<Verifier> {
  if (!audience) throw new TypeError("tokens.audience is required: without it, tokens for other services would pass");
  const keys = /^https?:/.test(String(jwks)) ? createRemoteJWKSet(new URL(jwks)) : await keysInFile(jwks);
  // A caller reuses one token for minutes, and a signature check costs more than the rest of a call.
  const verified = new LRUCache<string, JWTPayload>({ max: 4096, ttl: RECHECK_MS });

  return async (metadata) => {
    const token = /^Bearer (\S+)$/i.exec(String(metadata.get("authorization")[0]))?.[1] ?? "";
    const known = verified.get(token);
    if (known?.exp && known.exp * 1000 > Date.now()) return known;
    try {
      if (!token) throw new Error("it has no token");
      const rules = {
        algorithms: ["EdDSA"],
        typ: TOKEN_TYPE,
        audience,
        issuer,
        requiredClaims: ["exp", "caller_kind"],
      };
      const { payload } = await jwtVerify(token, keys, rules);
      verified.set(token, payload);
      return payload;
    } catch (error) {
      log(`refused a call: ${JSON.stringify((error as Error).message)}`);
      throw new CallError(status.UNAUTHENTICATED, "the token is missing or not valid for this service");
    }
  };
}

/** The file is read for each new token, so a changed key needs no restart. */
async function keysInFile(file: string | URL): Promise<JWTVerifyGetKey> {
  const read = async (): Promise<JWTVerifyGetKey> => {
    try {
      return createLocalJWKSet(JSON.parse(new TextDecoder().decode(await readFile(file))));
    } catch (cause) {
      throw new Error(`${String(file)} is not a readable JWKS file; "sallyport init" makes one`, { cause });
    }
  };
  await read();
  return async (header, token) => (await read())(header, token);
}

/** Only a sandbox's own supervisor may send traffic in its name. */
export function checkSender(claims: JWTPayload, sandboxId: string): void {
  if (claims.caller_kind !== "supervisor" || !sandboxId || claims.sandbox_id !== sandboxId) {
    throw new CallError(status.PERMISSION_DENIED, "the token is not that of this sandbox's supervisor");
  }
}
