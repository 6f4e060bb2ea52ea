import { randomBytes, randomUUID } from "node:crypto";
import { CertificateAuthority } from "../certificates/authority.ts";
import { publishJavaStore } from "../certificates/java-store.ts";
import { loadRoots, publishTrust, type Roots } from "../certificates/roots.ts";
import type { Settings } from "../config/settings.ts";
import { TokenSigner } from "../middleware/signer.ts";
import { ProblemsError } from "../source/problem.ts";
import { readText } from "../source/text.ts";
import { StateFolder } from "../state/folder.ts";

const MIN_TOKEN_LENGTH = 16;

/** The proxy's own identity and secrets. */
export interface Keys {
  readonly state: StateFolder;
  readonly ca: CertificateAuthority;
  readonly roots: Roots;
  readonly signer: TokenSigner;
  readonly sandboxId: string;
  readonly placeholderKey: string;
  readonly adminToken: string;
  /** The token of a client without a name. */
  readonly clientToken: string;
  readonly namedTokens: ReadonlyMap<string, string>;
}

/** Makes whatever the state folder lacks. All of it is made at once, so that the folder can then be read-only. */
export async function openKeys(settings: Settings): Promise<Keys> {
  const state = await StateFolder.open(settings.stateDir);
  const kept = async (name: string, make: () => string = randomToken): Promise<string> =>
    (await state.once(name, () => `${make()}\n`)).trim();
  const namedToken = async ([name, file]: [string, string | undefined]): Promise<[string, string]> => [
    name,
    await (file === undefined ? kept(`client-token-${name}`) : readToken(file)),
  ];

  const [ca, roots, signer, ownId, placeholderKey, adminToken, clientToken, named] = await Promise.all([
    CertificateAuthority.open(state, settings.limits),
    loadRoots(settings.upstreamCa),
    TokenSigner.open({ gatewayJwt: settings.gatewayJwt, ownKey: (make) => state.once("signing-key.pem", make) }),
    kept("sandbox-id", randomUUID),
    kept("placeholder-key"),
    kept("admin-token"),
    kept("client-token"),
    Promise.all([...settings.clients].map(namedToken)),
  ]);
  if (new Set(named.map(([, token]) => token)).size < named.length) {
    throw new ProblemsError([
      { severity: "error", message: "two clients have the same token", file: settings.configFile },
    ]);
  }

  const sandboxId = settings.sandboxId ?? ownId;
  return { state, ca, roots, signer, sandboxId, placeholderKey, adminToken, clientToken, namedTokens: new Map(named) };
}

/** Brings `public/` up to date. */
export async function publishKeys({ state, ca, roots, signer }: Keys): Promise<void> {
  await Promise.all([publishTrust(state, ca, roots), publishJavaStore(state, roots.pem + ca.pem)]);
  // Last, so that its presence shows the others to be there.
  await state.publish("jwks.json", `${JSON.stringify(signer.jwks(), undefined, 2)}\n`);
}

function randomToken(): string {
  return randomBytes(32).toString("hex");
}

async function readToken(file: string): Promise<string> {
  const token = (await readText(file)).trim();
  if (token.length >= MIN_TOKEN_LENGTH && /^[!-~]+$/.test(token)) return token;
  const message = `a client token is one line of at least ${MIN_TOKEN_LENGTH} printable ASCII characters, without spaces`;
  throw new ProblemsError([{ severity: "error", message, file }]);
}
