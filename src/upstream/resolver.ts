import { LRUCache } from "lru-cache";
import { canonicalHost, isAddress } from "../http/authority.ts";
import type { Limits } from "../http/limits.ts";
import type { Network } from "./network.ts";

const CACHED_NAMES = 4096;

/**
 * The system's look-ups run a few at a time and cannot be cancelled. The rest wait here, where they can give up,
 * so that a flood of slow names does not go on blocking others long after its clients have left.
 */
const CONCURRENT_LOOKUPS = 16;

/** Turns names into canonical addresses, with one look-up for all who ask at about the same time. */
export class Resolver {
  readonly #network: Network;
  readonly #limits: Limits;
  readonly #answers: LRUCache<string, Promise<readonly string[]>>;
  readonly #waiting = new Set<() => void>();
  #running = 0;

  constructor(network: Network, limits: Limits) {
    this.#network = network;
    this.#limits = limits;
    this.#answers = new LRUCache({ max: CACHED_NAMES, ttl: limits.dns_cache_ms });
  }

  resolve(host: string): Promise<readonly string[]> {
    const known = this.#answers.get(host);
    if (known) return known;
    const answer = this.#lookUp(host).then(canonical);
    this.#answers.set(host, answer);
    answer.catch(() => this.#answers.delete(host));
    return answer;
  }

  #lookUp(host: string): Promise<string[]> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        this.#waiting.delete(start);
        reject(lookupError("ETIMEOUT"));
      }, this.#limits.connect_timeout_ms).unref();
      const start = (): void => {
        this.#waiting.delete(start);
        this.#running++;
        void Promise.resolve(host)
          .then((name) => this.#network.resolve(name))
          .then(resolve, reject)
          .finally(() => {
            clearTimeout(timer);
            this.#running--;
            this.#waiting.values().next().value?.();
          });
      };
      if (this.#running < CONCURRENT_LOOKUPS) start();
      else this.#waiting.add(start);
    });
  }
}

function canonical(answers: readonly string[]): string[] {
  const addresses = answers.map((answer) => canonicalHost(answer.replace(/%.*/, "")) ?? "");
  if (addresses.length === 0 || !addresses.every(isAddress)) throw lookupError("ENODATA");
  return alternateFamilies([...new Set(addresses)]);
}

/** So that one dead family costs one head start, however many addresses it has (RFC 8305, section 4). */
function alternateFamilies(addresses: readonly string[]): string[] {
  const firstIsIpv6 = addresses[0]?.includes(":");
  const first = addresses.filter((address) => address.includes(":") === firstIsIpv6);
  const second = addresses.filter((address) => address.includes(":") !== firstIsIpv6);
  return first.flatMap((address) => [address, ...second.splice(0, 1)]).concat(second);
}

function lookupError(code: string): Error {
  return Object.assign(new Error("the look-up failed"), { code });
}
