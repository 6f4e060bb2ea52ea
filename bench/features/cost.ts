import { serve, type Configuration } from "../contenders/sallyport.ts";
import { median } from "../lab/figures.ts";
import type { Lab } from "../lab/lab.ts";
import { measureRate, type Load } from "../load/load.ts";
import type { Proxy } from "../load/tunnel.ts";

const ROUNDS = 3;

export interface Feature {
  name: string;
  title: string;
  /** What the sizes count. */
  unit: string;
  /** The last is ten times the one before it. */
  sizes: number[];
  measure: Measure;
}

export interface Timing {
  seconds: number;
  warmUp: number;
}

/** Gives the cost at each size, in milliseconds. */
export type Measure = (lab: Lab, sizes: number[], timing: Timing) => Promise<number[]>;
export type Configure = (size: number, lab: Lab) => Configuration | Promise<Configuration>;

/**
 * Measures the proxy's processor time for each unit of a load, taking the sizes in turns. Sizes that have the same
 * configuration share a proxy.
 */
export function costUnderLoad(
  configure: Configure,
  openLoad: (proxy: Proxy, size: number) => Load | Promise<Load>,
): Measure {
  return async (lab, sizes, { seconds, warmUp }) => {
    const proxies = new Map<string, Proxy>();
    const runs: { proxy: Proxy; load: Load; costs: number[] }[] = [];
    try {
      for (const size of sizes) {
        const configuration = await configure(size, lab);
        const key = JSON.stringify(configuration);
        const fresh = !proxies.has(key);
        const proxy = proxies.get(key) ?? (await serve(lab, configuration));
        proxies.set(key, proxy);
        const load = await openLoad(proxy, size);
        runs.push({ proxy, load, costs: [] });
        await load.run((fresh ? warmUp : seconds) * 1000);
      }
      for (let round = 0; round < ROUNDS; round++) {
        for (const { proxy, load, costs } of runs)
          costs.push(1000 / (await measureRate(proxy, load, seconds * 1000)).rate);
      }
      return runs.map(({ costs }) => median(costs));
    } finally {
      for (const { load } of runs) load.close?.();
      await Promise.all([...proxies.values()].map((proxy) => proxy.stop()));
    }
  };
}

/** Measures something that happens once, at each size in order. */
export function costOfCommand(time: (lab: Lab, size: number) => Promise<number>): Measure {
  return async (lab, sizes) => {
    const costs: number[] = [];
    for (const size of sizes) costs.push(await time(lab, size));
    return costs;
  };
}
