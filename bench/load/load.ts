import { setTimeout } from "node:timers/promises";
import { cpuSeconds } from "../lab/usage.ts";

/** Time for a proxy to write its log and close its sockets, which is part of the work. */
const SETTLE_MS = 30;

/**
 * @typedef {object} Load
 * @property {(ms: number) => Promise<number>} run Works for about this long, and says how much was done.
 * @property {() => Promise<void>} [resume] Makes up for what timed out since the last run. It is not measured.
 * @property {() => void} [close]
 */

/** Lets each worker do `step` again and again until the time is up or a step gives false. Counts the steps. */
export async function repeat(workers, ms, step) {
  const deadline = performance.now() + ms;
  let steps = 0;
  const work = async (worker) => {
    while (performance.now() < deadline && (await step(worker)) !== false) steps++;
  };
  await Promise.all(workers.map(work));
  return steps;
}

/** @template T @param {number} count @param {() => Promise<T>} open */
export function openMany(count, open) {
  return Promise.all(Array.from({ length: count }, open));
}

/**
 * The work done for each second of the proxy's processor time, and the share of the time for which it was busy.
 *
 * @param {import("./tunnel.ts").Proxy} proxy
 * @param {Load} load
 * @param {number} ms
 */
export async function measureRate(proxy, load, ms) {
  await load.resume?.();
  const before = cpuSeconds(proxy.pid);
  const began = performance.now();
  const work = await load.run(ms);
  const elapsed = (performance.now() - began) / 1000;
  await setTimeout(SETTLE_MS);
  const used = cpuSeconds(proxy.pid) - before;
  return { rate: work / used, busy: Math.min(1, used / elapsed) };
}
