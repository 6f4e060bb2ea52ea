import { realpathSync } from "node:fs";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { loadSettings } from "../../src/config/settings.ts";
import { explain } from "../../src/proxy/explain.ts";
import { loadRules } from "../../src/proxy/rules.ts";
import { request } from "../support/client.ts";
import { tempDir } from "../support/files.ts";
import { startOrigin } from "../support/origin.ts";
import { sallyport, startCommand } from "../support/proxy.ts";

const POLICY = `version: 1
network_policies:
  shop:
    endpoints:
      - host: shop.example
        port: 443
        protocol: rest
        rules:
          - allow: { method: GET, path: "/v2/**" }
        deny_rules:
          - { method: "*", path: "/v2/admin/**" }
      - { host: shop.example, port: 443, path: /graphql, protocol: graphql, access: read-only }
      - { host: shop.example, port: 443, path: /live, protocol: websocket, access: read-only }
      - { host: trial.example, port: 443, protocol: rest, access: read-only, enforcement: audit }
      - { host: db.example, port: 5432, tls: skip }
      - { host: localhost, port: 80 }
    binaries:
      - path: /opt/agent
network_middlewares:
  redact:
    middleware: openshell/regex
    endpoints: { include: [shop.example] }
`;
const SETTINGS = `[providers.shop]
key = "SHOP_TOKEN"
secret = { file = "absent" }
endpoints = ["shop.example:443/v2/**"]
`;

describe("the command", () => {
  function run(...args) {
    const dir = tempDir({ "policy.yaml": POLICY, "settings.toml": SETTINGS, "query.json": '{"query":"{ cart }"}' });
    const files = ["--policy", "policy.yaml", "--config", "settings.toml"];
    return sallyport(["explain", ...files, "--binary", "/opt/agent", ...args], dir);
  }

  test("shows the deciding line, the middleware and the credential, and reads no secret", async () => {
    const { status, stdout } = await run("get", "https://Shop.Example./v2/x/../cart#top");
    expect(status).toBe(0);
    expect(stdout).toMatch(/^ALLOWED GET shop.example:443\/v2\/cart\n/);
    expect(stdout).toMatch(/rule +\S+policy.yaml:9 \(entry shop\)/);
    expect(stdout).toMatch(/middleware +redact: openshell\/regex, fail_closed/);
    expect(stdout).toMatch(/credentials +SHOP_TOKEN from provider shop/);
  });

  test("gives a denial as JSON, with the line of the deny rule", async () => {
    const { status, stdout } = await run("--json", "GET", "https://shop.example/v2/admin/users");
    expect(status).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject({
      allowed: false,
      rule: { entry: "shop", line: 11 },
      refusal: { cause: "deny_rule", status: 403, error: "policy_denied" },
    });
  });

  test.each([
    [["POST", "https://shop.example/graphql", "--body", "@query.json"], 0, /operations .*cart/],
    [["POST", "https://shop.example/graphql", "--body", '{"query":"mutation { pay }"}'], 1, /"fields":\["pay"\]/],
    [["POST", "https://shop.example/graphql"], 1, /--body/],
    [["GET", "wss://shop.example/live"], 0, /\(websocket\)/],
    [["GET", "wss://shop.example/live", "--message", "hi"], 1, /WEBSOCKET_TEXT/],
    [["DELETE", "https://trial.example/a"], 0, /audited .*DELETE \/a/],
    [["CONNECT", "db.example:5432"], 0, /relayed unread/],
    [["GET", "http://localhost/"], 1, /--resolve localhost=127.0.0.1/],
    [["GET", "http://localhost/", "--resolve", "localhost=127.0.0.1"], 0, /^ALLOWED/],
    [["GET", "https://shop.example/v2/a", "--binary", "/opt/other"], 1, /may go there: \/opt\/agent/],
    [["GET", "https://shop.example/v2/a", "--binary", "/opt/other", "--ancestor", "/opt/agent"], 0, /^ALLOWED/],
    [["GET", "https://shop.example/\u001b[2J"], 1, /^DENIED[^\u001b]*$/],
  ])("%j exits with %i", async (args, status, output) => {
    expect(await run(...args)).toMatchObject({ status, stdout: expect.stringMatching(output) });
  });

  test("says what is wrong with its arguments", async () => {
    expect((await run("GET", "shop.example/v2")).stderr).toContain("give a whole URL");
    expect((await run("https://shop.example/", "GET")).stderr).toContain("The method comes first");
  });
});

