import { Client, prepareEvents } from "./client.ts";
import { repeat } from "./load.ts";
import { SMALL } from "./requests.ts";
import type { Proxy } from "./tunnel.ts";

const AN_HOUR_MS = 3_600_000;

/**
 * Opens event streams, each on its own connection, and calls `observe` when all have had an event and are still open.
 */
export async function withOpenStreams<T>(proxy: Proxy, count: number, observe: () => T): Promise<T> {
  const send = prepareEvents(proxy, { up: SMALL.up, events: 2, gap: AN_HOUR_MS });
  const clients: Client[] = [];
  let unopened = count;
  let ended = 0;

  const open = async () => {
    const client = await Client.open(proxy);
    clients.push(client);
    await new Promise<void>((resolve, reject) => {
      const add = (bytes: Buffer) => bytes.includes("content_block_delta") && resolve();
      client.stream(send, { add, equal: false }).catch((error: unknown) => {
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
