import { describe, expect, test } from "vitest";
import { advise } from "../../src/policy/advice.ts";
import { formatProblem } from "../../src/source/problem.ts";
import { allow, entry, load, policyText, withEndpoints } from "./support.ts";

const ENFORCED = { protocol: "rest", enforcement: "enforce" };
const FULL = { ...ENFORCED, access: "full" };
const get = (path, more = {}) => ({ ...ENFORCED, rules: allow({ method: "GET", path }), ...more });
const HANDSHAKE = [{ method: "initialize" }, { method: "notifications/initialized" }];
const mcp = (...rules) => ({ ...ENFORCED, protocol: "mcp", rules: allow(...rules) });
const adviceOn = async (text, options?) => advise(await load(text, options)).map(formatProblem);

describe("advice", () => {
  test("has nothing to say about a careful policy", async () => {
    const deny_rules = [
      { method: "*", path: "/{admin,admin/**}" },
      { method: "GET", path: "/a/{b,b/}" },
    ];
    const endpoints = [
      get("/**", { deny_rules }),
      get("/a/**", { deny_rules, host: "*.b.example" }),
      { ...mcp(...HANDSHAKE), path: "/mcp" },
    ];
    expect(await adviceOn(withEndpoints(...endpoints))).toEqual([]);
  });

  test.each([
    [[{ rules: allow({ method: "GET", path: "/a" }) }], "OpenShell would allow every request"],
    [[{ protocol: "rest", access: "read-only" }], "OpenShell would only log"],
    [[{ ...FULL, deny_rules: [{ method: "*", path: "/**", query: { a: "*" } }] }], "stops at a dot"],
    [[{ ...mcp(...HANDSHAKE), path: "/mcp/**" }, FULL], "allow every call here"],
    [[{ host: "inference.local" }], "is not served here"],
    [[{ host: "host.openshell.internal" }], "--resolve host.openshell.internal=127.0.0.1"],
    [[{ host: "127.0.0.1" }], "no policy can reach this address"],
    [[{ port: 6443 }], "always refused"],
    [[{}, FULL], "allows no request where"],
    [[get("v1/**")], 'starts with "/"'],
    [[get("/café")], 'write "é" as "%C3%A9"'],
    [[get("/a%2fb")], 'write "%2f" as "%2F"'],
    [[get("/a%2Fb")], "needs allow_encoded_slash"],
    [[get("/bot[CREDENTIAL]")], "character class"],
    [[get("/search?q=*")], "never includes the query"],
    [[get("/users/{id}")], "not a template"],
    [[get("/users/:id")], "not a template"],
    [[get("/files/**.tgz")], "stays in one segment"],
    [[{ ...FULL, deny_rules: [{ method: "*", path: "/admin/*" }] }], 'write "/admin/**"'],
    [[get("/users", { path: "/v1/**" })], "outside the endpoint's path"],
    [[get("/**", { path: "/t/*/api/**" })], "is literal text"],
    [[get("/a/b", { deny_rules: [{ method: "*", path: "/a/**" }] })], "can never allow anything"],
    [[mcp(...HANDSHAKE, { method: "tool/list" })], 'did you mean "tools/list"'],
    [[mcp(...HANDSHAKE, { method: "server/discover" })], "a client does not send"],
    [[mcp(...HANDSHAKE, { method: "tools/call", tool: "a b" })], "strict_tool_names"],
    [[mcp({ method: "initialize" })], "notifications/initialized"],
    [[{ host: "*.co.uk" }], "anyone can own"],
    [[{ host: "10.0.*.*" }], "anyone can own"],
    [[{ host: "*.s3.amazonaws.com" }], "anyone can own"],
    [[{ host: undefined, allowed_ips: ["10.0.0.1"] }], "any name is looked up"],
    [[{ allowed_ips: ["10.0.0.0/8"] }], "very large range"],
    [[{ ...FULL, enforcement: "audit" }], "audit only logs"],
    [[{ ...FULL, deny_rules: [{ method: "*", path: "/admin/**" }] }], "does not deny /admin,"],
    [[{ ...FULL, deny_rules: [{ method: "PUT", path: "/admin" }] }], "does not deny /admin/,"],
    [[{ ...FULL, protocol: "graphql", path: "/graphql" }, FULL], "allows POST /graphql/"],
    [[{ ...ENFORCED, protocol: "websocket", access: "read-only" }], "binary messages are not judged"],
  ])("on %j", async (endpoints, message) => {
    expect(await adviceOn(withEndpoints(...endpoints))).toEqual([expect.stringContaining(message)]);
  });

  test.each([
    [[], "matches no program"],
    [[{ path: "curl" }], "write a full path"],
    [[{ path: "*" }], "write a full path"],
    [[{ path: "/bin/bash" }], "every program that /bin/bash starts"],
  ])("on the binaries %j", async (binaries, message) => {
    expect(await adviceOn(policyText({ shop: entry([{}], binaries) }))).toEqual([expect.stringContaining(message)]);
  });

  test("lists what ignoring binaries widens and narrows", async () => {
    const text = policyText({
      dead: entry([{ host: "b.example" }], []),
      open: entry([FULL], [{ path: "/bin/a" }]),
      strict: entry([{ ...FULL, deny_rules: [{ method: "DELETE", path: "/**" }] }], [{ path: "/bin/b" }]),
    });
    expect(await adviceOn(text, { ignoreBinaries: true })).toEqual([
      expect.stringMatching(/warning: .*widens "dead": it matched no program.*b.example/),
      expect.stringMatching(/widens "open".*not only \/bin\/a/),
      expect.stringContaining('widens "strict"'),
      expect.stringContaining('narrows "open": these deny rules'),
    ]);
  });
});
