import type { Contender, Setup } from "../contenders/contenders.ts";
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
  type Open,
  type OpenLoad,
  type OpenProbe,
} from "./trials.ts";

/** A hosts file is searched from the top, so a long one would slow the peers that use it. */
export const NEW_HOSTS_PER_ROUND = 200;
const IDLE_PROCESSES = 100;
const LARGE_BODY = `binary-${16 * MIB}`;
const MESSAGE = `text-${KIB}`;

type Target =
  /** How much better than the best peer Sallyport should be. */
  | { times: number }
  /** A bound that holds whatever the peers do. */
  | { under: number };

/** One figure of a row, and its target. */
export type Line = Target & {
  figure: string;
  title: string;
  lowerIsBetter?: boolean;
  /** The one peer that counts. */
  against?: string;
};

export interface Row {
  name: string;
  open: Open;
  lines: [Line, ...Line[]];
  setup?: Setup;
  /** Whether the figures without a proxy are subtracted. */
  added?: boolean;
  rounds?: number;
  admits?: (contender: Contender) => boolean;
}

function rate(name: string, title: string, setup: Setup, openLoad: OpenLoad): Row {
  return { name, setup, open: throughput(openLoad), lines: [{ figure: "rate", title, times: 2 }] };
}

function addedDelay(name: string, what: string, openProbe: OpenProbe): Row {
  const line = (figure: string) => ({
    figure,
    title: `Delay added to ${what}, ${figure}, µs`,
    lowerIsBetter: true,
    times: 2,
  });
  return { name, open: delay(openProbe), added: true, lines: [line("median"), line("p99")] };
}

function footprint(name: string, when: string, under: number, open: Open): Row {
  const line = { figure: "megabytes", title: `Memory ${when}, MB`, lowerIsBetter: true, under };
  return { name, setup: "memory", open, rounds: 1, lines: [line] };
}

function milliseconds(title: string): [Line] {
  return [{ figure: "ms", title: `${title}, ms`, lowerIsBetter: true, times: 1, against: "srt" }];
}

export const ROWS: Row[] = [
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
