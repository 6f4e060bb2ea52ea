import { Client, prepare } from "./client.ts";
import { repeat } from "./load.ts";
import { SMALL } from "./requests.ts";

const AN_HOUR_MS = 3_600_000;

/**
 * Opens event streams, each on its own connection, and calls `observe` when all have had an event and are still open.
 *
 * @template T
 * @param {number} count
 * @param {() => T} observe
 */
export async function withOpenStreams(proxy, count, observe) {
  const { send } = prepare(proxy, { up: SMALL.up, events: 2, gap: AN_HOUR_MS });
  const clients = [];
  let unopened = count;
  let ended = 0;

  const open = async () => {
    const client = await Client.open(proxy);
    clients.push(client);
    await new Promise((resolve, reject) => {
      const add = (bytes) => bytes.includes("content_block_delta") && resolve();
      client.stream(send, { add, equal: false }).catch((error) => {
        ended++;
        reject(error);
      });
    });
  };

  try {
    await repeat(Array.from({ length: 16 }), Infinity, () => unopened-- > 0 && open());
    if (ended > 0) throw new Error(`${ended} streams ended early`);
    return observe();
  } finally {
    for (const client of clients) client.close();
  }
}
