import { connect } from "node:http2";
import { API_HOST, PORTS } from "../lab/names.ts";
import { Comparison, payload } from "../lab/payloads.ts";
import { headersFor, targetOf, type Traffic } from "./client.ts";
import { repeat, type Load } from "./load.ts";
import { openTunnel, type Proxy } from "./tunnel.ts";

/** Requests on several streams of one connection, to an origin that speaks HTTP/2 too. */
export async function multiplexed(proxy: Proxy, traffic: Traffic, streamCount: number): Promise<Load> {
  const socket = await openTunnel(proxy, API_HOST, PORTS.http2, "h2");
  const options = { createConnection: () => socket, maxSessionMemory: 1000 };
  // A session's error also fails each of its streams.
  const session = connect(`https://${API_HOST}:${PORTS.http2}`, options).on("error", () => {});
  const [up, down] = [payload(traffic.up), payload(traffic.down)];
  const headers = { ":method": "POST", ":path": targetOf(traffic), "content-type": up.type, ...headersFor(proxy) };

  const exchange = () =>
    new Promise<void>((resolve, reject) => {
      const comparison = new Comparison(down);
      let status: number | undefined;
      let last: Buffer = Buffer.alloc(0);
      const stream = session.request(headers).end(up.block);
      stream.on("response", (head) => (status = head[":status"]));
      stream.on("data", (bytes: Buffer) => {
        last = bytes;
        comparison.add(bytes);
      });
      stream.on("error", reject).on("close", () => {
        if (status === 200 && comparison.equal) resolve();
        else reject(new Error(`wrong answer, with status ${status}, ending in: ${last.subarray(-500).toString()}`));
      });
    });
  return { run: (ms) => repeat(Array.from({ length: streamCount }), ms, exchange), close: () => session.destroy() };
}
