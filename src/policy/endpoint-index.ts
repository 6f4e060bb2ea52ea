import { LRUCache } from "lru-cache";
import type { Authority } from "../http/authority.ts";
import type { CompiledEndpoint } from "./endpoint.ts";
import { HostIndex } from "./host-index.ts";
import { Pool } from "./pool.ts";

/** A wildcard's endpoints can be in many pools, so those that are kept hold at most this many copies of the policy. */
const KEPT_COPIES = 4;

/** Endpoints with the same host, ports and programs, which apply together or not at all. */
interface Group extends Pick<CompiledEndpoint, "host" | "ports" | "programs"> {
  readonly id: number;
  /** Their places among all the endpoints. */
  readonly ranks: number[];
}

/** Finds the endpoints for a destination, in a time that does not grow with their number. */
export class EndpointIndex {
  readonly #endpoints: readonly CompiledEndpoint[];
  readonly #groups: HostIndex<Group>;
  readonly #pools: LRUCache<string, Pool>;

  constructor(endpoints: readonly CompiledEndpoint[]) {
    const groups = new Map<string, Group>();
    for (const [rank, { host, ports, programs }] of endpoints.entries()) {
      const key = JSON.stringify([host?.text, ports, programs.patterns]);
      groups.getOrInsert(key, { id: groups.size, host, ports, programs, ranks: [] }).ranks.push(rank);
    }
    this.#endpoints = endpoints;
    this.#groups = new HostIndex([...groups.values()]);
    this.#pools = new LRUCache({
      maxSize: KEPT_COPIES * sizeOf(endpoints),
      sizeCalculation: (pool) => sizeOf(pool.endpoints),
    });
  }

  portsFor(host: string): number[] {
    return [...new Set(this.#groups.matching(host).flatMap(({ ports }) => ports))].sort((a, b) => a - b);
  }

  groupsAt({ host, port }: Authority): Group[] {
    return this.#groups.matching(host).filter(({ ports }) => ports.includes(port));
  }

  poolOf(groups: readonly Group[]): Pool {
    const key = groups.map(({ id }) => id).join();
    let pool = this.#pools.get(key);
    if (!pool) {
      const ranks = groups.flatMap((group) => group.ranks).sort((a, b) => a - b);
      pool = new Pool(ranks.map((rank) => this.#endpoints[rank] as CompiledEndpoint));
      this.#pools.set(key, pool);
    }
    return pool;
  }
}

function sizeOf(endpoints: readonly CompiledEndpoint[]): number {
  return endpoints.reduce((size, { allow, deny }) => size + 1 + allow.http.length + deny.http.length, 1);
}
