import { formatNumber } from "../lab/figures.ts";
import { API_HOST, KIB, MIB, OPEN_HOST } from "../lab/names.ts";
import { loneRequests, streamedEvents } from "../load/delays.ts";
import { firstRequests, keepAlive, newConnections, SMALL, transfers } from "../load/requests.ts";
import { messages } from "../load/websocket.ts";
import {
  amongIdleProcesses,
  bodiesMemory,
  confinedCommand,
  delay,
  HUGE_BODY_MIB,
  idleMemory,
  OPEN_STREAMS,
  startUp,
  streamsMemory,
  throughput,
} from "./trials.ts";

/** A hosts file is searched from the top, so a long one would slow the peers that use it. */
export const NEW_HOSTS_PER_ROUND = 200;
const IDLE_PROCESSES = 100;
const LARGE_BODY = `binary-${16 * MIB}`;
const MESSAGE = `text-${KIB}`;

/**
 * @typedef {object} Line One figure of a row, and its target.
 * @property {string} figure
 * @property {string} title
 * @property {boolean} [lowerIsBetter]
 * @property {number} [times] How much better than the best peer Sallyport should be.
 * @property {string} [against] The one peer that counts.
 * @property {number} [under] A bound that holds whatever the peers do.
 *
 * @typedef {object} Row
 * @property {string} name
 * @property {import("./trials.ts").Open} open
 * @property {Line[]} lines
 * @property {import("../contenders/contenders.ts").Setup} [setup]
 * @property {boolean} [added] Whether the figures without a proxy are subtracted.
 * @property {number} [rounds]
 * @property {(contender: import("../contenders/contenders.ts").Contender) => boolean} [admits]
 */

function rate(name, title, setup, openLoad) {
  return { name, setup, open: throughput(openLoad), lines: [{ figure: "rate", title, times: 2 }] };
}

function addedDelay(name, what, openProbe) {
  const line = (figure) => ({ figure, title: `Delay added to ${what}, ${figure}, µs`, lowerIsBetter: true, times: 2 });
  return { name, open: delay(openProbe), added: true, lines: [line("median"), line("p99")] };
}

function footprint(name, when, under, open) {
  const line = { figure: "megabytes", title: `Memory ${when}, MB`, lowerIsBetter: true, under };
  return { name, setup: "memory", open, rounds: 1, lines: [line] };
}

function milliseconds(title) {
  return [{ figure: "ms", title: `${title}, ms`, lowerIsBetter: true, times: 1, against: "srt" }];
}

/** @type {Row[]} */
export const ROWS = [
  rate("keep-alive", "Keep-alive requests", "plain", (proxy) => keepAlive(proxy)),
  rate("connections", "New connections", "plain", newConnections),
  rate("new-hosts", "First requests to a new host", "newHosts", (proxy, lab) =>
    firstRequests(proxy, lab.options.hosts, NEW_HOSTS_PER_ROUND),
  ),
  {
    name: "binaries",
    setup: "binaries",
    open: amongIdleProcesses(IDLE_PROCESSES, throughput(newConnections)),
    lines: [{ figure: "rate", title: "New connections, `binaries` enforced", times: 1 }],
  },
  rate("service", "Requests through a service", "service", (proxy) => keepAlive(proxy)),
  rate("built-in", "Requests through a built-in", "builtIn", (proxy) => keepAlive(proxy)),
  rate("download", "Download, MB", "plain", (proxy) => transfers(proxy, { ...SMALL, down: LARGE_BODY })),
  rate("upload", "Upload, MB", "plain", (proxy) => transfers(proxy, { ...SMALL, up: LARGE_BODY })),
  rate("websocket", "WebSocket messages, plain", "webSocket", (proxy) => messages(proxy, OPEN_HOST, MESSAGE)),
  rate("websocket-inspected", "WebSocket messages, inspected", "inspectedWebSocket", (proxy) =>
    messages(proxy, API_HOST, MESSAGE),
  ),
  addedDelay("request-delay", "a lone request", loneRequests),
  addedDelay("event-delay", "a streamed event", streamedEvents),
  footprint("memory-idle", "when idle", 100, idleMemory),
  footprint("memory-streams", `with ${formatNumber(OPEN_STREAMS)} open streams`, 250, streamsMemory),
  footprint("memory-bodies", `with ${HUGE_BODY_MIB} MiB bodies`, 250, bodiesMemory),
  { name: "start", open: startUp, lines: milliseconds("Start to ready") },
  {
    name: "run",
    open: confinedCommand,
    admits: (contender) => contender.runTrue !== undefined,
    lines: milliseconds("`run -- true`"),
  },
];
