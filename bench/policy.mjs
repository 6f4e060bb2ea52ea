// How loading and deciding scale with the number of endpoints. No traffic is sent.
// Usage: npm run build && node bench/policy.mjs
import { HeaderList } from "../dist/http/headers.js";
import { DEFAULT_LIMITS } from "../dist/http/limits.js";
import { parseTarget } from "../dist/http/target.js";
import { loadPolicy } from "../dist/policy/load.js";

const CALLER = { kind: "program", pid: 1, executable: "/usr/bin/curl", ancestors: [] };
const HEADERS = new HeaderList(["Accept", "*/*", "User-Agent", "curl"]);
const LAYOUTS = {
  "exact hosts": (n) => ({ pattern: `h${n}.shop.example`, host: `h${n}.shop.example`, path: "" }),
  wildcards: (n) => ({ pattern: `*.t${n}.shop.example`, host: `a.t${n}.shop.example`, path: "" }),
  "one host": (n) => ({ pattern: "a.shop.example", host: "a.shop.example", path: `/s${n}/**` }),
};

function entry({ pattern, path }, n) {
  return `
  e${n}:
    endpoints:
      - host: "${pattern}"
        port: 443
        path: "${path}"
        protocol: rest
        rules:
          - allow: { method: POST, path: "/s${n}/v1/**" }
          - allow: { method: GET, path: "/s${n}/repos/*/issues/**" }
    binaries:
      - path: /usr/bin/curl`;
}

/** The best of several short rounds, which leaves out what other processes cost. */
function microseconds(work) {
  let best = Infinity;
  for (let round = 0; round < 40; round++) {
    const start = performance.now();
    let calls = 0;
    for (; performance.now() - start < 3; calls += 20) for (let call = 0; call < 20; call++) work();
    best = Math.min(best, (1000 * (performance.now() - start)) / calls);
  }
  return Number(best.toPrecision(2));
}

async function measure(layout, count) {
  const text = `version: 1\nnetwork_policies:${Array.from({ length: count }, (_, n) => entry(layout(n), n)).join("")}`;
  let policy;
  let load = Infinity;
  for (let round = 0; round < (count > 100 ? 3 : 100); round++) {
    const start = process.cpuUsage();
    ({ policy } = await loadPolicy(text, "policy.yaml"));
    const { user, system } = process.cpuUsage(start);
    load = Math.min(load, (user + system) / 1000);
  }

  const authority = { host: layout(count - 1).host, port: 443 };
  const admission = policy.admit(authority, CALLER);
  const path = `/s${count - 1}/repos/acme/issues/12?page=2`;
  const judge = (method) =>
    admission.judge({ authority, method, target: parseTarget(path, DEFAULT_LIMITS), headers: HEADERS });
  if (judge("GET").kind !== "allow" || judge("PUT").kind !== "refusal") throw new Error("unexpected verdict");
  return {
    "load, CPU ms": Number(load.toPrecision(2)),
    "admit, µs": microseconds(() => policy.admit(authority, CALLER)),
    "allow, µs": microseconds(() => judge("GET")),
    "refuse, µs": microseconds(() => judge("PUT")),
  };
}

const results = {};
for (const [name, layout] of Object.entries(LAYOUTS)) {
  for (const count of [5, 500, 5000]) results[`${name}, ${count}`] = await measure(layout, count);
}
console.table(results);
