import { readFileSync } from "node:fs";
import { SECRET } from "../lab/names.ts";
import { trusting } from "../load/tunnel.ts";
import { mitmproxy } from "./mitmproxy.ts";
import { relay } from "./relay.ts";
import { sallyport } from "./sallyport.ts";
import { sandboxRuntime } from "./sandbox-runtime.ts";
import { squid } from "./squid.ts";

/**
 * @typedef {"plain" | "memory" | "newHosts" | "binaries" | "service" | "builtIn" | "webSocket"
 *   | "inspectedWebSocket"} Setup
 * @typedef {import("../lab/lab.ts").Lab} Lab
 *
 * @typedef {object} Contender
 * @property {string} name For the command line.
 * @property {string} title
 * @property {boolean} compiles Whether it has a just-in-time compiler, and so needs a long warm-up.
 * @property {Setup[]} cannot
 * @property {(setup: Setup) => string | undefined} missing What would have to be installed first.
 * @property {(lab: Lab, setup: Setup) => Promise<import("../load/tunnel.ts").Proxy>} start
 * @property {(lab: Lab) => Promise<number>} [runTrue] The milliseconds that it takes to run `true` in a sandbox.
 */

export const PEER_CONTENDERS = [squid, mitmproxy, sandboxRuntime];
export const CONTENDERS = [sallyport, ...PEER_CONTENDERS, relay];

/** No proxy at all: what the rows of delays subtract. @type {Contender} */
export const direct = {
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
