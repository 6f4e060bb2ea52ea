import { setTimeout } from "node:timers/promises";
import { cpuSeconds } from "../lab/usage.ts";
import type { Proxy } from "./tunnel.ts";

/** Time for a proxy to write its log and close its sockets, which is part of the work. */
const SETTLE_MS = 30;

export interface Load {
  /** Works for about this long, and says how much was done. */
  run: (ms: number) => Promise<number>;
  /** Makes up for what timed out since the last run. It is not measured. */
  resume?: () => Promise<void>;
  close?: () => void;
}

/** Lets each worker do `step` again and again until the time is up or a step gives false. Counts the steps. */
export async function repeat<Worker>(
  workers: Worker[],
  ms: number,
  step: (worker: Worker) => false | Promise<unknown>,
): Promise<number> {
  const deadline = performance.now() + ms;
  let steps = 0;
  const work = async (worker: Worker) => {
    while (performance.now() < deadline && (await step(worker)) !== false) steps++;
  };
  await Promise.all(workers.map(work));
  return steps;
}

export function openMany<T>(count: number, open: () => Promise<T>): Promise<T[]> {
  return Promise.all(Array.from({ length: count }, open));
}

/** The work done for each second of the proxy's processor time, and the share of the time for which it was busy. */
export async function measureRate(proxy: Proxy, load: Load, ms: number): Promise<{ rate: number; busy: number }> {
  await load.resume?.();
  const before = cpuSeconds(proxy.pid);
  const began = performance.now();
  const work = await load.run(ms);
  const elapsed = (performance.now() - began) / 1000;
  await setTimeout(SETTLE_MS);
  const used = cpuSeconds(proxy.pid) - before;
  return { rate: work / used, busy: Math.min(1, used / elapsed) };
}
