import type { Proxy } from "../proxy/start.ts";
import { Capture } from "./capture.ts";
import type { NetworkNamespace } from "./network.ts";
import { serveNames } from "./resolver.ts";
import { RESOLVER_ADDRESS } from "./system-files.ts";

const PROXY = { address: "127.0.0.1", port: 3128 };
const DNS_PORT = 53;

/** The same in every run, for tools that write it into their settings. */
export const PROXY_URL = `http://${PROXY.address}:${PROXY.port}`;

/** Opens the ways from the namespace to the proxy, and gives the function that closes them. */
export async function openGateway(
  network: NetworkNamespace,
  proxy: Proxy,
  warn: (message: string) => void,
): Promise<() => void> {
  const [listener, resolver] = await Promise.all([
    network.listen(PROXY.address, PROXY.port),
    network.bind(RESOLVER_ADDRESS, DNS_PORT),
  ]);
  listener.on("connection", (socket) => proxy.accept(socket));
  listener.on("error", (error) => warn(`cannot accept a connection: ${error.message}`));

  const capture = new Capture({
    listen: (address, port) => network.listen(address, port),
    accept: (socket, destination) => proxy.accept(socket, destination),
    warn,
  });
  const portsFor = (host: string): number[] => proxy.policy.portsFor(host);
  serveNames(resolver, {
    portsFor,
    lookup: (host) => proxy.lookup(host),
    addressOf: (host, ports) => capture.addressOf(host, ports),
  });
  proxy.onReload(() => void capture.widen(portsFor));

  return () => {
    listener.close();
    resolver.close();
    capture.close();
  };
}
