import { describe, expect, test } from "vitest";
import { allow, ask, callTool, load, outcome, rpc, withEndpoints } from "./support.ts";

const BROAD = { protocol: "rest", access: "full" };
const RESPONSE = { jsonrpc: "2.0", id: 1, result: null };

describe("JSON-RPC rules", async () => {
  const listed = await load(
    withEndpoints({ protocol: "json-rpc", path: "/rpc", rules: allow({ method: "a.read" }) }, BROAD),
  );
  const open = await load(
    withEndpoints({ protocol: "json-rpc", rules: allow({ method: "*" }), deny_rules: [{ method: "drop" }] }),
  );

  test.each([
    [rpc("a.read"), "allow", "allow"],
    [rpc("A.read"), "rule", "allow"],
    [{ jsonrpc: "2.0", method: "drop" }, "rule", "deny_rule"],
    [[rpc("a.read"), rpc("drop")], "rule", "deny_rule"],
    [RESPONSE, "protocol", "protocol"],
    [{ method: "a.read" }, "protocol", "protocol"],
    [{ ...rpc("a.read"), METHOD: "drop" }, "protocol", "protocol"],
    ['{"jsonrpc":"2.0","method":"drop","method":"a.read"}', "protocol", "protocol"],
    [[], "protocol", "protocol"],
    ["", "protocol", "protocol"],
  ])("%j: %s under a list, %s under a deny rule", (body, ...expected) => {
    expect([listed, open].map((policy) => outcome(ask(policy, "POST /rpc", { body })))).toEqual(expected.slice(0, 2));
  });

  test("take only POST, and name their body limit", () => {
    expect(outcome(ask(open, "PUT /", { body: rpc("a") }))).toBe("protocol");
    expect(ask(open, "POST /", { body: " ".repeat(70_000) }).detail).toContain("json_rpc.max_body_bytes");
  });
});

