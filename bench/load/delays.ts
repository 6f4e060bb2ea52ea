import { setTimeout } from "node:timers/promises";
import { Client, prepare, prepareEvents, type Check } from "./client.ts";
import { repeat } from "./load.ts";
import { SMALL } from "./requests.ts";
import type { Proxy } from "./tunnel.ts";

/** Long enough for the proxy to go idle. */
const GAP_MS = 1;
const WARM_UP_EVENTS = 1000;

export interface Probe {
  /** The same traffic with no gaps. */
  warmUp: (ms: number) => Promise<unknown>;
  /** Gives delays in microseconds. */
  run: (ms: number) => Promise<number[]>;
  close: () => void;
}

/** Round trips of one request at a time. */
export async function loneRequests(proxy: Proxy): Promise<Probe> {
  const request = prepare(proxy, SMALL);
  const client = await Client.open(proxy);
  return {
    warmUp: (ms) => repeat([client], ms, () => client.exchange(request)),
    async run(ms) {
      const delays: number[] = [];
      await repeat([client], ms, async () => {
        await setTimeout(GAP_MS);
        const began = performance.now();
        await client.exchange(request);
        delays.push((performance.now() - began) * 1000);
      });
      return delays;
    },
    close: () => client.close(),
  };
}

/** Checks that events come whole and in order, and notes how long each was on its way. */
class EventCheck implements Check {
  readonly delays: number[] = [];
  readonly #count: number;
  #rest = "";
  #inOrder = true;

  constructor(count: number) {
    this.#count = count;
  }

  get equal(): boolean {
    return this.#inOrder && this.delays.length === this.#count && this.#rest === "";
  }

  add(bytes: Buffer): void {
    const now = Number(process.hrtime.bigint());
    const events = (this.#rest + bytes.toString()).split("\n\n");
    this.#rest = events.pop() ?? "";
    for (const event of events) {
      const [, index, sent] = /"index":(\d+),.*"sent":(\d+)\}$/.exec(event) ?? [];
      if (Number(index) !== this.delays.length) this.#inOrder = false;
      this.delays.push((now - Number(sent)) / 1000);
    }
  }
}

/** The time from the origin to the client of each event in a stream. */
export async function streamedEvents(proxy: Proxy): Promise<Probe> {
  const client = await Client.open(proxy);
  const receive = async (events: number, gap: number) => {
    const check = new EventCheck(events);
    await client.stream(prepareEvents(proxy, { up: SMALL.up, events, gap }), check);
    return check.delays;
  };
  return {
    warmUp: (ms) => repeat([client], ms, () => receive(WARM_UP_EVENTS, 0)),
    run: (ms) => receive(Math.ceil(ms / GAP_MS), GAP_MS),
    close: () => client.close(),
  };
}
