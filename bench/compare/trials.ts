// The ways to measure a contender. Each gives the `open` of a row.
import { spawn } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import type { Contender } from "../contenders/contenders.ts";
import { percentile } from "../lab/figures.ts";
import type { Lab } from "../lab/lab.ts";
import { MIB } from "../lab/names.ts";
import { memory } from "../lab/usage.ts";
import { prepare } from "../load/client.ts";
import type { Probe } from "../load/delays.ts";
import { measureRate, type Load } from "../load/load.ts";
import { requestOnce, SMALL } from "../load/requests.ts";
import { withOpenStreams } from "../load/streams.ts";
import type { Proxy } from "../load/tunnel.ts";

const IDLE_MS = 1000;
export const OPEN_STREAMS = 2000;
export const HUGE_BODY_MIB = 512;

/** One contender's part in one row. */
interface Session {
  lab: Lab;
  contender: Contender;
  /** Its proxy is stopped when the row ends. */
  start: () => Promise<Proxy>;
  defer: (undo: () => unknown) => void;
  warmUpMs: number;
  roundMs: number;
}

export type Figures = Record<string, number>;
/** Takes one round's figures. */
export type Sampler = () => Promise<Figures>;
/** Warms a contender up. */
export type Open = (session: Session) => Promise<Sampler>;
export type OpenLoad = (proxy: Proxy, lab: Lab) => Load | Promise<Load>;
export type OpenProbe = (proxy: Proxy) => Promise<Probe>;

/** Work for each second of the proxy's processor time. */
export function throughput(openLoad: OpenLoad): Open {
  return async ({ lab, start, defer, warmUpMs, roundMs }) => {
    const proxy = await start();
    const load = await openLoad(proxy, lab);
    defer(() => load.close?.());
    await load.run(warmUpMs);
    return () => measureRate(proxy, load, roundMs);
  };
}

/** Finding a caller means searching every process, and the run's namespace would have only a handful. */
export function amongIdleProcesses(count: number, open: Open): Open {
  return (session) => {
    for (let index = 0; session.contender.name === "sallyport" && index < count; index++) {
      const child = spawn("sleep", ["infinity"], { stdio: "ignore" });
      session.defer(() => child.kill());
    }
    return open(session);
  };
}

export function delay(openProbe: OpenProbe): Open {
  return async ({ start, warmUpMs, roundMs }) => {
    const proxy = await start();
    // A connection for each turn, since a proxy may close one that waits for the others' turns.
    const use = async (warmMs: number, ms: number) => {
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

export async function idleMemory({ start }: Session): Promise<Sampler> {
  const proxy = await start();
  await requestOnce(proxy);
  await setTimeout(IDLE_MS);
  return async () => ({ megabytes: memory(proxy.pid).resident });
}

export async function streamsMemory({ start }: Session): Promise<Sampler> {
  const proxy = await start();
  return () => withOpenStreams(proxy, OPEN_STREAMS, () => ({ megabytes: memory(proxy.pid).peak }));
}

export async function bodiesMemory({ start }: Session): Promise<Sampler> {
  const proxy = await start();
  const body = `binary-${HUGE_BODY_MIB * MIB}`;
  return async () => {
    await requestOnce(proxy, prepare(proxy, { ...SMALL, down: body }));
    await requestOnce(proxy, prepare(proxy, { ...SMALL, up: body }));
    return { megabytes: memory(proxy.pid).peak };
  };
}

export async function startUp({ start }: Session): Promise<Sampler> {
  const sample = async () => {
    const proxy = await start();
    await requestOnce(proxy);
    return { ms: proxy.startMs };
  };
  // The first start fills the file cache.
  await sample();
  return sample;
}

export async function confinedCommand({ lab, contender }: Session): Promise<Sampler> {
  const sample = async () => ({ ms: await contender.runTrue!(lab) });
  await sample();
  return sample;
}
