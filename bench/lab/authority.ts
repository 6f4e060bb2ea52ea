import { CertificateAuthority } from "../../src/certificates/authority.ts";
import { DEFAULT_LIMITS } from "../../src/http/limits.ts";
import { StateFolder } from "../../src/state/folder.ts";

/** A P-256 CA that is kept in `dir`, for the origin and for the bare relay. */
export async function openAuthority(dir: string): Promise<CertificateAuthority> {
  return CertificateAuthority.open(await StateFolder.open(dir), { ...DEFAULT_LIMITS, cached_certificates: 100_000 });
}
