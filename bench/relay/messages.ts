import { Receiver, Sender } from "ws";

function relay(from, to, fromClient, filter) {
  const sender = new Sender(to);
  const receiver = new Receiver({ isServer: fromClient, allowSynchronousEvents: true });
  receiver.on("message", (data, binary) => sender.send(filter(data), { binary, fin: true, mask: fromClient }));
  from.on("data", (chunk) => receiver.write(chunk)).on("close", () => to.destroy());
}

/** Reassembles WebSocket messages in both directions, and passes the client's through `filter`. */
export function relayMessages(client, origin, filter) {
  relay(client, origin, true, filter);
  relay(origin, client, false, (data) => data);
}
