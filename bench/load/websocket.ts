import { once } from "node:events";
import { WebSocket } from "ws";
import { OPEN_HOST, PORTS } from "../lab/names.ts";
import { payload } from "../lab/payloads.ts";
import { headersFor } from "./client.ts";
import { openMany, repeat, type Load } from "./load.ts";
import { openTunnel, type Proxy } from "./tunnel.ts";

interface Echo {
  echo(): Promise<void>;
  close(): void;
}

/** Gives a function that sends the message, and waits for its echo. */
async function openEcho(proxy: Proxy, host: string, message: Buffer): Promise<Echo> {
  const socket = await openTunnel(proxy, host, PORTS.webSocket);
  const peer = new WebSocket(`wss://${host}:${PORTS.webSocket}/v1/socket`, {
    createConnection: () => socket,
    headers: host === OPEN_HOST ? {} : headersFor(proxy),
    perMessageDeflate: false,
  });
  await once(peer, "open");

  let pending: { resolve(): void; reject(error: Error): void } | undefined;
  peer.on("message", (data: Buffer) =>
    data.equals(message) ? pending?.resolve() : pending?.reject(new Error("wrong echo")),
  );
  peer.on("error", (error) => pending?.reject(error));
  peer.on("close", (code) => pending?.reject(new Error(`the WebSocket was closed with ${code}`)));
  const echo = () =>
    new Promise<void>((resolve, reject) => {
      pending = { resolve, reject };
      peer.send(message, { binary: false });
    });
  return { echo, close: () => peer.terminate() };
}

/** Text messages that the origin echoes. Both directions are counted. */
export async function messages(proxy: Proxy, host: string, name: string, clientCount = 32): Promise<Load> {
  const { block } = payload(name);
  const peers = await openMany(clientCount, () => openEcho(proxy, host, block));
  return {
    run: async (ms) => 2 * (await repeat(peers, ms, (peer) => peer.echo())),
    close: () => peers.forEach((peer) => peer.close()),
  };
}
