import { createPrivateKey, generateKeyPairSync, type KeyObject, type X509Certificate } from "node:crypto";
import { join } from "node:path";
import type { StateFolder } from "../state/folder.ts";
import { readCertificates } from "./pem.ts";
import { authorityCertificate, signingKey, type SigningKey } from "./x509.ts";

const KEY_FILE = "ca-key.pem";
const CERTIFICATE_FILE = "ca-cert.pem";

export interface Issuer {
  readonly signer: SigningKey;
  readonly certificate: X509Certificate;
  /** Where the issuer is an intermediate, the other certificates of its file. */
  readonly above: readonly X509Certificate[];
}

export function newKey(): KeyObject {
  return generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey;
}

export function keyPem(key: KeyObject): string {
  return key.export({ type: "pkcs8", format: "pem" }).toString();
}

/**
 * The CA in the state folder, whether the operator's own or made on first use. The key is written first and the
 * certificate is made from whichever key is on disk, so neither a kill nor a race can leave a mismatched pair.
 */
export async function openIssuer(state: StateFolder): Promise<Issuer> {
  const keyFile = join(state.dir, KEY_FILE);
  const certificateFile = join(state.dir, CERTIFICATE_FILE);

  const certified = (await state.read(CERTIFICATE_FILE)) !== undefined;
  const keyText = await state.once(KEY_FILE, () => {
    if (!certified) return keyPem(newKey());
    throw new Error(`${keyFile} is missing; restore it, or remove ${certificateFile} to get a new CA`);
  });
  const signer = readSigningKey(keyText, keyFile);

  const all = readCertificates(await state.once(CERTIFICATE_FILE, () => authorityCertificate(signer)), certificateFile);
  const certificate = all.find((candidate) => candidate.checkPrivateKey(signer.key));
  if (!certificate) throw new Error(`no certificate in ${certificateFile} belongs to the key in ${keyFile}`);
  for (const each of all) {
    const problem = unusable(each);
    if (!problem) continue;
    const name = JSON.stringify(each.subject);
    throw new Error(
      `${name} in ${certificateFile} ${problem}; replace it, or remove it and ${KEY_FILE} to get a new CA`,
    );
  }
  return { signer, certificate, above: all.filter((other) => other !== certificate) };
}

function readSigningKey(text: string, file: string): SigningKey {
  if (text.includes("ENCRYPTED")) throw new Error(`${file} is encrypted; decrypt it with "openssl pkey"`);
  let key: KeyObject;
  try {
    key = createPrivateKey(text);
  } catch (cause) {
    throw new Error(`${file} holds no readable PEM private key`, { cause });
  }
  const signer = signingKey(key);
  if (!signer) throw new Error(`the key in ${file} must be P-256, P-384, P-521, RSA or Ed25519`);
  return signer;
}

function unusable(certificate: X509Certificate): string | undefined {
  if (!certificate.ca) return "is not a CA that may sign certificates";
  if (Date.parse(certificate.validTo) < Date.now()) return `expired on ${certificate.validTo}`;
  if (Date.parse(certificate.validFrom) > Date.now()) return `is not valid until ${certificate.validFrom}`;
  return undefined;
}
