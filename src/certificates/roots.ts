import { readFile } from "node:fs/promises";
import { createSecureContext, rootCertificates, type SecureContext } from "node:tls";
import { errorCode } from "../state/atomic.ts";
import type { StateFolder } from "../state/folder.ts";
import type { CertificateAuthority } from "./authority.ts";
import { readCertificates, writeCertificates } from "./pem.ts";

/** Debian and Alpine; Fedora; SUSE; macOS and the BSDs. */
export const SYSTEM_BUNDLES: readonly string[] = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];

/** The CAs that vouch for origins. */
export interface Roots {
  readonly pem: string;
  /** Made on first use, and once: reading the roots takes tens of milliseconds. */
  context(): SecureContext;
}

/**
 * The system's roots and the operator's. `SSL_CERT_FILE` and its like are ignored: in a shell that was set up for an
 * agent, they name this proxy's own CA.
 */
export async function loadRoots(extraFiles: readonly string[]): Promise<Roots> {
  const pem = (await Promise.all([systemRoots(), ...extraFiles.map(operatorRoots)])).join("");
  let context: SecureContext | undefined;
  return { pem, context: () => (context ??= createSecureContext({ ca: pem })) };
}

/** The bundle is for trust variables that replace a client's own roots, which `tls: skip` endpoints still need. */
export async function publishTrust(state: StateFolder, ca: CertificateAuthority, roots: Roots): Promise<void> {
  for (const [name, text] of Object.entries({ "ca.pem": ca.pem, "ca-bundle.pem": roots.pem + ca.pem })) {
    const path = await state.publish(name, text);
    // A read-only copy may hold another machine's roots, but with another CA no client would connect.
    if (!(await readFile(path, "utf8")).includes(ca.pem)) {
      throw new Error(`${path} is read-only and holds another CA; run "sallyport init" on a writable copy first`);
    }
  }
}

export async function systemRoots(): Promise<string> {
  for (const file of SYSTEM_BUNDLES) {
    const text = await readFile(file, "utf8").catch(() => "");
    if (text.includes("BEGIN CERTIFICATE")) return `${text.trimEnd()}\n`;
  }
  return `${rootCertificates.join("\n")}\n`;
}

async function operatorRoots(file: string): Promise<string> {
  const text = await readFile(file, "utf8").catch((cause: unknown) => {
    throw new Error(`cannot read the CA file ${file} (${errorCode(cause)})`, { cause });
  });
  return writeCertificates(readCertificates(text, file));
}
