import { setTimeout } from "node:timers/promises";
import { Client, prepare } from "./client.ts";
import { repeat } from "./load.ts";
import { SMALL } from "./requests.ts";

/** Long enough for the proxy to go idle. */
const GAP_MS = 1;
const WARM_UP_EVENTS = 1000;

/**
 * @typedef {object} Probe
 * @property {(ms: number) => Promise<unknown>} warmUp The same traffic with no gaps.
 * @property {(ms: number) => Promise<number[]>} run Gives delays in microseconds.
 * @property {() => void} close
 */

/** Round trips of one request at a time. @returns {Promise<Probe>} */
export async function loneRequests(proxy) {
  const request = prepare(proxy, SMALL);
  const client = await Client.open(proxy);
  return {
    warmUp: (ms) => repeat([client], ms, () => client.exchange(request)),
    async run(ms) {
      const delays = [];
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
class EventCheck {
  delays = [];
  #count;
  #rest = "";
  #inOrder = true;

  constructor(count) {
    this.#count = count;
  }

  get equal() {
    return this.#inOrder && this.delays.length === this.#count && this.#rest === "";
  }

  add(bytes) {
    const now = Number(process.hrtime.bigint());
    const events = (this.#rest + bytes.toString()).split("\n\n");
    this.#rest = events.pop();
    for (const event of events) {
      const [, index, sent] = /"index":(\d+),.*"sent":(\d+)\}$/.exec(event) ?? [];
      if (Number(index) !== this.delays.length) this.#inOrder = false;
      this.delays.push((now - Number(sent)) / 1000);
    }
  }
}

/** The time from the origin to the client of each event in a stream. @returns {Promise<Probe>} */
export async function streamedEvents(proxy) {
  const client = await Client.open(proxy);
  const receive = async (events, gap) => {
    const check = new EventCheck(events);
    await client.stream(prepare(proxy, { up: SMALL.up, events, gap }).send, check);
    return check.delays;
  };
  return {
    warmUp: (ms) => repeat([client], ms, () => receive(WARM_UP_EVENTS, 0)),
    run: (ms) => receive(Math.ceil(ms / GAP_MS), GAP_MS),
    close: () => client.close(),
  };
}
