// How loading and deciding scale with the number of endpoints. No traffic is sent.
// Usage: node bench/policy.ts
import type { Caller } from "../src/http/caller.ts";
import { HeaderList } from "../src/http/headers.ts";
import { DEFAULT_LIMITS } from "../src/http/limits.ts";
import { parseTarget } from "../src/http/target.ts";
import { loadPolicy } from "../src/policy/load.ts";
import type { Policy } from "../src/policy/policy.ts";

const CALLER: Caller = { kind: "program", pid: 1, executable: "/usr/bin/curl", ancestors: [] };
const HEADERS = new HeaderList(["Accept", "*/*", "User-Agent", "curl"]);
const SHOP = "a.shop.example";
const times = (count: number, make: (n: number) => string) => Array.from({ length: count }, (_, n) => make(n)).join("");

/** Gives the entries of a policy of that size, and a host that its last rules are for. */
type Layout = (count: number) => [entries: string, host: string];

const LAYOUTS: Record<string, Layout> = {
  "exact hosts": (count) => [times(count, (n) => entry(n, `h${n}.shop.example`)), `h${count - 1}.shop.example`],
  "wildcard domains": (count) => [
    times(count, (n) => entry(n, `*.t${n}.shop.example`)),
    `a.t${count - 1}.shop.example`,
  ],
  "wildcard labels": (count) => [times(count, (n) => entry(n, `t${n}-*.shop.example`)), `t${count - 1}-a.shop.example`],
  "paths on one host": (count) => [times(count, (n) => entry(n, SHOP, `/s${n}/**`)), SHOP],
  "entries on one host": (count) => [times(count, (n) => entry(n, SHOP)), SHOP],
  "rule pairs on one endpoint": (count) => [entry(0, SHOP, "", times(count, rulePair)), SHOP],
};

function entry(n: number, host: string, path = "", rules = rulePair(n)): string {
  return `
  e${n}:
    endpoints:
      - host: "${host}"
        port: 443
        path: "${path}"
        protocol: rest
        rules:${rules}
    binaries:
      - path: /usr/bin/curl`;
}

function rulePair(n: number): string {
  return `
          - allow: { method: POST, path: "/s${n}/v1/**" }
          - allow: { method: GET, path: "/s${n}/repos/*/issues/**" }`;
}

/** The best of several short rounds, which leaves out what other processes cost. */
function microseconds(work: () => unknown): number {
  let best = Infinity;
  for (let round = 0; round < 40; round++) {
    const start = performance.now();
    let calls = 0;
    for (; performance.now() - start < 3; calls += 20) for (let call = 0; call < 20; call++) work();
    best = Math.min(best, (1000 * (performance.now() - start)) / calls);
  }
  return Number(best.toPrecision(2));
}

async function measure(layout: Layout, count: number): Promise<Record<string, number>> {
  const [entries, host] = layout(count);
  const text = `version: 1\nnetwork_policies:${entries}`;
  let policy: Policy | undefined;
  let load = Infinity;
  for (let round = 0; round < (count > 100 ? 2 : 100); round++) {
    const start = process.cpuUsage();
    ({ policy } = await loadPolicy(text, "policy.yaml"));
    const { user, system } = process.cpuUsage(start);
    load = Math.min(load, (user + system) / 1000);
  }
  if (!policy) throw new Error("the policy has errors");

  const authority = { host, port: 443 };
  const admission = policy.admit(authority, CALLER);
  if (admission.kind === "refusal") throw new Error("unexpected refusal");
  const path = `/s${count - 1}/repos/acme/issues/12?page=2`;
  const judge = (method: string) => {
    const target = parseTarget(path, DEFAULT_LIMITS);
    if (target.kind === "refusal") throw new Error("unexpected refusal");
    return admission.judge({
      scheme: "https",
      authority,
      method,
      target,
      headers: HEADERS,
      connection: [],
      version: "1.1",
      upgrade: undefined,
    });
  };
  if (judge("GET").kind !== "allow" || judge("PUT").kind !== "refusal") throw new Error("unexpected verdict");
  return {
    "load, CPU ms": Number(load.toPrecision(2)),
    "admit, µs": microseconds(() => policy.admit(authority, CALLER)),
    "allow, µs": microseconds(() => judge("GET")),
    "refuse, µs": microseconds(() => judge("PUT")),
  };
}

const results: Record<string, Record<string, number>> = {};
for (const [name, layout] of Object.entries(LAYOUTS)) {
  for (const count of [5, 5000]) results[`${name}, ${count}`] = await measure(layout, count);
}
console.table(results);