describe("MCP rules", async () => {
  const rules = allow(
    { method: "initialize" },
    { method: "tools/list" },
    { method: "tools/call", tool: { any: ["search", "get_*"] } },
  );
  const MCP = {
    protocol: "mcp",
    path: "/mcp",
    rules,
    deny_rules: [{ method: "tools/call", params: { name: "*_secret*" } }],
  };
  const policy = await load(withEndpoints(MCP, BROAD));
  const under = (mcp, more = {}) => load(withEndpoints({ ...MCP, mcp, ...more }));
  const send = (body, revision: string | null = "2025-11-25", to = policy, headers = {}) =>
    ask(to, "POST /mcp", {
      body,
      headers: revision === null ? headers : { "MCP-Protocol-Version": revision, ...headers },
    });
  const INITIALIZE = rpc("initialize", {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "a", version: "1" },
  });

  test.each([
    ["search", "allow"],
    ["get_user", "allow"],
    ["get_user.v2", "rule"],
    ["delete", "rule"],
    ["get_secret", "deny_rule"],
    ["get_secret.v2", "deny_rule"],
    ["get_a b", "protocol"],
  ])("the tool %s: %s", (name, expected) => {
    expect(outcome(ask(policy, "POST /mcp", callTool(name)))).toBe(expected);
    expect(outcome(send({ ...callTool(name).body, id: undefined }))).toBe(expected);
  });

  test("allow nothing implicitly but responses and the server's event stream", () => {
    expect([rpc("ping"), RESPONSE].map((body) => outcome(send(body)))).toEqual(["rule", "allow"]);
    const headers = { "MCP-Protocol-Version": "2025-11-25", Accept: "application/json, text/event-stream" };
    expect(outcome(ask(policy, "GET /mcp", { headers }))).toBe("allow");
    expect(outcome(ask(policy, "GET /mcp", { headers, body: rpc("ping") }))).toBe("protocol");
    expect(outcome(ask(policy, "GET /mcp", { headers: { ...headers, Accept: "*/*" } }))).toBe("protocol");
    expect(ask(policy, "DELETE /mcp", { headers }).status).toBe(405);
    expect(ask(policy, "GET /mcp", { headers, upgrade: "other" }).error).toBe("unsupported_l7_protocol");
  });

  test("see no second tool name in another letter case", () => {
    expect(outcome(send(rpc("tools/call", { name: "search", Name: "delete" })))).toBe("protocol");
    expect(outcome(send({ ...rpc("tools/call", { name: "search" }), paramſ: { name: "delete" } }))).toBe("protocol");
  });

  test("can allow every known method, with tools still limited and extensions still named", async () => {
    const all = { allow_all_known_mcp_methods: true };
    const bodies = [
      rpc("ping"),
      callTool("search").body,
      callTool("delete").body,
      rpc("acme/reset"),
      rpc("tools/reset"),
    ];
    const outcomes = async (more) => {
      const to = await under(all, more);
      return bodies.map((body) => outcome(send(body, undefined, to))).join(" ");
    };
    expect(await outcomes({ rules: undefined })).toBe("allow allow allow rule rule");
    expect(await outcomes({ rules: allow({ tool: "search" }, { method: "acme/reset" }) })).toBe(
      "allow allow rule allow rule",
    );
    expect(await outcomes({ rules: allow({ method: "tools/*" }), deny_rules: [{ tool: "delete" }] })).toBe(
      "allow allow deny_rule rule rule",
    );
  });

  test.each([
    [rpc("tools/list"), null, 403, "mcp_protocol_version_not_allowed"],
    [rpc("tools/list"), "2025-06-18", 403, "mcp_protocol_version_not_allowed"],
    [INITIALIZE, "2026-07-28", 403, "mcp_protocol_version_not_allowed"],
    [rpc("tools/list"), "2024-11-05", 400, "unsupported_mcp_protocol_version"],
    [rpc("tools/list"), "", 400, "invalid_mcp_protocol_version_header"],
    [[rpc("tools/list")], "2025-11-25", 400, "invalid_mcp_request"],
    [rpc("server/discover"), "2025-11-25", 400, "invalid_mcp_request"],
    [rpc("roots/list"), "2025-11-25", 400, "invalid_mcp_request"],
    [rpc("tools/call", { name: ["search"] }), "2025-11-25", 400, "invalid_mcp_request"],
  ])("%j in revision %j gets %i %s, even under audit", async (body, revision, status, error) => {
    expect(send(body, revision, await under(undefined, { enforcement: "audit" }))).toMatchObject({ status, error });
  });

  test("let initialize through before a revision is agreed", async () => {
    expect(outcome(send(INITIALIZE, null))).toBe("allow");
    expect(send(INITIALIZE, null, await under({ versions: ["2026-07-28"] })).status).toBe(403);
  });

  test("judge each call of a batch, in the revision that has them", async () => {
    const first = await under({ versions: ["2025-03-26"] });
    const batches = [
      Array(64).fill(rpc("tools/list")),
      Array(65).fill(rpc("tools/list")),
      [RESPONSE, callTool("delete").body],
    ];
    expect(batches.map((body) => outcome(send(body, null, first)))).toEqual(["allow", "protocol", "rule"]);
  });

  test("need headers and body to agree in the stateless revision", async () => {
    const stateless = await under({ versions: ["2026-07-28"] });
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": "2026-07-28",
      "io.modelcontextprotocol/clientCapabilities": {},
    };
    const call = (headers, params: object = { name: "search", _meta }) =>
      send(rpc("tools/call", params), "2026-07-28", stateless, { "Mcp-Method": "tools/call", ...headers }).error;
    expect([call({ "Mcp-Name": "search" }), call({ "Mcp-Name": "=?base64?c2VhcmNo?=" })]).toEqual([
      undefined,
      undefined,
    ]);
    expect([
      call({}),
      call({ "Mcp-Name": "delete" }),
      call({ "Mcp-Name": "search", "Mcp-Method": "tools/list" }),
      call({ "Mcp-Name": "search" }, { name: "search" }),
    ]).toEqual(Array(4).fill("invalid_mcp_request_metadata"));
    expect(send(RESPONSE, "2026-07-28", stateless).error).toBe("invalid_mcp_request");
    expect(ask(stateless, "GET /mcp", { headers: { "MCP-Protocol-Version": "2026-07-28" } }).status).toBe(405);
  });

  test("keep a refusal small, whatever was sent", () => {
    expect(JSON.stringify(send(rpc("x".repeat(60_000)))).length).toBeLessThan(2000);
  });
});
