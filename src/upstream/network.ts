import { lookup } from "node:dns/promises";
import { connect, type Socket, type TcpNetConnectOpts } from "node:net";

/** The two ways in which the proxy touches the network. `connect` is only ever given a checked address. */
export interface Network {
  resolve(host: string): Promise<string[]>;
  connect(options: TcpNetConnectOpts): Socket;
}

export const SYSTEM_NETWORK: Network = {
  resolve: async (host) => (await lookup(host, { all: true })).map(({ address }) => address),
  connect: (options) => connect(options),
};