test("explain and the live proxy agree", async () => {
  const origins = { https: await startOrigin(), http: await startOrigin(undefined, { tls: false }) };
  const ports = [origins.https.port, origins.http.port];
  const node = realpathSync(process.execPath);
  const entry = (path, ...endpoints) => ({
    binaries: [{ path }],
    endpoints: endpoints.map((it) => ({ ports, ...it })),
  });
  const allow = (...rules) => rules.map((rule) => ({ allow: rule }));
  const network_policies = {
    mine: entry(
      "/**",
      {
        host: "*.rest.example",
        protocol: "rest",
        rules: allow({ method: "GET", path: "/a/**" }, { method: "*", path: "/b", query: { q: "1" } }),
        deny_rules: [{ method: "*", path: "/a/b/**" }],
      },
      { host: "body.example", protocol: "rest", access: "read-only", allow_encoded_slash: true },
      { host: "body.example", path: "/a", protocol: "graphql", access: "read-only" },
      { host: "body.example", path: "/b", protocol: "json-rpc", rules: allow({ method: "add" }) },
      { host: "audit.example", protocol: "rest", access: "read-only", enforcement: "audit" },
    ),
    node: entry(process.platform === "linux" ? node : "/**", { host: "open.example" }),
    others: entry(
      "/opt/other",
      { host: "theirs.example" },
      { host: "x.rest.example", protocol: "rest", access: "full" },
    ),
  };
  const hosts = ["x.rest.example", "body.example", "audit.example", "open.example", "theirs.example", "none.example"];
  const proxy = await startCommand({ policy: { version: 1, network_policies }, hosts });
  const resolve = hosts.map((host) => `${host}=127.0.0.1`);
  const settings = await loadSettings({ policy: proxy.policyFile, resolve, env: { HOME: proxy.dir } });
  const rules = await loadRules(settings);
  const caller = { kind: "program", pid: 0, executable: node, ancestors: [] };

  const segment = fc.constantFrom("a", "a", "b", "b", "", ".", "..", "%61", "b;x", "..;", "%2F", "%2e%2e", "%zz");
  const requests = fc.record({
    scheme: fc.constantFrom("https", "http"),
    host: fc.constantFrom(...hosts, "X.Rest.Example", "x.rest.example", "body.example", "body.example"),
    method: fc.constantFrom("GET", "GET", "POST", "POST", "DELETE"),
    path: fc.oneof(
      fc.constantFrom("a", "b", "a/b/c"),
      fc.array(segment, { maxLength: 4 }).map((it) => it.join("/")),
    ),
    query: fc.constantFrom("", "", "?q=1", "?q=1&q=2", "?query=%7Bme%7D"),
    content: fc.constantFrom('{"query":"{me}"}', '{"query":"mutation{pay}"}', '{"jsonrpc":"2.0","method":"add"}', "{"),
  });

  const outcomes = new Set();
  const agree = fc.property(requests, async ({ scheme, host, method, path, query, content }) => {
    const url = `${scheme}://${host}:${origins[scheme].port}/${path}${query}`;
    const body = method === "POST" ? Buffer.from(content) : undefined;
    const { refusal } = await explain({ method, url, headers: [], body, caller }, rules, settings);
    const before = origins[scheme].requests.length;
    const reply = await request(proxy, url, { method, body });

    expect([reply.status, reply.json().error]).toEqual([refusal?.status ?? 200, refusal?.error]);
    expect(origins[scheme].requests.length - before).toBe(refusal ? 0 : 1);
    outcomes.add(refusal?.cause ?? "allowed");
  });
  await fc.assert(agree, { seed: 4, numRuns: 200 });
  expect(outcomes).toEqual(new Set(["allowed", "binary", "deny_rule", "host", "malformed", "protocol", "rule"]));
});
