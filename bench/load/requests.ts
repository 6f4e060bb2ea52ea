import { API_HOST, KIB } from "../lab/names.ts";
import { Client, prepare, type Exchange, type Traffic } from "./client.ts";
import { openMany, repeat, type Load } from "./load.ts";
import type { Proxy } from "./tunnel.ts";

export const SMALL: Traffic = { up: `text-${KIB}`, down: `text-${KIB}` };

const CONNECTING_CLIENTS = 8;

/** Requests on connections that stay open. */
export async function keepAlive(proxy: Proxy, traffic = SMALL, clientCount = 32): Promise<Load> {
  const request = prepare(proxy, traffic);
  const clients = await openMany(clientCount, () => Client.open(proxy));
  return {
    run: (ms) => repeat(clients, ms, (client) => client.exchange(request)),
    async resume() {
      for (const [index, client] of clients.entries()) {
        if (!client.closed) continue;
        clients[index] = await Client.open(proxy);
        await clients[index].exchange(request);
      }
    },
    close: () => clients.forEach((client) => client.close()),
  };
}

/** Large bodies, counted in MB. */
export async function transfers(proxy: Proxy, traffic: Traffic): Promise<Load> {
  const { bytes } = prepare(proxy, traffic);
  const load = await keepAlive(proxy, traffic, 4);
  return { ...load, run: async (ms) => ((await load.run(ms)) * bytes) / 1e6 };
}

/** One request on a connection of its own. */
export async function requestOnce(
  proxy: Proxy,
  request: Exchange = prepare(proxy, SMALL),
  host = API_HOST,
): Promise<void> {
  const client = await Client.open(proxy, host);
  await client.exchange(request).finally(() => client.close());
}

/** A connection for each request. */
export function newConnections(proxy: Proxy): Load {
  const request = prepare(proxy, SMALL);
  return { run: (ms) => repeat(Array.from({ length: CONNECTING_CLIENTS }), ms, () => requestOnce(proxy, request)) };
}

/** A host that the proxy has never seen for each request, and at most `perRun` of them in a run. */
export function firstRequests(proxy: Proxy, hosts: readonly string[], perRun: number): Load {
  const { to, expected } = prepare(proxy, SMALL);
  const unused = [...hosts];
  return {
    run(ms) {
      const batch = unused.splice(0, perRun);
      return repeat(Array.from({ length: CONNECTING_CLIENTS }), ms, () => {
        const host = batch.pop();
        return host !== undefined && requestOnce(proxy, { send: to(host), expected }, host);
      });
    },
  };
}
