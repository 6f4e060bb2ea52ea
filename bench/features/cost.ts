import { serve } from "../contenders/sallyport.ts";
import { median } from "../lab/figures.ts";
import { measureRate } from "../load/load.ts";

const ROUNDS = 3;

/**
 * @typedef {object} Feature
 * @property {string} name
 * @property {string} title
 * @property {string} unit What the sizes count.
 * @property {number[]} sizes The last is ten times the one before it.
 * @property {(lab: import("../lab/lab.ts").Lab, sizes: number[], timing: Timing) => Promise<number[]>} measure
 *   Gives the cost at each size, in milliseconds.
 *
 * @typedef {{ seconds: number, warmUp: number }} Timing
 * @typedef {import("../contenders/sallyport.ts").Configuration} Configuration
 */

/**
 * Measures the proxy's processor time for each unit of a load, taking the sizes in turns. Sizes that have the same
 * configuration share a proxy.
 *
 * @param {(size: number, lab: import("../lab/lab.ts").Lab) => Configuration | Promise<Configuration>} configure
 * @param {(proxy: import("../load/tunnel.ts").Proxy, size: number) => unknown} openLoad
 * @returns {Feature["measure"]}
 */
export function costUnderLoad(configure, openLoad) {
  return async (lab, sizes, { seconds, warmUp }) => {
    const proxies = new Map();
    const runs = [];
    try {
      for (const size of sizes) {
        const configuration = await configure(size, lab);
        const key = JSON.stringify(configuration);
        const fresh = !proxies.has(key);
        if (fresh) proxies.set(key, await serve(lab, configuration));
        const run = { proxy: proxies.get(key), load: await openLoad(proxies.get(key), size), costs: [] };
        runs.push(run);
        await run.load.run((fresh ? warmUp : seconds) * 1000);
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

/**
 * Measures something that happens once, at each size in order.
 *
 * @param {(lab: import("../lab/lab.ts").Lab, size: number) => Promise<number>} time
 * @returns {Feature["measure"]}
 */
export function costOfCommand(time) {
  return async (lab, sizes) => {
    const costs = [];
    for (const size of sizes) costs.push(await time(lab, size));
    return costs;
  };
}
