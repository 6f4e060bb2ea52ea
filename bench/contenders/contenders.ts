import { readFileSync } from "node:fs";
import type { Lab } from "../lab/lab.ts";
import { SECRET } from "../lab/names.ts";
import { trusting, type Proxy } from "../load/tunnel.ts";
import { mitmproxy } from "./mitmproxy.ts";
import { relay } from "./relay.ts";
import { sallyport } from "./sallyport.ts";
import { sandboxRuntime } from "./sandbox-runtime.ts";
import { squid } from "./squid.ts";

export type Setup =
  "plain" | "memory" | "newHosts" | "binaries" | "service" | "builtIn" | "webSocket" | "inspectedWebSocket";

export interface Contender {
  /** For the command line. */
  name: string;
  title: string;
  /** Whether it has a just-in-time compiler, and so needs a long warm-up. */
  compiles: boolean;
  cannot: Setup[];
  /** What would have to be installed first. */
  missing(setup: Setup): string | undefined;
  start(lab: Lab, setup: Setup): Promise<Proxy>;
  /** The milliseconds that it takes to run `true` in a sandbox. */
  runTrue?(lab: Lab): Promise<number>;
}

export const PEER_CONTENDERS = [squid, mitmproxy, sandboxRuntime];
export const CONTENDERS = [sallyport, ...PEER_CONTENDERS, relay];

/** No proxy at all: what the rows of delays subtract. */
export const direct: Contender = {
  name: "direct",
  title: "No proxy",
  compiles: true,
  cannot: [],
  missing: () => undefined,
  async start(lab) {
    const trust = trusting(readFileSync(lab.originCaFile));
    return { pid: process.pid, port: undefined, trust, placeholder: SECRET, startMs: 0, stop: async () => {} };
  },
};
