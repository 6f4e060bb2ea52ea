// The ways to measure a contender. Each gives the `open` of a row.
import { spawn } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { percentile } from "../lab/figures.js";
import { MIB } from "../lab/names.js";
import { memory } from "../lab/usage.js";
import { prepare } from "../load/client.js";
import { measureRate } from "../load/load.js";
import { requestOnce, SMALL } from "../load/requests.js";
import { withOpenStreams } from "../load/streams.js";

const IDLE_MS = 1000;
export const OPEN_STREAMS = 2000;
const HUGE_BODY = `binary-${1024 * MIB}`;

/**
 * @typedef {object} Session One contender's part in one row.
 * @property {import("../lab/lab.js").Lab} lab
 * @property {import("../contenders/contenders.js").Contender} contender
 * @property {() => Promise<import("../load/tunnel.js").Proxy>} start Its proxy is stopped when the row ends.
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
  return async ({ start, defer, warmUpMs, roundMs }) => {
    const probe = await openProbe(await start());
    defer(probe.close);
    await probe.warmUp(warmUpMs);
    return async () => {
      const delays = await probe.run(roundMs);
      return { median: percentile(delays, 0.5), p99: percentile(delays, 0.99) };
    };
  };
}

/** @type {Open} */
export async function footprint({ start }) {
  return async () => {
    const first = await start();
    await requestOnce(first);
    await setTimeout(IDLE_MS);
    const idle = memory(first.pid).resident;
    const streams = await withOpenStreams(first, OPEN_STREAMS, () => memory(first.pid).peak);

    const second = await start();
    await requestOnce(second, prepare(second, { ...SMALL, down: HUGE_BODY }));
    await requestOnce(second, prepare(second, { ...SMALL, up: HUGE_BODY }));
    return { idle, streams, bodies: memory(second.pid).peak };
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
