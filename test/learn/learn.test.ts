import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { learn } from "../../src/learn/learn.ts";
import { loadPolicy } from "../../src/policy/load.ts";
import { tempDir } from "../support/files.ts";

const CURL = "/usr/bin/curl";
const HOST = "api.example";
const EMPTY = "version: 1\n";

const load = (text) => loadPolicy(text, "policy.yaml");
const rest = (method, path) => ({ protocol: "rest", method, path });
const policyOf = (endpoint, binaries = [{ path: CURL }]) =>
  stringify({
    version: 1,
    network_policies: { own: { endpoints: [{ host: HOST, port: 443, ...endpoint }], binaries } },
  });
const READ_ONLY = { protocol: "rest", enforcement: "enforce", access: "read-only" };

function event(cause, attempts, { host = HOST, port = 443, program = CURL, parent, method, path, unidentified } = {}) {
  return JSON.stringify({
    class_uid: 4002,
    actor: program ? { process: { name: program, parent_process: parent && { name: parent } } } : undefined,
    dst_endpoint: { domain: host, port: port || undefined },
    http_request: path && { http_method: method, url: { path } },
    unmapped: { cause, attempts, unidentified },
  });
}

async function learnFrom(text, lines, pinned = []) {
  const log = join(tempDir({ log: Array.isArray(lines) ? lines.join("\n") : lines }), "log");
  const proposal = await learn([log], { text, policy: (await load(text)).policy }, { load, pinned });
  const { policy } = await load(proposal.text);
  return {
    ...proposal,
    entries: parse(proposal.text).network_policies,
    said: proposal.notes.map(({ message }) => message).join("\n"),
    verdict: (attempt, { host = HOST, program = CURL } = {}) => {
      const admission = policy.admit(
        { host, port: 443 },
        { kind: "program", pid: 1, executable: program, ancestors: [] },
      );
      return admission.kind === "refusal" ? "refused" : admission.judgeAttempt(attempt);
    },
  };
}

test("a host seen only in a refused CONNECT starts read-only, for that program alone", async () => {
  const { entries, openings } = await learnFrom(EMPTY, [event("host", [])]);
  expect(entries).toEqual({
    learned_api_example: { endpoints: [{ host: HOST, port: 443, ...READ_ONLY }], binaries: [{ path: CURL }] },
  });
  expect(openings).toEqual([{ destination: "api.example:443", description: `api.example:443 for ${CURL}` }]);
});

test("requests become one rule for each kind, beside the program's own rules", async () => {
  const start = policyOf({
    protocol: "rest",
    enforcement: "enforce",
    rules: [{ allow: { method: "GET", path: "/" } }],
  });
  const log = ["/items/1", "/items/2", "/cart"].map((path) => event("rule", [rest("POST", path)]));
  const { entries, text, openings } = await learnFrom(start, log);
  expect(entries.own.endpoints.map(({ rules }) => rules.map(({ allow }) => allow.path))).toEqual([
    ["/", "/items/*", "/cart"],
  ]);
  expect(openings).toEqual([]);
  expect((await learnFrom(text, log)).text).toBe(text);
});

test("an entry that lists other programs too is not widened", async () => {
  const start = policyOf(READ_ONLY, [{ path: CURL }, { path: "/usr/bin/wget" }]);
  const { verdict } = await learnFrom(start, [event("rule", [rest("PUT", "/a")])]);
  expect([CURL, "/usr/bin/wget"].map((program) => verdict(rest("PUT", "/a"), { program }))).toEqual([
    "allowed",
    "missing",
  ]);
});

test("rules shared through an anchor are not widened", async () => {
  const start = `version: 1
network_policies:
  own:
    endpoints:
      - { host: api.example, port: 443, protocol: rest, enforcement: enforce, rules: &r [allow: { method: GET, path: / }] }
      - { host: other.example, port: 443, protocol: rest, enforcement: enforce, rules: *r }
    binaries: [path: ${CURL}]
`;
  const { verdict } = await learnFrom(start, [event("rule", [rest("PUT", "/a")])]);
  expect([HOST, "other.example"].map((host) => verdict(rest("PUT", "/a"), { host }))).toEqual(["allowed", "missing"]);
});

test("an id that is already allowed does not hide one that is not", async () => {
  const start = policyOf({ protocol: "rest", rules: [{ allow: { method: "GET", path: "/items/1" } }] });
  const log = ["/items/1", "/items/2"].map((path) => event("rule", [rest("GET", path)]));
  expect((await learnFrom(start, log)).verdict(rest("GET", "/items/2"))).toBe("allowed");
});

test("several programs at one new host each get their own, and a child shares its parent's", async () => {
  const { entries, verdict } = await learnFrom(EMPTY, [
    event("host", [rest("GET", "/plain"), rest("GET", "/@a%2Fb")]),
    event("host", [rest("POST", "/b")], { program: "/usr/lib/git-remote", parent: "/usr/bin/git" }),
    event("host", [rest("POST", "/b")], { program: "/usr/bin/git" }),
  ]);
  expect(Object.values(entries).map(({ binaries }) => binaries[0].path)).toEqual([CURL, "/usr/bin/git"]);
  expect(verdict(rest("GET", "/@a%2Fb"))).toBe("allowed");
  expect(verdict(rest("POST", "/b"))).toBe("missing");
});

