import * as fc from "fast-check";
import { posix } from "node:path";
import { describe, expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../../src/http/limits.ts";
import { parseTarget } from "../../src/http/target.ts";
import { allow, ask, entry, load, outcome, policyText, text, withEndpoints } from "./support.ts";

const FULL = { protocol: "rest", access: "full" };
const NO_ADMIN = { ...FULL, deny_rules: [{ method: "*", path: "/admin/**" }] };

async function outcomes(policy, lines, options?) {
  const loaded = await load(policy);
  return lines.map((line) => outcome(ask(loaded, line, options))).join(" ");
}

describe("REST rules", () => {
  test.each([
    ["read-only", "allow allow allow rule rule rule"],
    ["read-write", "allow allow allow allow allow rule"],
    ["full", "allow allow allow allow allow allow"],
  ])("the preset %s, with or without a protocol", async (access, expected) => {
    const lines = ["GET /", "HEAD /", "OPTIONS /", "POST /", "PATCH /", "DELETE /"];
    expect(await outcomes(withEndpoints({ protocol: "rest", access }), lines)).toBe(expected);
    expect(await outcomes(withEndpoints({ access }), lines)).toBe(expected);
  });

  test("match methods in any case, and GET covers HEAD", async () => {
    const policy = withEndpoints({ ...FULL, deny_rules: [{ method: "get", path: "/a" }] });
    expect(await outcomes(policy, ["GET /a", "HEAD /a", "Get /a", "PUT /a"])).toBe(
      "deny_rule deny_rule deny_rule allow",
    );
  });

  test("name the deciding line and what is missing", async () => {
    const rules = allow({ method: "PUT", path: "/x" }, { method: "GET", path: "/**" });
    const policy = await load(withEndpoints({ protocol: "rest", rules, deny_rules: NO_ADMIN.deny_rules }));
    expect(ask(policy, "GET /a").rule).toEqual({ entry: "shop", file: "policy.yaml", line: 12 });
    expect(ask(policy, "GET /admin/a")).toMatchObject({
      detail: "GET /admin/a blocked by deny rule",
      rule: { line: 16 },
    });
    const refusal = ask(policy, "POST /a?token=hunter2");
    expect(refusal).toMatchObject({
      detail: "POST /a not permitted by policy",
      policy: "shop",
      attempts: [{ protocol: "rest", method: "POST", path: "/a" }],
    });
    expect(JSON.stringify(refusal)).not.toContain("hunter2");
  });

  test("are pooled across entries, and an endpoint without rules opens no way round them", async () => {
    const policy = policyText({
      a: entry([{ rules: allow({ method: "GET", path: "/**" }) }, {}]),
      b: entry([{ protocol: "rest", rules: allow({ method: "PUT", path: "/b" }), deny_rules: NO_ADMIN.deny_rules }]),
    });
    expect(await outcomes(policy, ["GET /a", "PUT /b", "PUT /a", "GET /admin/a"])).toBe("allow allow rule deny_rule");
  });

  test("count only under their endpoint's path", async () => {
    const policy = withEndpoints({ ...FULL, path: "/v1/**" }, { protocol: "rest", access: "read-only", path: "/v2/*" });
    expect(await outcomes(policy, ["PUT /v1/a", "PUT /v1", "PUT /v2/a", "GET /v2/a", "GET /v2/a/b", "GET /v3"])).toBe(
      "allow rule rule allow rule rule",
    );
  });

  test("under audit only log, but a path that no endpoint serves is still refused", async () => {
    const audited = { ...NO_ADMIN, access: "read-only", enforcement: "audit" };
    expect(await outcomes(withEndpoints(audited), ["GET /a", "PUT /a", "GET /admin/a", "GET /a%2Fb"])).toBe(
      "allow audit audit protocol",
    );
    expect(await outcomes(withEndpoints({ ...audited, path: "/a" }), ["GET /c"])).toBe("audit");
    expect(await outcomes(withEndpoints({ ...audited, path: "/a" }, { ...audited, path: "/b" }), ["GET /c"])).toBe(
      "rule",
    );
  });

  test("allow a query only if every value fits, and deny it if any does", async () => {
    const allowing = withEndpoints({
      rules: allow({ method: "GET", path: "/", query: { lang: { any: ["en", "de *"] } } }),
    });
    expect(
      await outcomes(allowing, [
        "GET /?lang=en&x",
        "GET /?l%61ng=de+at",
        "GET /?lang=en&lang=fr",
        "GET /",
        "GET /?x=%ff",
      ]),
    ).toBe("allow allow rule rule malformed");
    const denying = withEndpoints({ ...FULL, deny_rules: [{ method: "*", path: "/**", query: { file: "*env" } }] });
    expect(await outcomes(denying, ["GET /?file=a&file=.env", "GET /?file=a", "GET /"])).toBe("deny_rule allow allow");
  });

  test("judge an overriding method as well as the real one", async () => {
    const policy = withEndpoints({
      protocol: "rest",
      access: "read-write",
      deny_rules: [{ method: "PUT", path: "/a" }],
    });
    const overridden = (value) => outcomes(policy, ["POST /a"], { headers: { "X-HTTP-Method-Override": value } });
    expect(await Promise.all(["get", "delete", "PUT", "GET, PUT"].map(overridden))).toEqual([
      "allow",
      "rule",
      "deny_rule",
      "protocol",
    ]);
  });
});

describe("the spelling of a path", () => {
  const READ = { protocol: "rest", access: "read-only" };
  const NARROW = { rules: allow({ method: "PUT", path: "/*" }) };
  test.each([
    ["GET", [{}], "allow"],
    ["GET", [READ], "allow"],
    ["PUT", [FULL], "allow"],
    ["PUT", [READ], "rule"],
    ["PUT", [{ ...READ, enforcement: "audit" }], "audit"],
    ["GET", [{ rules: allow({ method: "GET", path: "/**" }) }], "allow"],
    ["GET", [{ ...FULL, deny_rules: [{ method: "PUT", path: "/**" }] }], "allow"],
    ["GET", [READ, NARROW], "allow"],
  ])("%s with an encoded slash, where %j ignore the path, gets %s", async (method, endpoints, expected) => {
    expect(await outcomes(withEndpoints(...endpoints), [`${method} /@scope%2fname`])).toBe(expected);
  });

  test.each([
    [[NARROW]],
    [[READ, NARROW]],
    [[NO_ADMIN]],
    [[{ ...FULL, path: "/*" }]],
    [[FULL, { ...FULL, path: "/npm/**", allow_encoded_slash: true }]],
    [[FULL, { ...FULL, allow_encoded_slash: false }]],
  ])("an encoded slash needs the option under %j", async (endpoints) => {
    expect(ask(await load(withEndpoints(...endpoints)), "PUT /a%2fb").detail).toContain("allow_encoded_slash");
  });

  test.each(["/;a%5cb%2fadmin", "/;a%2fb%5cadmin"])(
    "%s is denied for a server that splits at one of the escapes",
    async (path) => {
      const policy = withEndpoints({
        ...FULL,
        allow_encoded_slash: true,
        deny_rules: [{ method: "*", path: "/admin" }],
      });
      expect(ask(await load(policy), `GET ${path}`).kind).toBe("refusal");
    },
  );

  test("an encoded slash passes on the endpoint that has the option", async () => {
    const policy = withEndpoints(FULL, { ...FULL, path: "/npm/**", allow_encoded_slash: true });
    expect(await outcomes(policy, ["GET /npm/@scope%2fname"])).toBe("allow");
  });

  test("an overriding method gets no encoded slash past a narrow rule", async () => {
    const headers = { "X-HTTP-Method-Override": "PUT" };
    expect(await outcomes(withEndpoints(READ, NARROW), ["GET /a%2Fb"], { headers })).toBe("protocol");
  });

  test("must be allowed both as it is sent and in canonical form", async () => {
    const policy = withEndpoints({ rules: allow({ method: "GET", path: "/a" }, { method: "GET", path: "/b/**" }) });
    expect(await outcomes(policy, ["GET /a;x", "GET //a", "GET /b/c;x", "GET /b//c", "GET /b/../a"])).toBe(
      "rule rule allow allow allow",
    );
  });

  test("cannot move a request from a narrow protocol to a broad rule", async () => {
    const policy = withEndpoints(
      { ...FULL, allow_encoded_slash: true },
      { protocol: "graphql", access: "read-only", path: "/api/graphql" },
    );
    const lines = [
      "POST /api/graphql;x",
      "POST //api/graphql",
      "POST /api%2Fgraphql",
      "POST /api\\graphql",
      "POST /x/../api/%67raphql",
    ];
    expect(await outcomes(policy, lines, { body: { query: "mutation { a }" } })).toBe(
      "protocol protocol protocol protocol rule",
    );
  });

  /** What a server with some mix of well-known habits makes of a path. It shares no code with the proxy. */
  function serve(path, habits) {
    if (habits.backslashes) path = path.replaceAll("\\", "/");
    if (habits.parameters === "before decoding") path = path.replace(/;[^/]*/g, "");
    path = path.replace(/%(..)/g, (escape, hex) =>
      /2f|5c/i.test(hex) && !habits.decodesSlashes ? escape : decodeURIComponent(escape),
    );
    if (habits.backslashes && habits.decodesSlashes) path = path.replaceAll("\\", "/");
    if (habits.parameters === "after decoding") path = path.replace(/;[^/]*/g, "");
    return habits.mergesSlashes ? posix.normalize(path) : path;
  }

  test.each([
    ["a deny rule", { ...NO_ADMIN, allow_encoded_slash: true }, (path) => !path.startsWith("/admin/")],
    [
      "a deny rule on a suffix",
      { ...FULL, deny_rules: [{ method: "*", path: "/public/*.key" }] },
      (path) => !/^\/public\/[^/]*\.key$/.test(path),
    ],
    ["an allow list", { rules: allow({ method: "GET", path: "/public/**" }) }, (path) => path.startsWith("/public/")],
  ])("never reaches a resource that %s denies", async (_, endpoint, isOpen) => {
    const policy = await load(withEndpoints(endpoint));
    const separator = fc.constantFrom("/", "/", "/", "/", "//", "\\", "%2f", "%5C", ";x/", "%3bx/", ";", "%3B");
    const name = fc.constantFrom(
      "admin",
      "%61dmin",
      "public",
      "public",
      "a.key",
      "a%2ekey",
      "..",
      ".",
      "%2e%2E",
      "%252e%252e",
      "",
    );
    const paths = fc
      .tuple(name, fc.array(fc.tuple(separator, name), { maxLength: 4 }))
      .map((parts) => `/${parts.flat(2).join("")}`);
    const servers = fc.record({
      backslashes: fc.boolean(),
      decodesSlashes: fc.boolean(),
      mergesSlashes: fc.boolean(),
      parameters: fc.constantFrom("kept", "before decoding", "after decoding"),
    });
    let allowed = 0;
    await fc.assert(
      fc.property(paths, servers, (sent, habits) => {
        if (outcome(ask(policy, `GET ${sent}`)) !== "allow") return true;
        allowed++;
        return isOpen(serve(parseTarget(sent, DEFAULT_LIMITS).path, habits));
      }),
      { seed: 4, numRuns: 4000 },
    );
    expect(allowed).toBeGreaterThan(100);
  });
});

describe("WebSocket rules", () => {
  const upgrade = { upgrade: "websocket" };
  const BINARY = { kind: "binary", data: Buffer.from("x") };

  test("judge the handshake as GET and each text message by the handshake's target", async () => {
    const rules = allow(
      { method: "GET", path: "/*" },
      { method: "WEBSOCKET_TEXT", path: "/chat", query: { room: "a" } },
    );
    const policy = await load(withEndpoints({ protocol: "websocket", rules }));
    const send = (target, message) => outcome(ask(policy, `GET ${target}`, upgrade).message(message));
    expect([send("/chat?room=a", text("x")), send("/chat?room=b", text("x")), send("/feed", text("x"))]).toEqual([
      "allow",
      "rule",
      "rule",
    ]);
    expect(send("/feed", BINARY)).toBe("allow");
    expect([outcome(ask(policy, "GET /a/b", upgrade)), outcome(ask(policy, "GET /chat"))]).toEqual([
      "rule",
      "protocol",
    ]);
  });

  test.each([
    [{ access: "read-only" }, "rule"],
    [{ access: "read-only", enforcement: "audit" }, "audit"],
    [{ access: "read-write" }, "allow"],
    [{ access: "full", deny_rules: [{ method: "WEBSOCKET_TEXT", path: "/**" }] }, "deny_rule"],
  ])("under %j a text message gets %s", async (endpoint, expected) => {
    const policy = await load(withEndpoints({ protocol: "websocket", ...endpoint }));
    expect(outcome(ask(policy, "GET /", upgrade).message(text("x")))).toBe(expected);
  });

  test("are not widened by a broad REST rule, which by itself leaves messages alone", async () => {
    const policy = await load(withEndpoints(FULL, { protocol: "websocket", access: "read-only", path: "/feed" }));
    expect(outcome(ask(policy, "GET /feed", upgrade).message(text("x")))).toBe("rule");
    expect(ask(policy, "GET /other", upgrade)).toEqual(expect.not.objectContaining({ message: expect.anything() }));
  });
});
