import { networkInterfaces } from "node:os";
import {
  canonicalHost,
  formatAuthority,
  isAddress,
  isLoopback,
  isUnspecified,
  type Authority,
} from "../http/authority.ts";
import type { Limits } from "../http/limits.ts";
import { Refused, refuse, type Refusal } from "../http/refusal.ts";
import type { Admission } from "../policy/policy.ts";
import { unresolved } from "./failure.ts";
import type { Network } from "./network.ts";
import type { ParentProxy } from "./parent.ts";
import { Resolver } from "./resolver.ts";

const RECHECK_MS = 1000;

/** A destination with the addresses that may be dialled for it. Nothing is looked up a second time. */
export interface Route {
  readonly kind: "route";
  readonly authority: Authority;
  /** Empty only when the parent proxy resolves the name. */
  readonly addresses: readonly string[];
  /** Unset if the addresses are dialled directly. */
  readonly parent: ParentProxy | undefined;
  /** Routes with equal keys may share connections. */
  readonly key: string;
  /** When the resolver's cache should be asked again, in epoch milliseconds. */
  readonly expires: number;
}

export interface RouterOptions {
  readonly network: Network;
  /** The operator's `--resolve` entries. */
  readonly pins: ReadonlyMap<string, readonly string[]>;
  readonly parent: ParentProxy | undefined;
  readonly limits: Limits;
}

/** Guards addresses, and chooses between the direct way and the parent proxy. */
export class Router {
  readonly #options: RouterOptions;
  readonly #resolver: Resolver;
  readonly #ownListeners: Authority[] = [];

  constructor(options: RouterOptions) {
    this.#options = options;
    this.#resolver = new Resolver(options.network, options.limits);
  }

  /** Names one of the proxy's own listeners, which no agent may reach through it. */
  protect(listener: Authority): void {
    this.#ownListeners.push(listener);
  }

  /** For an agent's traffic. */
  async route(authority: Authority, admission: Admission): Promise<Route | Refusal> {
    let addresses: readonly string[];
    try {
      addresses = await this.#resolve(authority.host);
    } catch (error) {
      // Behind a corporate proxy there is often no outside DNS. A list of allowed addresses cannot be checked then.
      const leftToParent = this.#leftToParent(authority) && !admission.restrictsAddresses;
      if (!leftToParent) return unresolved(authority.host, error);
      addresses = [];
    }
    return this.check(authority, addresses, admission) ?? this.#choose(authority, addresses);
  }

  check(authority: Authority, addresses: readonly string[], admission: Admission): Refusal | undefined {
    if (addresses.some((address) => this.#isOwn(address, authority.port))) return ownListener(authority);
    // A pin is the operator's word, but only for a name that the policy spells out or matches.
    if (admission.named && this.#options.pins.has(authority.host)) return undefined;
    return admission.checkAddresses(addresses);
  }

  /** For a destination that the operator configured, such as a token endpoint. No policy applies. */
  async trusted(authority: Authority): Promise<Route> {
    const addresses = await this.#resolve(authority.host).catch((error: unknown) => {
      if (this.#leftToParent(authority)) return [];
      throw new Refused(unresolved(authority.host, error));
    });
    return this.#choose(authority, addresses);
  }

  /** For the parent proxy itself. */
  async direct(authority: Authority): Promise<Route> {
    return this.#make(authority, await this.#resolve(authority.host));
  }

  async #resolve(host: string): Promise<readonly string[]> {
    return this.#options.pins.get(host) ?? (isAddress(host) ? [host] : this.#resolver.resolve(host));
  }

  #leftToParent(authority: Authority): boolean {
    const { parent } = this.#options;
    return parent !== undefined && parent.byName && !parent.bypass.some((matches) => matches(authority, undefined));
  }

  #choose(authority: Authority, addresses: readonly string[]): Route {
    const { parent } = this.#options;
    if (!parent) return this.#make(authority, addresses);
    // The parent's loopback is not this machine's.
    const local = (isAddress(authority.host) || authority.host === "localhost") && addresses.every(isLoopback);
    const direct = addresses.filter((address) => local || parent.bypass.some((matches) => matches(authority, address)));
    return direct.length > 0 ? this.#make(authority, direct) : this.#make(authority, addresses, parent);
  }

  #make(authority: Authority, addresses: readonly string[], parent?: ParentProxy): Route {
    const key = `${formatAuthority(authority)} ${addresses.toSorted().join()}`;
    const expires = Date.now() + Math.min(RECHECK_MS, this.#options.limits.dns_cache_ms);
    return { kind: "route", authority, addresses, parent, key, expires };
  }

  #isOwn(address: string, port: number): boolean {
    return this.#ownListeners.some(
      (own) =>
        own.port === port &&
        (own.host === address || isUnspecified(address) || (isUnspecified(own.host) && isOnThisMachine(address))),
    );
  }
}

function isOnThisMachine(address: string): boolean {
  const interfaces = Object.values(networkInterfaces()).flat();
  return isLoopback(address) || interfaces.some((local) => local && canonicalHost(local.address) === address);
}

function ownListener(authority: Authority): Refusal {
  return refuse({
    cause: "address",
    status: 403,
    error: "ssrf_denied",
    detail: `${formatAuthority(authority)} blocked: it is one of the proxy's own listeners`,
    hint: "No policy or setting allows this.",
  });
}
