import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { advise } from "../../src/policy/advice.ts";
import { parseYaml } from "../../src/source/yaml.ts";
import { shared } from "../support/tools.ts";
import { allow, ask, entry, HOST, load, outcome, policyText, problemsOf, program, withEndpoints } from "./support.ts";

const GET = { method: "GET", path: "/**" };
const REST = { protocol: "rest", access: "full" };
const mcp = (rules, more = {}) => ({ protocol: "mcp", rules: allow(...rules), ...more });

describe("loading a policy", () => {
  test("reports every error at once, of shape and of sense", async () => {
    const text = `version: 2
network_policies:
  shop:
    endpoints:
      - host: api.shop.example
        port: 443
        enforcment: enforce
      - host: "*.example"
        protocol: rest
        rules:
          - allow: { method: GET }
    binaries:
      - /usr/bin/curl
network_middleware: {}
`;
    expect(await problemsOf(text)).toEqual([
      'policy.yaml:1:10: error: "version" must be 1',
      'policy.yaml:7:9: error: unknown key "enforcment"; did you mean "enforcement"?',
      'policy.yaml:8:9: error: an endpoint needs "port" or "ports"',
      expect.stringMatching(/^policy.yaml:8:15: error: the host "\*.example" is too wide/),
      'policy.yaml:11:13: error: a rule needs "path"; write "/**" for every path',
      expect.stringMatching(/^policy.yaml:13:9: error: item 1 of "binaries" must be a map.*path/),
      'policy.yaml:14:1: error: unknown key "network_middleware"; did you mean "network_middlewares"?',
    ]);
  });

  test("says that a quoted version is wrong only for its quotes", async () => {
    expect(await problemsOf('version: "1"\n')).toEqual([
      'policy.yaml:1:10: error: "version" must be 1, without quotes',
    ]);
  });

  test.each([
    [{ host: undefined }, 'needs "host"'],
    [{ port: 70_000 }, "at most 65535"],
    [{ port: "443" }, "must be a number"],
    [{ ...REST, path: "v1" }, 'must start with "/"'],
    [{ path: "/v1/**" }, "not inspected"],
    [{ protocol: "grpc" }, '"protocol" must be'],
    [{ protocol: "sql", access: "full" }, "SQL cannot be inspected"],
    [{ tls: "skpi" }, 'did you mean "skip"'],
    [{ access: "readonly" }, 'did you mean "read-only"'],
    [{ protocol: "rest" }, 'needs "access" or "rules"'],
    [{ ...REST, rules: allow(GET) }, "cannot be used together"],
    [{ rules: [] }, "would allow everything"],
    [{ rules: null }, "would allow everything"],
    [{ deny_rules: [GET] }, 'needs a "protocol"'],
    [{ tls: "skip", rules: allow(GET) }, "hides the requests"],
    [{ tls: "skip", access: "read-only" }, "hides the requests"],
    [{ protocol: "tcp", rules: allow(GET) }, '"rules" cannot work with "protocol: tcp"'],
    [{ protocol: "tcp", host: "10.0.0.1" }, "needs a plain DNS name"],
    [{ allowed_ips: ["10.0.0.0/33"] }, "not an IP address"],
    [{ allowed_ips: ["010.0.0.1"] }, "not an IP address"],
    [{ allowed_ips: ["0.0.0.0/0"] }, "no policy can allow"],
    [{ allowed_ips: ["::ffff:127.0.0.1"] }, "no policy can allow"],
    [{ rules: allow({ path: "/a" }) }, 'needs "method"'],
    [{ ...REST, deny_rules: [{ method: "GET,POST", path: "/a" }] }, "one method"],
    [{ ...REST, deny_rules: [{ method: "*", path: "*" }] }, '"/**" is every path'],
    [{ host: "https://a.example", access: "read-only" }, "a host alone"],
    [{ host: "a.example:443", allowed_ips: ["10.0.0.1"] }, "a host alone"],
    [{ host: "a b.example", protocol: "tcp" }, "white space"],
    [{ host: " " }, "white space"],
    [{ rules: allow({ method: "GET", path: "/a[" }) }, "never closed"],
    [{ rules: allow({ ...GET, query: { a: { any: [] } } }) }, "cannot be empty"],
    [{ rules: allow({ ...GET, fields: ["a"] }) }, "means nothing in a rest rule"],
    [{ ...REST, deny_rules: [{ method: "*" }] }, 'needs "path"'],
    [{ ...REST, deny_rules: [{ method: "*", path: "admin/**" }] }, 'starts with "/"'],
    [{ ...REST, deny_rules: [{ method: "*", path: "/my file" }] }, 'write " " as "%20"'],
    [{ ...REST, deny_rules: [{ method: "*", path: "/%40a" }] }, 'write "%40" as "@"'],
    [{ ...REST, mcp: {} }, 'need "protocol: mcp"'],
    [{ ...REST, credential_signing: "sigv4" }, 'needs "signing_service"'],
    [{ ...REST, credential_binding: { provider: " a" } }, "without spaces"],
    [{ protocol: "graphql", rules: allow({ fields: ["a"] }) }, 'needs "operation_type"'],
    [{ protocol: "graphql", rules: allow({ operation_type: "*" }) }, '"operation_type" must be'],
    [{ protocol: "graphql", rules: allow({ operation_type: "query", fields: [] }) }, "every field"],
    [{ protocol: "websocket", rules: allow({ ...GET, operation_type: "query" }) }, "cannot mix"],
    [{ protocol: "websocket", rules: allow({ operation_type: "*" }, { ...GET, method: "WEBSOCKET_TEXT" }) }, "bypass"],
    [{ protocol: "json-rpc", access: "full" }, 'no "access" presets'],
    [{ protocol: "json-rpc", rules: allow({ method: "eth_*" }) }, "an exact name"],
    [{ protocol: "json-rpc", rules: allow({ method: "a", path: "/" }) }, "means nothing"],
    [mcp([]), 'needs "rules"'],
    [mcp([{ tool: "a" }]), 'needs "method"'],
    [mcp([{ method: "*" }]), 'under "tools/"'],
    [mcp([{ method: "tools/list", tool: "a" }]), "must have the method tools/call"],
    [mcp([{ method: "tools/call", tool: ["a", "b"] }]), "write { any: ... }"],
    [mcp([{ method: "tools/call", tool: null }]), "has no value"],
    [mcp([{ method: "tools/call", params: { name: "a", arguments: "b" } }]), 'unknown key "arguments"'],
    [mcp([{ method: "tools/call", tool: "a*" }], { mcp: { strict_tool_names: false } }), "needs mcp.strict_tool_names"],
    [mcp([{ method: "tools/call", tool: "a" }, { method: "tools/*" }]), "covers every tool"],
    [mcp([{ method: "ping" }], { mcp: { versions: ["2025-06-18", "2025-06-18"] } }), "listed twice"],
    [mcp([{ method: "ping" }], { mcp: { versions: [] } }), "cannot be empty"],
  ])("refuses the endpoint %j", async (endpoint, message) => {
    const problems = await problemsOf(withEndpoints(endpoint));
    expect(problems).toEqual([expect.stringContaining(message)]);
    expect(problems[0]).toMatch(/^policy.yaml:\d+:\d+: error:/);
  });

  test.each([
    [{ rules: allow({ method: "GET,POST", path: "/**" }) }, "one method"],
    [{ host: `https://${HOST}` }, "a host alone"],
    [{ ...REST, host: `${HOST}:443` }, "a host alone"],
  ])("only warns of %j, which allows nothing and loses no restriction", async (endpoint, message) => {
    const text = withEndpoints(endpoint);
    expect(await problemsOf(text)).toEqual([expect.stringMatching(`warning: .*${message}`)]);
    expect(ask(await load(text), "GET /").kind).toBe("refusal");
  });

  test.each([
    [{ method: "GET", path: "/search?q=secret" }, "never includes the query"],
    [{ method: "GET", path: "/users/{id}/keys" }, "not a template"],
    [{ method: "GET", path: "/**.env" }, "stays in one segment"],
    [{ method: "ALL", path: "/{a,a/}" }, '"*" is every method'],
  ])("warns at once, and only once, of the deny rule %j, which denies less than it seems to", async (rule, message) => {
    const text = withEndpoints({ ...REST, enforcement: "enforce", deny_rules: [rule] });
    expect(await problemsOf(text)).toEqual([expect.stringContaining(message)]);
    expect(advise(await load(text))).toEqual([]);
  });

  test.each([
    [{ tls: "skip" }, { host: "*.shop.example" }, "tls: skip"],
    [{ allowed_ips: ["10.0.0.1"] }, {}, "allowed_ips"],
    [{ host: undefined, allowed_ips: ["10.0.0.1"] }, { host: "other.example" }, "allowed_ips"],
    [{ protocol: "tcp" }, { ports: [80, 443] }, "protocol: tcp"],
    [REST, { protocol: "graphql", access: "full" }, "protocol"],
    [{ ...REST, path: "/a*" }, { ...REST, path: "/*b", enforcement: "audit" }, "enforcement"],
  ])("refuses %j beside %j, whatever their programs", async (a, b, setting) => {
    const text = policyText({ a: entry([a], [{ path: "/bin/a" }]), b: entry([b], [{ path: "/bin/b" }]) });
    expect(await problemsOf(text)).toEqual([expect.stringContaining(`must agree on ${setting}`)]);
  });

  test.each([
    [{ tls: "skip" }, { port: 8443 }],
    [REST, {}],
    [{ ...REST, signing_region: "eu-west-1" }, REST],
    [REST, { protocol: "graphql", access: "full", path: "/graphql" }],
    [
      { ...REST, path: "/a/**" },
      { protocol: "graphql", access: "full", path: "/b/**" },
    ],
    [REST, { protocol: "REST", enforcement: "enforce", rules: allow(GET), signing_region: "", ports: [] }],
  ])("accepts %j beside %j", async (a, b) => {
    expect(await problemsOf(withEndpoints(a, b))).toEqual([]);
  });

  test.each([
    ["", "the file is empty"],
    ["- a", "must be a map"],
    ["network_policies: {}", '"version" is required'],
    ["version: 1\nnetwork_policies: { _provider_a: {} }", "reserved"],
    ["version: 1\nprocess: { run_as_user: root }", '"sandbox" or a number'],
    ["version: 1\nprocess: { run_as_user: 0 }", '"sandbox" or a number'],
    ["version: 1\nfilesystem_policy: { read_write: [/] }", 'cannot be "/"'],
    ["version: 1\nfilesystem_policy: { read_only: [/a/../b] }", "absolute path"],
  ])("refuses the file %j", async (text, message) => {
    expect(await problemsOf(text)).toEqual([expect.stringContaining(message)]);
  });

  test("accepts what only older OpenShell versions do, and says each thing once", async () => {
    const text = policyText(
      { shop: entry([{ tls: "terminate" }, { tls: "terminate" }], [{ path: "/**", harness: true }]), empty: null },
      { process: { run_as_user: 1500 }, landlock: { compatibility: "strict" }, filesystem_policy: null },
    );
    expect(await problemsOf(text)).toEqual([
      expect.stringMatching(/warning: "tls: terminate" has no effect.*\(2 places\)/),
      expect.stringContaining('warning: "harness"'),
      expect.stringMatching(/note: .*not enforced: landlock and process/),
      expect.stringContaining("warning: OpenShell 0.1 accepts only"),
    ]);
  });

  test("warns when no entry can match any caller", async () => {
    const text = policyText({ shop: entry([{}], [{ path: "/usr/bin/curl" }]) });
    const warning = [expect.stringContaining("no entry can match any caller")];
    expect(await problemsOf(text)).toEqual([]);
    expect(await problemsOf(text, { realPath: () => undefined })).toEqual(warning);
    expect(await problemsOf(text, { identifiesCallers: false })).toEqual(warning);
    expect(await problemsOf(text, { identifiesCallers: false, ignoreBinaries: true })).toEqual([]);
    expect(await problemsOf(policyText({ shop: entry([{}], []) }))).toEqual(warning);
  });

  test("reads a bare number in a rule as the text that was written", async () => {
    const policy = await load(withEndpoints({ rules: allow({ ...GET, query: { v: "X" } }) }).replace("X", "1.10"));
    expect(["GET /?v=1.10", "GET /?v=1.1"].map((line) => outcome(ask(policy, line)))).toEqual(["allow", "rule"]);
  });

  test.each([
    ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
    ["a byte-order mark", (text) => `\uFEFF${text}`],
    ["JSON", (text) => JSON.stringify(parse(text))],
    ["JSON indented with tabs", (text) => JSON.stringify(parse(text), null, "\t")],
    ["comments and document markers", (text) => `# Mine\n---\n${text}...\n`],
  ])("gives the same policy for a file saved with %s", async (_, save) => {
    const clean = withEndpoints({ protocol: "rest", rules: allow(GET) });
    const policy = await load(save(clean));
    expect(policy.hash).toBe((await load(clean)).hash);
    expect([outcome(ask(policy, "GET /a")), outcome(ask(policy, "PUT /a"))]).toEqual(["allow", "rule"]);
  });

  test("adds a provider's entry, and places its errors in the profile", async () => {
    const extra = (text) => ({
      extraEntries: [{ key: "_provider_a", document: parseYaml(text, "a.yaml").document, path: [] }],
    });
    const profile = `id: a\nendpoints: [{ host: ${HOST}, port: 443, protocol: json-rpc, json_rpc_max_body_bytes: 9, rules: [allow: { method: a }] }]\nbinaries: [/bin/a]`;
    const policy = await load("version: 1", extra(profile));
    expect(ask(policy, "POST /", { caller: program("/bin/a"), body: "1234567890" })).toMatchObject({
      status: 413,
      policy: "_provider_a",
    });
    expect(await problemsOf("version: 1", extra(profile.replace("443", "x")))).toEqual([
      expect.stringMatching(/^a.yaml:2:/),
    ]);
  });

  test("prefers the policy's endpoint to a provider's, whose deny rules still apply", async () => {
    const profile = entry([{ ...REST, deny_rules: [{ method: "PUT", path: "/*" }] }]);
    const { document } = parseYaml(JSON.stringify(profile), "a.json");
    const options = { extraEntries: [{ key: "_provider_a", document, path: [] }] };
    const policy = await load(withEndpoints({ ...REST, allow_encoded_slash: true }), options);
    expect(["GET /a%2Fb", "PUT /a"].map((line) => outcome(ask(policy, line)))).toEqual(["allow", "deny_rule"]);
    expect(await problemsOf(withEndpoints({ tls: "skip" }), options)).toEqual([expect.stringContaining("must agree")]);
  });

  test.runIf(shared("policies"))("loads real OpenShell policies unchanged", async () => {
    const folder = shared("policies")!;
    const files = readdirSync(folder).filter((file) => file.endsWith(".yaml"));
    expect(files.length).toBeGreaterThan(0);
    for (const file of files) {
      const policy = await load(readFileSync(join(folder, file), "utf8"), { ignoreBinaries: true });
      expect(advise(policy).filter(({ severity }) => severity === "error")).toEqual([]);
    }
  });
});

