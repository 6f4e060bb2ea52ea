import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { loadPolicy } from "../../src/policy/load.ts";
import { parseYaml } from "../../src/source/yaml.ts";
import {
  allow,
  ask,
  callTool,
  entry,
  HOST,
  load,
  outcome,
  paste,
  policyText,
  program,
  rpc,
  text,
  withEndpoints,
} from "./support.ts";

const SHOP = { host: HOST, port: 443 };
const caller = program("/usr/bin/curl");
const READ = { protocol: "rest", access: "read-only" };
const GRAPHQL = { protocol: "graphql", path: "/graphql", access: "read-only" };
const MCP = { protocol: "mcp", path: "/mcp", rules: allow({ method: "tools/call", tool: "search" }) };
const RPC = { protocol: "json-rpc", rules: allow({ method: "a" }) };
const MUTATION = { body: { query: "mutation M { star }" } };
const forOthers = (...endpoints) => policyText({ shop: entry(endpoints, [{ path: "/bin/other" }]) });

/** The policy after the hint of its refusal has been pasted in. */
async function followHint(policy, decide) {
  const refusal = decide(await load(policy));
  expect(refusal.kind).toBe("refusal");
  return load(paste(policy, refusal.hint));
}

describe("a refusal's hint, pasted in as it says", () => {
  const GRAPHQL_RULES = { ...GRAPHQL, access: undefined, rules: allow({ operation_type: "query" }) };
  test.each([
    ["a new entry", READ, /(?<="network_policies":\{)/],
    ["rules in place of a preset", GRAPHQL, '"access":"read-only"'],
    ["one more rule", GRAPHQL_RULES, /(?<="rules":\[)/],
  ])("suits a policy that is written in braces: %s", async (_, endpoint, where) => {
    const before = JSON.stringify(parse(withEndpoints(endpoint)));
    const decide = (policy) => ask(policy, "POST /graphql", { caller, ...MUTATION });
    const pasted = decide(await load(before)).hint.replace(/^#.*\n/, "");
    const after = JSON.stringify(JSON.parse(before.replace(where, pasted)));
    expect(outcome(decide(await load(after)))).toBe("allow");
  });

  test.each([
    ["a new host", withEndpoints({ host: "other.example" }), "POST /a", {}],
    ["an empty policy", "version: 1\n", "POST /a", {}],
    ["an empty section", "version: 1\nnetwork_policies: {}\n", "GET /a", {}],
    ["wide indentation", stringify(parse(withEndpoints(READ)), { indent: 4 }), "POST /a", {}],
    ["a method", withEndpoints(READ), "POST /a", {}],
    ["a path with parameters", withEndpoints(READ), "POST /a;v=1//b", {}],
    ["a placeholder", withEndpoints(READ), "POST /botopenshell:resolve:env:K/send", {}],
    ["a query", withEndpoints({ rules: allow({ method: "GET", path: "/a", query: { b: "c" } }) }), "GET /a?b=d", {}],
    [
      "settings to agree with",
      withEndpoints({ ...READ, allowed_ips: ["10.0.0.1"], allow_encoded_slash: true }),
      "PUT /a%2Fb",
      {},
    ],
    ["a path outside every endpoint", withEndpoints(MCP, GRAPHQL), "GET /health", {}],
    ["a path outside the only endpoint", withEndpoints(MCP), "GET /health", {}],
    ["the root of an endpoint's path", withEndpoints({ ...READ, path: "/v1/**" }), "GET /v1", {}],
    ["another program's host", forOthers(READ), "POST /a", {}],
    ["another program's raw tunnel", forOthers({ tls: "skip" }), "POST /a", {}],
    ["another program's TCP endpoint", forOthers({ protocol: "tcp", allowed_ips: ["10.0.0.1"] }), "POST /a", {}],
    ["an encoded slash", withEndpoints(READ, { ...READ, allow_encoded_slash: false }), "GET /a%2Fb", {}],
    ["the first rule that looks at an encoded slash", withEndpoints(READ, READ), "PUT /a%2Fb", {}],
    ["a GraphQL preset", withEndpoints(GRAPHQL, READ), "POST /graphql", MUTATION],
    [
      "two GraphQL endpoints",
      withEndpoints(GRAPHQL, { ...GRAPHQL, access: undefined, rules: allow({ operation_type: "query" }) }),
      "POST /graphql",
      MUTATION,
    ],
    ["a large GraphQL body", withEndpoints(GRAPHQL), "POST /graphql", { body: '{"query":"{a}"}'.padEnd(70_000) }],
    ["a JSON-RPC method", withEndpoints(RPC), "POST /", { body: [rpc("b"), rpc("c")] }],
    ["a large JSON-RPC body", withEndpoints(RPC), "POST /", { body: rpc("a", ["x".repeat(70_000)]) }],
    ["an MCP tool", withEndpoints({ ...MCP, mcp: { max_body_bytes: 999 } }), "POST /mcp", callTool("true")],
    [
      "an MCP revision",
      withEndpoints({ ...MCP, mcp: { max_body_bytes: 999 } }),
      "POST /mcp",
      { body: callTool("search").body },
    ],
    [
      "a WebSocket handshake",
      withEndpoints({ protocol: "websocket", rules: allow({ method: "GET", path: "/a" }) }),
      "GET /b",
      { upgrade: "websocket" },
    ],
  ])("allows the request: %s", async (_, before, line, options) => {
    const decide = (policy) => ask(policy, line, { caller, ...options });
    expect(outcome(decide(await followHint(before, decide)))).toBe("allow");
  });

  test.each([
    [{ access: "read-only" }, "hello"],
    [
      { rules: allow({ method: "GET", path: "**" }, { operation_type: "query" }) },
      { type: "start", id: "1", payload: MUTATION.body },
    ],
  ])("allows a WebSocket message under %j", async (endpoint, message) => {
    const decide = (policy) => ask(policy, "GET /a", { upgrade: "websocket" }).message(text(message));
    expect(outcome(decide(await followHint(withEndpoints({ protocol: "websocket", ...endpoint }), decide)))).toBe(
      "allow",
    );
  });

  test.each([
    { ...READ, host: "*.shop.example" },
    { host: "*.shop.example", tls: "skip" },
    { ...READ, allowed_ips: ["10.9.9.9"] },
  ])("allows a private address under %j", async (endpoint) => {
    const decide = (policy) => policy.admit(SHOP, caller).checkAddresses(["10.0.0.1"]);
    const policy = await followHint(withEndpoints(endpoint), decide);
    expect(decide(policy)).toBeUndefined();
    expect(outcome(ask(policy, "POST /", { caller }))).toBe("tls" in endpoint ? "allow" : "rule");
  });

  test.each(["PUT /a%2Fb", "PUT /a"])(
    "allows %s at a provider's endpoint without editing its profile",
    async (line) => {
      const { document } = parseYaml(stringify(entry([READ])), "profile.yaml");
      const options = { extraEntries: [{ key: "_provider_a", document, path: [] }] };
      const { hint } = ask(await load("version: 1\n", options), line);
      expect(outcome(ask(await load(paste("version: 1\n", hint), options), line))).toBe("allow");
    },
  );

  test("starts a tunnel read-only, for that program alone", async () => {
    const policy = await followHint("version: 1\n", (before) => before.admit(SHOP, caller));
    const asked = [
      ask(policy, "GET /a", { caller }),
      ask(policy, "POST /a", { caller }),
      ask(policy, "GET /a", { caller: program("/bin/b") }),
    ];
    expect(asked.map(outcome)).toEqual(["allow", "rule", "binary"]);
  });

  test("gives a new program another's kinds of endpoint, but not its rights", async () => {
    const policy = await followHint(forOthers(MCP), (before) => before.admit(SHOP, caller));
    expect(outcome(ask(policy, "POST /mcp", { caller, ...callTool("search"), body: rpc("tools/list") }))).toBe("allow");
    expect(outcome(ask(policy, "POST /mcp", { caller, ...callTool("search") }))).toBe("rule");
  });

  test("carries another program's deny rules over to a new one", async () => {
    const before = forOthers({ ...READ, deny_rules: [{ method: "*", path: "/admin" }] });
    const policy = await followHint(before, (old) => old.admit(SHOP, caller));
    expect(["GET /a", "GET /admin"].map((line) => outcome(ask(policy, line, { caller })))).toEqual([
      "allow",
      "deny_rule",
    ]);
  });

  test.each(["*", "a{b,c}", "", "a\u0085b"])(
    "is not offered for the method %j, which no rule can name exactly",
    async (method) => {
      expect(parse(ask(await load(withEndpoints(RPC)), "POST /", { body: rpc(method) }).hint)).toBeNull();
    },
  );

  test("keeps the agent's text literal", async () => {
    const hostile = fc.constantFrom(..."* ** ? %3F [a-z] {a,b} \\ ' \" : %23 %20 &a !b , - | > @ ` $& / a".split(" "));
    const path = fc
      .array(
        hostile.filter((piece) => piece !== "?"),
        { minLength: 1, maxLength: 5 },
      )
      .map((pieces) => `/${pieces.join("")}`);
    const executable = fc.array(hostile, { maxLength: 4 }).map((pieces) => `/opt/ #${pieces.join("")}`);
    const host = fc.constantFrom(
      "null",
      "true",
      "1e3",
      "0o7",
      "-",
      "_provider_a",
      "__proto__",
      "10.0.0.1",
      "[2001:db8::1]",
      "a.-",
    );
    await fc.assert(
      fc.property(host, path, executable, async (name, sent, file) => {
        const request = { host: name, caller: program(file) };
        const policy = await followHint(withEndpoints({}), (before) => ask(before, `PUT ${sent}`, request));
        expect(outcome(ask(policy, `PUT ${sent}`, request))).toBe("allow");
        expect(outcome(ask(policy, `PUT ${sent.replace(/\*+|$/, "z")}`, request))).toBe("rule");
        expect(outcome(ask(policy, `PUT ${sent}`, { host: name, caller: program(file.replace(/\*+|$/, "z")) }))).toBe(
          "binary",
        );
      }),
      { seed: 5, numRuns: 150 },
    );
  });

  test("always loads and leads to the request being allowed, whatever endpoints are there", async () => {
    const endpoint = fc
      .tuple(
        fc.constantFrom<object>(
          {},
          READ,
          { ...READ, allow_encoded_slash: true },
          { protocol: "websocket", access: "read-only" },
          GRAPHQL,
          MCP,
          RPC,
        ),
        fc.constantFrom(undefined, "/a", "/a/**", "/a/*", "/*", "/b", "/**"),
        fc.constantFrom(HOST, "*.shop.example"),
      )
      .map(([kind, path, host]) => ({ ...kind, path, host }));
    const entries = fc.array(fc.tuple(endpoint, fc.constantFrom("/**", "/usr/bin/curl", "/bin/other")), {
      minLength: 1,
      maxLength: 3,
    });
    const body = { ...callTool("other").body, query: "mutation { star }" };
    let repaired = 0;
    await fc.assert(
      fc.property(entries, fc.constantFrom("/", "/a", "/a/b", "/a/b/c", "/b", "/c"), async (written, path) => {
        let source = policyText(
          Object.fromEntries(written.map(([each, binary], n) => [`e${n}`, entry([each], [{ path: binary }])])),
        );
        fc.pre((await loadPolicy(source, "policy.yaml")).policy !== undefined);
        // A new program may need two rounds: one to connect, and one for what it then sends.
        for (let round = 0; ; round++) {
          const verdict = ask(await load(source), `POST ${path}`, { caller, ...callTool("other"), body });
          if (!verdict.attempts) return;
          // The root has no spelling more specific than a rival's, so it can belong to another protocol for good.
          if (path === "/" && verdict.hint.includes("belongs to another protocol")) return;
          expect(round, source).toBeLessThan(2);
          source = paste(source, verdict.hint);
          repaired++;
        }
      }),
      { seed: 6, numRuns: 400 },
    );
    expect(repaired).toBeGreaterThan(100);
  });
});

test("an attempt is judged again as the request was", async () => {
  const policy = await load(withEndpoints({ ...READ, deny_rules: [{ method: "*", path: "/admin" }] }, GRAPHQL, MCP));
  const admission = policy.admit(SHOP, caller);
  const attempts = [
    ...["GET /a", "PUT /a", "GET /admin"].map((line) => ({
      protocol: "rest",
      method: line.split(" ")[0],
      path: line.split(" ")[1],
    })),
    ...["query", "mutation"].map((type) => ({ protocol: "graphql", path: "/graphql", type, name: "", fields: ["a"] })),
    ...["search", "other"].map((tool) => ({ protocol: "mcp", path: "/mcp", method: "tools/call", tool })),
  ];
  expect(attempts.map((attempt) => admission.judgeAttempt(attempt)).join(" ")).toBe(
    "allowed missing denied allowed missing allowed missing",
  );
});
