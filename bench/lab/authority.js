import { CertificateAuthority } from "../../dist/certificates/authority.js";
import { DEFAULT_LIMITS } from "../../dist/http/limits.js";
import { StateFolder } from "../../dist/state/folder.js";

/** A P-256 CA that is kept in `dir`, for the origin and for the bare relay. */
export async function openAuthority(dir) {
  return CertificateAuthority.open(await StateFolder.open(dir), { ...DEFAULT_LIMITS, cached_certificates: 100_000 });
}