describe("middleware entries", () => {
  const item = (more = {}) => ({ middleware: "guard", endpoints: { include: ["**"] }, ...more });
  const text = (network_middlewares, endpoint = {}) => policyText({ shop: entry([endpoint]) }, { network_middlewares });

  test("run in order, and select hosts by include and exclude", async () => {
    const endpoints = { include: ["*.Shop.example"], exclude: ["cdn.shop.example"] };
    const { middlewares } = await load(text({ b: item({ on_error: "fail_open" }), a: item({ order: -1, endpoints }) }));
    expect(middlewares).toMatchObject([
      { key: "a", failOpen: false, config: {} },
      { key: "b", failOpen: true, order: 0 },
    ]);
    expect([HOST, "cdn.shop.example", "shop.example"].map((host) => middlewares[0]!.selects(host))).toEqual([
      true,
      false,
      false,
    ]);
  });

  test.each([
    [{ a: item(), b: item() }, "has order 0 too"],
    [{ a: item({ endpoints: { include: [] } }) }, "cannot be empty"],
    [{ a: item({ endpoints: { include: ["a..b"] } }) }, "empty label"],
    [{ a: item({ endpoints: { include: Array(33).fill("a") } }) }, "32 patterns"],
    [Object.fromEntries(Array.from({ length: 11 }, (_, order) => [`m${order}`, item({ order })])), "at most 10"],
  ])("are checked (%#)", async (middlewares, message) => {
    expect(await problemsOf(text(middlewares))).toEqual([expect.stringContaining(message)]);
  });

  test("that fail closed cannot select a host whose TLS is skipped", async () => {
    const skipped = { tls: "skip" };
    const excluding = item({ endpoints: { include: ["**"], exclude: ["*.shop.example"] } });
    expect(await problemsOf(text({ a: item() }, skipped))).toEqual([expect.stringContaining("must see all traffic")]);
    expect(await problemsOf(text({ a: item({ on_error: "fail_open" }) }, skipped))).toEqual([]);
    expect(await problemsOf(text({ a: excluding }, skipped))).toEqual([]);
    expect(await problemsOf(text({ a: excluding }, { ...skipped, host: "**.shop.example" }))).toHaveLength(1);
  });
});
