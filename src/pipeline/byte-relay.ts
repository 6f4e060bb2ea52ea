import type { Socket } from "node:net";
import { TLSSocket } from "node:tls";
import type { Refusal } from "../http/refusal.ts";
import type { Exchange } from "./exchange.ts";
import { CLIENT_LEFT, ORIGIN_LEFT } from "./refusals.ts";

/** Copies bytes both ways, passing on a half-close, until both directions have ended or one side breaks. */
export function relayBytes(client: Socket, origin: Socket, exchange: Exchange): Promise<Refusal | undefined> {
  const { lifetime } = exchange;
  return new Promise((resolve) => {
    lifetime.onEnd((refusal) => {
      if (refusal) for (const socket of [client, origin]) breakOff(socket);
      resolve(refusal);
    });
    if (client.destroyed) resolve(CLIENT_LEFT);
    if (origin.destroyed) resolve(ORIGIN_LEFT);

    const copy = (from: Socket, to: Socket, broken: Refusal, count: (bytes: number) => void): void => {
      from.allowHalfOpen = true;
      from.on("data", (chunk: Buffer) => count(chunk.length)).pipe(to);
      from.on("close", () => {
        if (!from.readableEnded) return resolve(broken);
        // All that this side sent is with the other one, which is closed once it has taken it.
        to.destroySoon();
        if (to.destroyed) resolve(undefined);
        else to.once("close", () => resolve(undefined));
      });
    };
    copy(client, origin, CLIENT_LEFT, exchange.sent);
    copy(origin, client, ORIGIN_LEFT, exchange.received);
  });
}

/** Closes so that the peer can tell it from an orderly end: TLS without its closing alert, TCP with a reset. */
export function breakOff(socket: Socket): void {
  if (socket instanceof TLSSocket || !socket.writable) socket.destroy();
  else socket.resetAndDestroy();
}
