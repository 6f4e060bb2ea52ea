// Mixed traffic on loopback, while the policy reloads and the proxy's peers are killed. See docs/security.md.
// Usage: npm run soak -- [--seconds 600] [--streams 2000]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { parseArgs } from "node:util";
import { checkBooks } from "./books.ts";
import { between, pick } from "./content.ts";
import { Stand } from "./stand.ts";
import { Traffic } from "./traffic.ts";

const MB = 1e6;
/**
 * What may remain above the baseline. Node's pool of parsers and the console's rows fill up, and grpc-js keeps
 * the finished timers of its last reconnection. One leaked TLS connection counts as two sockets.
 */
const SLACK = { memory: 6 * MB, sockets: 1, timers: 8 };
const PATIENCE_MS = 60_000;
const MOST_SHOWN = 20;

const { values } = parseArgs({
  options: { seconds: { type: "string", default: "600" }, streams: { type: "string", default: "2000" } },
});
const [seconds, streams] = [values.seconds, values.streams].map(Number);
if (![seconds, streams].every((value) => Number.isInteger(value) && value >= 5)) {
  console.error("--seconds and --streams take whole numbers, from 5 up");
  process.exit(2);
}

const violations: string[] = [];
const violated = (what) => void violations.push(what);
const dir = mkdtempSync(join(tmpdir(), "sallyport-soak-"));
const stand = new Stand(dir, violated);
const traffic = new Traffic(stand, violated);

/** Resolves to whether the condition came to hold. */
async function eventually(condition) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await delay(100)) {
    if (await condition()) return true;
  }
  return false;
}

/** Light traffic, until every kind has gone through. */
async function proveService(when) {
  const before = new Map(traffic.completed);
  const reloading = setInterval(() => stand.reload(), 1000);
  traffic.start(10, 1);
  const served = await eventually(() => traffic.missing(before).length === 0);
  if (!served) violated(`${when}, these did not go through: ${traffic.missing(before).join(", ")}`);
  clearInterval(reloading);
  await traffic.stop();
}

async function storm() {
  const samples = [];
  const end = Date.now() + seconds * 1000;
  const calm = () => delay(Math.min(between(0, 2 * Math.min(30_000, seconds * 200)), Math.max(0, end - Date.now())));
  const reloading = setInterval(() => stand.reload(), 1000);
  traffic.start(streams, Math.min(120, seconds));

  const watch = async () => {
    for (; Date.now() < end; await delay(1000)) {
      samples.push({ open: traffic.open, ...(await stand.measure("rss")) });
      if (samples.length % 60 === 0)
        console.error(`${Math.ceil((end - Date.now()) / 1000)} s left, ${traffic.open} streams open`);
    }
  };
  const harass = async () => {
    if (!(await eventually(() => traffic.open >= streams))) violated(`${streams} streams were never open at once`);
    for (const unharmed = [stand.service, stand.origin]; unharmed.length > 0 || Date.now() < end; await calm()) {
      const victim = unharmed.pop() ?? pick([stand.service, stand.origin]);
      await victim.kill();
      await delay(between(0, Math.min(2000, seconds * 100)));
      await victim.start();
    }
  };
  await Promise.all([watch(), harass()]);
  clearInterval(reloading);
  await traffic.stop();
  return samples;
}

function excess(baseline, now) {
  return Object.keys(SLACK).filter((what) => now[what] > baseline[what] + SLACK[what]);
}

await stand.start();
await proveService("at the start");
await delay(2500);
const baseline = await stand.measure("everything");

const samples = await storm();
await proveService("after the last restart");
let final;
await delay(2500);
await eventually(async () => excess(baseline, (final = await stand.measure("everything"))).length === 0);
for (const what of excess(baseline, final)) violated(`${what} did not return to the baseline`);

const status = await stand.stopProxy();
if (status !== 0) violated(`the proxy ended with status ${status}`);
if (stand.diagnostics.includes("internal error")) violated(stand.diagnostics.match(/internal error.*(\n +at .*)*/)[0]);
const books = await checkBooks(dir, traffic, violated);
if (books.swaps === 0) violated("no reload was logged");
if (books.tunnels < traffic.completed.get("tunnel")) violated("a raw tunnel has no audit event");

const open = samples.map((sample) => sample.open).toSorted((a, b) => a - b);
const megabytes = (bytes) => (bytes / MB).toFixed(1);
const peak = Math.max(...samples.map(({ rss }) => rss));
console.log(`${seconds} s: ${books.requests} requests and ${books.tunnels} raw tunnels, ${books.events} audit events
completed: ${[...traffic.completed].map(([kind, count]) => `${kind} ${count}`).join(", ")}
cut short or refused by a kill or a reload: ${traffic.broken}
open streams: median ${open[open.length >> 1]}, most ${open.at(-1)}
reloads: ${books.swaps}; kills: origin ${stand.origin.kills}, service ${stand.service.kills}
data in heap and buffers, MB: ${megabytes(baseline.memory)} before, ${megabytes(final.memory)} after
compiled code, MB: ${megabytes(baseline.code)} before, ${megabytes(final.code)} after
resident, MB: ${megabytes(baseline.rss)} before, ${megabytes(peak)} at most, ${megabytes(final.rss)} after
sockets: ${baseline.sockets} before, ${final.sockets} after
timers: ${baseline.timers} before, ${final.timers} after
violations: ${violations.length}`);
for (const violation of violations.slice(0, MOST_SHOWN)) console.log(`  ${violation}`);

if (violations.length > 0) console.log(`The logs are in ${dir}`);
else rmSync(dir, { recursive: true });
// The origin and the service end when their channel to this process closes.
process.exit(violations.length > 0 ? 1 : 0);
