import type { Duplex, Writable } from "node:stream";
import { Receiver, Sender } from "ws";

// `ws` exports its frame reader and writer, but its published types leave them out.
declare module "ws" {
  export const Receiver: new (options: { isServer: boolean; allowSynchronousEvents: boolean }) => Writable;
  export class Sender {
    constructor(socket: Duplex);
    send(data: Buffer, options: { binary: boolean; fin: boolean; mask: boolean }): void;
  }
}

type Filter = (data: Buffer) => Buffer;

function relay(from: Duplex, to: Duplex, fromClient: boolean, filter: Filter): void {
  const sender = new Sender(to);
  const receiver = new Receiver({ isServer: fromClient, allowSynchronousEvents: true });
  receiver.on("message", (data: Buffer, binary: boolean) =>
    sender.send(filter(data), { binary, fin: true, mask: fromClient }),
  );
  from.on("data", (chunk: Buffer) => receiver.write(chunk)).on("close", () => to.destroy());
}

/** Reassembles WebSocket messages in both directions, and passes the client's through `filter`. */
export function relayMessages(client: Duplex, origin: Duplex, filter: Filter): void {
  relay(client, origin, true, filter);
  relay(origin, client, false, (data) => data);
}