test("a connection that closed before its program was found opens nothing for every program", async () => {
  const closed = event("host", [], { program: null, unidentified: "it has already closed the connection" });
  const { entries, said } = await learnFrom(EMPTY, [closed, event("host", [])]);
  expect(Object.values(entries).map(({ binaries }) => binaries)).toEqual([[{ path: CURL }]]);
  expect(said).toContain("could not be identified that time");
});

test("a caller that can never be identified is learned as every program", async () => {
  const remote = event("host", [], { program: null, unidentified: "it is on another machine or in a container" });
  expect((await learnFrom(EMPTY, [remote])).openings).toMatchObject([{ description: `${HOST}:443 for every program` }]);
});

test("a log whose members another tool has put in order gives the same policy", async () => {
  const line = event("host", [rest("PUT", "/a")], { parent: "/usr/bin/bash" });
  const sorted = JSON.stringify(
    Object.fromEntries(Object.entries(JSON.parse(line)).sort(([a], [b]) => a.localeCompare(b))),
  );
  expect((await learnFrom(EMPTY, [sorted])).text).toBe((await learnFrom(EMPTY, [line])).text);
});

test("a second program inherits the deny rules of the first", async () => {
  const start = policyOf({ ...READ_ONLY, deny_rules: [{ method: "*", path: "/admin/**" }] });
  const wget = { program: "/usr/bin/wget" };
  const connected = await learnFrom(start, [event("binary", [], wget)]);
  expect(["/a", "/admin/a"].map((path) => connected.verdict(rest("GET", path), wget))).toEqual(["allowed", "denied"]);

  const guarded = policyOf({ ...READ_ONLY, deny_rules: [{ method: "*", path: "/users/root" }] });
  const folded = await learnFrom(guarded, [event("binary", [rest("GET", "/users/1")], wget)]);
  expect(["2", "root"].map((id) => folded.verdict(rest("GET", `/users/${id}`), wget))).toEqual(["allowed", "denied"]);

  const asked = await learnFrom(start, [event("binary", [rest("GET", "/admin/a")], wget)]);
  expect([asked.text, asked.said]).toEqual([start, expect.stringContaining("a deny rule")]);
});

test("GraphQL operations and MCP tools are added one by one", async () => {
  const mutation = (field) => ({ protocol: "graphql", path: "/gql", type: "mutation", name: "", fields: [field] });
  const graphql = await learnFrom(policyOf({ ...READ_ONLY, protocol: "graphql" }), [event("rule", [mutation("star")])]);
  expect(
    [mutation("star"), mutation("drop"), { ...mutation("any"), type: "query" }].map((it) => graphql.verdict(it)),
  ).toEqual(["allowed", "missing", "allowed"]);

  const call = (tool) => ({ protocol: "mcp", path: "/mcp", method: "tools/call", tool });
  const start = policyOf({ protocol: "mcp", rules: [{ allow: { method: "initialize" } }] });
  const mcp = await learnFrom(start, [event("rule", [call("search")]), event("rule", [call("del*")])]);
  expect([call("search"), call("delete")].map((it) => mcp.verdict(it))).toEqual(["allowed", "missing"]);
  expect(mcp.said).toContain("no rule can be added");
});

test("an encoded slash is let through, unless the endpoint says no", async () => {
  const log = [event("protocol", undefined, { method: "GET", path: "/@a%2Fb" })];
  expect((await learnFrom(policyOf(READ_ONLY), log)).entries.own.endpoints[0].allow_encoded_slash).toBe(true);
  const refusing = policyOf({ ...READ_ONLY, allow_encoded_slash: false });
  expect(await learnFrom(refusing, log)).toMatchObject({
    text: refusing,
    said: expect.stringContaining("not learned"),
  });
});

test("a refused look-up opens the usual port, unless the log shows the real one", async () => {
  const lookup = (host) => event("host", undefined, { host, port: 0, program: "" });
  const log = [lookup("a.example"), lookup("laptop"), lookup(HOST), event("host", [], { port: 8443 })];
  expect((await learnFrom(EMPTY, log)).openings.map(({ description }) => description)).toEqual([
    `api.example:8443 for ${CURL}`,
    "a.example:443 for every program",
  ]);
});

