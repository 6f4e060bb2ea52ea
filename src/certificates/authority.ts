import { createSecureContext, type SecureContext } from "node:tls";
import { LRUCache } from "lru-cache";
import type { Limits } from "../http/limits.ts";
import type { StateFolder } from "../state/folder.ts";
import { keyPem, newKey, openIssuer, type Issuer } from "./ca-files.ts";
import { writeCertificates } from "./pem.ts";
import { DAY_MS, leafIssuer } from "./x509.ts";

const RENEWED_AFTER_MS = DAY_MS;

/** Certifies the hosts that agents connect to. All leaves share one key, which lives only in this process's memory. */
export class CertificateAuthority {
  /** What an agent must trust. */
  readonly pem: string;

  readonly #leafKey: string;
  readonly #leaf: (host: string) => string;
  readonly #intermediates: string;
  readonly #contexts: LRUCache<string, { context: SecureContext; issuedAt: number }>;

  private constructor({ signer, certificate, above }: Issuer, limits: Limits) {
    const chain = [certificate, ...above];
    const leafKey = newKey();
    this.pem = writeCertificates(chain);
    this.#leafKey = keyPem(leafKey);
    this.#leaf = leafIssuer(signer, certificate, leafKey);
    // A client that does not already have the root gains nothing from being sent it.
    this.#intermediates = writeCertificates(chain.filter((each) => each.issuer !== each.subject));
    this.#contexts = new LRUCache({ max: limits.cached_certificates });
  }

  static async open(state: StateFolder, limits: Limits): Promise<CertificateAuthority> {
    return new CertificateAuthority(await openIssuer(state), limits);
  }

  /** For the server side of a handshake with a client that asked for this canonical host. */
  context(host: string): SecureContext {
    // By the wall clock, as certificates are: the monotonic one stands still while a laptop sleeps.
    const now = Date.now();
    const cached = this.#contexts.get(host);
    if (cached && Math.abs(now - cached.issuedAt) < RENEWED_AFTER_MS) return cached.context;

    // Without `ca`, Node would load its public roots, which a server has no use for.
    const context = createSecureContext({ ...this.issue(host), ca: [] });
    this.#contexts.set(host, { context, issuedAt: now });
    return context;
  }

  /** A new leaf followed by any intermediates, and its key. */
  issue(host: string): { cert: string; key: string } {
    return { cert: this.#leaf(host) + this.#intermediates, key: this.#leafKey };
  }
}
