// Prints where the time went in the CPU profiles of a folder, as `--profile` writes them.
import { readdirSync, readFileSync } from "node:fs";
import type { Profiler, Runtime } from "node:inspector";
import { basename, join } from "node:path";
import { Command } from "commander";
import { formatTable } from "./lab/figures.ts";

const SHOWN = 40;

type Counts = Map<string, { own: number; total: number }>;

function labelOf({ functionName, url, lineNumber }: Runtime.CallFrame): string {
  const file = url.startsWith("node:") ? url : basename(url);
  return `${functionName || "(anonymous)"} ${url && `${file}:${lineNumber + 1}`}`;
}

/** Adds a profile's samples to each function's own count, and to its count with what it calls. */
function tally({ nodes }: Profiler.Profile, counts: Counts): number {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const visit = ({ callFrame, hitCount = 0, children = [] }: Profiler.ProfileNode, callers: string[]): number => {
    if (callFrame.functionName === "(idle)") return 0;
    const label = labelOf(callFrame);
    const total = children.reduce((sum, id) => sum + visit(byId.get(id)!, [...callers, label]), hitCount);
    const count = counts.getOrInsert(label, { own: 0, total: 0 });
    count.own += hitCount;
    if (!callers.includes(label)) count.total += total;
    return total;
  };
  return visit(nodes[0]!, []);
}

const [dir = ""] = new Command().argument("<dir>", "a row's folder of profiles").parse().args;
const counts: Counts = new Map();
let samples = 0;
for (const file of readdirSync(dir)) samples += tally(JSON.parse(readFileSync(join(dir, file), "utf8")), counts);

const share = (count: number) => `${((100 * count) / samples).toFixed(1)}%`;
const busiest = [...counts].sort(([, a], [, b]) => b.own - a.own).slice(0, SHOWN);
const rows = busiest.map(([label, { own, total }]) => [share(own), share(total), label]);
console.log(formatTable(["Own", "With calls", "Function"], rows));
