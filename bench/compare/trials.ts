// The ways to measure a contender. Each gives the `open` of a row.
import { spawn } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { percentile } from "../lab/figures.ts";
import { MIB } from "../lab/names.ts";
import { memory } from "../lab/usage.ts";
import { prepare } from "../load/client.ts";
import { measureRate } from "../load/load.ts";
import { requestOnce, SMALL } from "../load/requests.ts";
import { withOpenStreams } from "../load/streams.ts";

const IDLE_MS = 1000;
export const OPEN_STREAMS = 2000;
export const HUGE_BODY_MIB = 512;

/**
 * @typedef {object} Session One contender's part in one row.
 * @property {import("../lab/lab.ts").Lab} lab
 * @property {import("../contenders/contenders.ts").Contender} contender
 * @property {() => Promise<import("../load/tunnel.ts").Proxy>} start Its proxy is stopped when the row ends.
 * @property {(undo: () => unknown) => void} defer
 * @property {number} warmUpMs
 * @property {number} roundMs
 *
 * @typedef {(session: Session) => Promise<() => Promise<Record<string, number>>>} Open
 *   Warms a contender up, and gives the function that takes one round's figures.
 */

/** Work for each second of the proxy's processor time. @returns {Open} */
export function throughput(openLoad) {
  return async ({ lab, start, defer, warmUpMs, roundMs }) => {
    const proxy = await start();
    const load = await openLoad(proxy, lab);
    defer(() => load.close?.());
    await load.run(warmUpMs);
    return () => measureRate(proxy, load, roundMs);
  };
}

/** Finding a caller means searching every process, and the run's namespace would have only a handful. @returns {Open} */
export function amongIdleProcesses(count, open) {
  return (session) => {
    for (let index = 0; session.contender.name === "sallyport" && index < count; index++) {
      const child = spawn("sleep", ["infinity"], { stdio: "ignore" });
      session.defer(() => child.kill());
    }
    return open(session);
  };
}

/** @returns {Open} */
export function delay(openProbe) {
  return async ({ start, warmUpMs, roundMs }) => {
    const proxy = await start();
    // A connection for each turn, since a proxy may close one that waits for the others' turns.
    const use = async (warmMs, ms) => {
      const probe = await openProbe(proxy);
      await probe.warmUp(warmMs);
      return probe.run(ms).finally(probe.close);
    };
    await use(warmUpMs, roundMs / 10);
    return async () => {
      const delays = await use(roundMs / 10, roundMs);
      return { median: percentile(delays, 0.5), p99: percentile(delays, 0.99) };
    };
  };
}

/** @type {Open} */
export async function idleMemory({ start }) {
  const proxy = await start();
  await requestOnce(proxy);
  await setTimeout(IDLE_MS);
  return async () => ({ megabytes: memory(proxy.pid).resident });
}

/** @type {Open} */
export async function streamsMemory({ start }) {
  const proxy = await start();
  return () => withOpenStreams(proxy, OPEN_STREAMS, () => ({ megabytes: memory(proxy.pid).peak }));
}

/** @type {Open} */
export async function bodiesMemory({ start }) {
  const proxy = await start();
  const body = `binary-${HUGE_BODY_MIB * MIB}`;
  return async () => {
    await requestOnce(proxy, prepare(proxy, { ...SMALL, down: body }));
    await requestOnce(proxy, prepare(proxy, { ...SMALL, up: body }));
    return { megabytes: memory(proxy.pid).peak };
  };
}

/** @type {Open} */
export async function startUp({ start }) {
  const sample = async () => {
    const proxy = await start();
    await requestOnce(proxy);
    return { ms: proxy.startMs };
  };
  // The first start fills the file cache.
  await sample();
  return sample;
}

/** @type {Open} */
export async function confinedCommand({ lab, contender }) {
  const sample = async () => ({ ms: await contender.runTrue(lab) });
  await sample();
  return sample;
}
