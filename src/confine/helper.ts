// The first process of a run's network namespace. Only a process inside can open sockets there, so this one opens them
// and hands them to the proxy, which then serves them with no relay. It imports little, because every run waits for it.
import { createSocket } from "node:dgram";
import { createServer } from "node:net";

export interface HelperRequest {
  readonly id: number;
  readonly protocol: "tcp" | "udp";
  readonly address: string;
  readonly port: number;
}

export type HelperReply = { readonly pid: number } | { readonly id: number; readonly error?: string };

function open({ id, protocol, address, port }: HelperRequest): void {
  const socket =
    protocol === "udp"
      ? createSocket("udp4").bind(port, address)
      : createServer((early) => early.resetAndDestroy()).listen(port, address);
  socket.once("error", (error: Error) => process.send?.({ id, error: error.message } satisfies HelperReply));
  socket.once("listening", () => process.send?.({ id } satisfies HelperReply, socket, {}, () => socket.close()));
}

process.on("message", open);
process.on("disconnect", () => process.exit());
// Node's own answer to this signal is to open a debugger on loopback, where the command could reach it.
process.on("SIGUSR1", () => {});
process.send?.({ pid: process.pid } satisfies HelperReply);
