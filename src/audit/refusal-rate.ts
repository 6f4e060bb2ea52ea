import { formatAuthority } from "../http/authority.ts";
import type { Client } from "../http/caller.ts";
import type { Refusal } from "../http/refusal.ts";
import { isFailure } from "../http/refusal.ts";
import type { Trace } from "../http/trace.ts";
import type { AuditEvent } from "./event.ts";
import { OUTCOME, TYPE } from "./ocsf.ts";
import { isAlarming } from "./trace-events.ts";

const MOST_CLIENTS = 1024;
const MOST_DESTINATIONS = 32;
const OTHER = "(other)";

/** One client's refusals since the last summary. */
interface Tally {
  readonly client: Client;
  readonly since: number;
  readonly written: Set<string>;
  writtenCount: number;
  counted: number;
  denied: boolean;
  readonly causes: Map<string, number>;
  readonly destinations: Map<string, number>;
}

/** Keeps a client that is refused in a loop from filling the log: past its rate, refusals are only counted. */
export class RefusalRate {
  readonly #perWindow: number;
  readonly #tallies = new Map<string, Tally>();

  constructor(perWindow: number) {
    this.#perWindow = perWindow;
  }

  /** Whether the refusal gets an event of its own. Without `room` in the log, none does. */
  admit(trace: Trace, refusal: Refusal, room: boolean): boolean {
    const tally = this.#tally(trace.client);
    // The first of each kind is always written, so that a flood of one cannot hide another.
    const kind = isAlarming(refusal) ? `${refusal.cause} alert` : refusal.cause;
    if (room && (tally.writtenCount < this.#perWindow || !tally.written.has(kind))) {
      tally.writtenCount++;
      tally.written.add(kind);
      return true;
    }
    tally.counted++;
    tally.denied ||= !isFailure(refusal);
    increment(tally.causes, refusal.cause);
    const destination = trace.authority ? formatAuthority(trace.authority) : OTHER;
    const listed = tally.destinations.size < MOST_DESTINATIONS || tally.destinations.has(destination);
    increment(tally.destinations, listed ? destination : OTHER);
    return false;
  }

  /** Ends the window, and gives a summary for each client that went past its rate. */
  summarise(): AuditEvent[] {
    const summaries = [...this.#tallies.values()].filter((tally) => tally.counted > 0).map(summaryEvent);
    this.#tallies.clear();
    return summaries;
  }

  #tally(client: Client): Tally {
    let key = `${client.address} ${client.sandboxId}`;
    if (this.#tallies.size >= MOST_CLIENTS && !this.#tallies.has(key)) key = OTHER;
    let tally = this.#tallies.get(key);
    if (!tally) {
      tally = {
        client: key === OTHER ? { address: "", port: 0, sandboxId: OTHER } : client,
        since: Date.now(),
        written: new Set(),
        writtenCount: 0,
        counted: 0,
        denied: false,
        causes: new Map(),
        destinations: new Map(),
      };
      this.#tallies.set(key, tally);
    }
    return tally;
  }
}

function increment(counts: Map<string, number>, key: string): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

function summaryEvent({ client, since, counted, denied, causes, destinations }: Tally): AuditEvent {
  return {
    code: "summary",
    type: denied ? TYPE.refuse : TYPE.fail,
    outcome: denied ? OUTCOME.denied : OUTCOME.failed,
    message: `${counted} more refusals were counted, not written one by one`,
    client,
    attributes: { count: counted, start_time: since, end_time: Date.now() },
    unmapped: {
      causes: Object.fromEntries(causes),
      destinations: [...destinations].map(([destination, count]) => ({ destination, count })),
    },
  };
}