test.each([
  ["loopback", [event("host", [], { host: "127.0.0.1" })]],
  ["loopback in decimal", [event("host", [], { host: "2130706433" })]],
  ["a metadata address", [event("host", [], { host: "169.254.169.254" })]],
  ["a metadata name", [event("host", [], { host: "metadata.google.internal" })]],
  ["localhost", [event("host", [], { host: "localhost" })]],
  ["a control plane's port", [event("port", [], { port: 6443 })]],
  ["a refused address", [event("address")]],
  ["what a deny rule refused", [event("deny_rule", undefined, { method: "PUT", path: "/a" })]],
  [
    "what middleware refused",
    [event("rule", [rest("PUT", "/a")]), event("middleware_denial", undefined, { method: "PUT", path: "/a" })],
  ],
])("%s is never proposed, and a note says so", async (_, log) => {
  const start = policyOf(READ_ONLY);
  const { text, said } = await learnFrom(start, log);
  expect([text, said]).toEqual([start, expect.stringContaining("not learned")]);
});

test("localhost is proposed once the operator has pinned it", async () => {
  const { openings } = await learnFrom(EMPTY, [event("host", [], { host: "localhost" })], ["localhost"]);
  expect(openings).toHaveLength(1);
});

test("the agent's text stays literal in every style of file", async () => {
  const piece = fc.constantFrom(
    ..."*?[]{},\\!#:&'\"|>%@ -/\n\u2028a".split(""),
    "**",
    ": ",
    "\n  evil: {}\n",
    "${x}",
    "$&",
  );
  const text = fc.array(piece, { minLength: 1, maxLength: 6 }).map((pieces) => pieces.join(""));
  const style = fc.constantFrom(EMPTY, '{"version":1}', "{ version: 1, network_policies: {} }");
  const property = fc.property(style, text, text, text, async (start, name, path, host) => {
    const program = `/bin/${name}`;
    const attempt = rest("GET", `/x/${path}`);
    const log = [event("host", [attempt], { program }), event("host", [], { host: `*${host}.a.example` })];
    const { entries = {}, verdict } = await learnFrom(start, log);

    const printable = !/[\n\u2028]/.test(name + path);
    expect(Object.keys(entries)).toEqual(printable ? ["learned_api_example"] : []);
    expect(verdict(attempt, { program })).toBe(printable ? "allowed" : "refused");
    expect(verdict(rest("GET", "/x/other"), { program })).not.toBe("allowed");
    expect(verdict(attempt, { program: "/bin/other" })).toBe("refused");
  });
  await fc.assert(property, { seed: 4, numRuns: 150 });
});

test("a flood of paths at one host is cut off, hides no other host, and is finished by the next round", async () => {
  const flood = Array.from({ length: 1100 }, (_, i) => event("host", [rest("GET", `/p${i}`)]));
  const log = [...flood, event("host", [], { host: "other.example" })];
  const first = await learnFrom(EMPTY, log);
  expect(first.entries.learned_api_example.endpoints[0].rules).toHaveLength(1000);
  expect([first.openings.length, first.said]).toEqual([2, expect.stringContaining("learn again")]);
  expect((await learnFrom(first.text, log)).entries.learned_api_example.endpoints[0].rules).toHaveLength(1100);
});

test("a flood of hosts is cut off, and the same log takes the next round further", async () => {
  const log = Array.from({ length: 2010 }, (_, i) => event("host", [], { host: `h${i}.example` }));
  const first = await learnFrom(EMPTY, log);
  expect([first.openings.length, (await learnFrom(first.text, log)).openings.length]).toEqual([2000, 10]);
});

test("a host under a wildcard is named only with a question, and never once its address was refused", async () => {
  const start = policyOf({ ...READ_ONLY, host: "*.corp.example" });
  const where = { host: "db.corp.example" };
  const log = [event("rule", [rest("POST", "/a")], where)];
  expect((await learnFrom(start, log)).openings).toMatchObject([{ destination: "db.corp.example:443" }]);
  expect((await learnFrom(start, [...log, event("address", undefined, where)])).text).toBe(start);
});

test("a declined destination is left out", async () => {
  const proposal = await learnFrom(EMPTY, [event("host", []), event("host", [], { host: "other.example" })]);
  const text = await proposal.without(new Set(["api.example:443"]));
  expect(Object.keys(parse(text).network_policies)).toEqual(["learned_other_example"]);
});

test("a log with a byte-order mark, CRLF and a torn line gives the same policy, and a warning", async () => {
  const lines = [event("host", []), event("host", [], { host: "other.example" })];
  const torn = await learnFrom(EMPTY, `\uFEFF${lines[0]}\r\n${lines[0].slice(0, 40)}\r\n${lines[1]}\r\n`);
  expect(torn.text).toBe((await learnFrom(EMPTY, lines)).text);
  expect(torn.notes).toMatchObject([{ severity: "warning", line: 2 }]);
});

test.each([
  ["shorthand", "12:00:01 DENIED GET api.example/\n", /not an audit log/],
  ["UTF-16", Buffer.from(`\uFEFF${event("host", [])}\n`, "utf16le"), /in UTF-8/],
  ["one endless line", "x".repeat(18 * 1024 * 1024), /longer than 16 MiB/],
])("a file of %s is refused with the cause", async (_, content, message) => {
  await expect(learnFrom(EMPTY, content)).rejects.toThrow(message);
});
