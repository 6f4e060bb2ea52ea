import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseAuthority } from "../../src/http/authority.ts";
import { escapeGlob, pathGlob, valueGlob } from "../../src/policy/glob.ts";
import { HostIndex } from "../../src/policy/host-index.ts";
import { compileEndpointHost, compileHostPattern } from "../../src/policy/host-pattern.ts";
import { compileSelector } from "../../src/policy/selector.ts";
import { allow, ask, entry, load, outcome, policyText, problemsOf, program, withEndpoints } from "./support.ts";

describe("an endpoint's host", () => {
  test.each([
    ["api.acme.test", "API.Acme.Test", true],
    ["api.acme.test", "api.acme.test.", true],
    ["API.acme.test.", "api.acme.test", true],
    ["*.acme.test", "cdn.acme.test", true],
    ["*.acme.test", "acme.test", false],
    ["*.acme.test", "a.b.acme.test", false],
    ["*.acme.test", "evilacme.test", false],
    ["*.acme.test", "cdn.acme.test.evil.test", false],
    ["**.acme.test", "a.acme.test", true],
    ["**.acme.test", "a.b.c.acme.test", true],
    ["**.acme.test", "acme.test", false],
    ["*-eu.acme.test", "shop-eu.acme.test", true],
    ["*-eu.acme.test", "a.shop-eu.acme.test", false],
    ["db*.acme.test", "db.acme.test", true],
    ["files.*.acme.test", "files.eu.acme.test", true],
    ["files.*.acme.test", "files.eu.west.acme.test", false],
    ["files.*.acme.test", "files.acme.test", false],
    ["n?de.acme.test", "node.acme.test", false],
    ["n?de*.acme.test", "node7.acme.test", true],
    ["*.{eu,us}.acme.test", "a.us.acme.test", true],
    ["10.0.*.*", "10.0.evil.test", true],
    ["10.0.0.1", "0xa.1", true],
    ["2001:DB8:0::1", "[2001:db8::1]", true],
  ])("%s against %s: %s", async (pattern, host, matches) => {
    const policy = await load(withEndpoints({ host: pattern }));
    expect(outcome(ask(policy, "GET /", { host }))).toBe(matches ? "allow" : "host");
  });

  test("is never asked about a name with an empty label, which is no host", () => {
    expect(parseAuthority(".acme.test:443")).toBeUndefined();
  });

  test.each([
    "*",
    "**",
    "*.test",
    "**.test",
    "acme.*",
    "a**.acme.test",
    "a.**.acme.test",
    "a.b*.acme.test",
    "https://acme.test",
    "acme.test:443",
    "[::1]",
    "a..test",
    "bücher.test",
    "a b.test",
    "{a,b}.acme.test",
    "*[a.acme.test",
  ])("cannot be %s", async (host) => {
    expect(await problemsOf(withEndpoints({ host, access: "read-only" }))).toEqual([
      expect.stringMatching(/:5:15: error: the host/),
    ]);
  });

  test.each(["*.*.test", "api.acme.*", "*.co.uk"])("can be %s", async (host) => {
    expect(await problemsOf(withEndpoints({ host }))).toEqual([]);
  });
});

describe("host patterns", () => {
  test.each([
    ["**", "a.b.c", true],
    ["**", "2001:db8::1", true],
    ["a.**.z", "a.b.c.z", true],
    ["a.**.z", "a.z", false],
    ["n?de.[a-c].test", "node.b.test", true],
  ])("%s against %s: %s", (pattern, host, matches) => {
    expect(compileHostPattern(pattern).matches(host)).toBe(matches);
  });

  test.each(["", "a..b", "a b", "{a,b}.test", "a**.test", "[a.test"])("refuse %j", (pattern) => {
    expect(() => compileHostPattern(pattern)).toThrow("the host pattern");
  });

  test.each([
    ["*.a.test", "**.test", true],
    ["*.a.test", "*.b.test", false],
    ["*-eu.a.test", "*-us.a.test", false],
    ["db*.a.test", "*-eu.a.test", true],
    ["*.a.test", "*.*.a.test", false],
  ])("%s overlaps %s: %s", (a, b, overlaps) => {
    expect(compileHostPattern(a).overlaps(compileHostPattern(b))).toBe(overlaps);
  });

  test("are found through the index exactly as by trying each", async () => {
    const name = (...labels) =>
      fc.array(fc.constantFrom(...labels), { minLength: 1, maxLength: 4 }).map((all) => all.join("."));
    const pattern = name("a", "b", "ab", "*", "a*", "*b", "a*b", "**").map(compileEndpointHost);
    await fc.assert(
      fc.property(fc.array(pattern, { maxLength: 8 }), name("a", "b", "ab"), pattern, (patterns, host, other) => {
        const index = new HostIndex(patterns.map((each, id) => ({ host: each, id })));
        const ids = (keep) => patterns.flatMap((each, id) => (keep(each) ? [id] : []));
        const found = (items) => items.map(({ id }) => id).sort((x, y) => x - y);
        expect(found(index.matching(host))).toEqual(ids((each) => each.matches(host)));
        expect(found(index.overlapping(other))).toEqual(ids((each) => each.overlaps(other)));
        if (other.matches(host)) expect(ids((each) => each.matches(host) && !each.overlaps(other))).toEqual([]);
      }),
      { seed: 2, numRuns: 1000 },
    );
  });
});

describe("a rule's path", () => {
  test.each([
    ["**", "/", true],
    ["/**", "/", true],
    ["/**", "/a/b", true],
    ["*", "/a", false],
    ["/*", "/a/b", false],
    ["/*", "/.env", true],
    ["/shop", "/shop/", false],
    ["/shop", "/Shop", false],
    ["/shop/*", "/shop/cart", true],
    ["/shop/*", "/shop/", true],
    ["/shop/*", "/shop", false],
    ["/shop/*", "/shop/cart/", false],
    ["/shop/**", "/shop", false],
    ["/shop/**", "/shop/", true],
    ["/shop/**", "/shop/cart/7", true],
    ["/shop**", "/shopping", true],
    ["/shop**", "/shop/cart", false],
    ["/shop/**/pay", "/shop/pay", true],
    ["/shop/**/pay", "/shop/a/b/pay", true],
    ["**/pay", "/a/b/pay", true],
    ["/**.tgz", "/a/b.tgz", false],
    ["/**/*.tgz", "/a/b.tgz", true],
    ["/v?/x", "/v2/x", true],
    ["/a?b", "/a/b", false],
    ["/v[0-9]/x", "/v7/x", true],
    ["/v[!0]/x", "/v0/x", false],
    ["/{cart,pay}/*", "/pay/1", true],
    ["/u/{id}", "/u/42", false],
    ["/a{,/**}", "/a", false],
    ["/a{,/**}", "/a/b/c", true],
    ["/a\\*", "/a*", true],
    ["/p/*", "/p/@s%2Fn", true],
    ["/my file", "/my%20file", false],
    ["/*/**/**", "/a/b/c", true],
    ["/{a,b{c,d}}", "/bd", true],
    ["/a.b", "/axb", false],
  ])("%s against %s: %s", async (path, sent, matches) => {
    const policy = await load(withEndpoints({ allow_encoded_slash: true, rules: allow({ method: "GET", path }) }));
    expect(outcome(ask(policy, `GET ${sent}`))).toBe(matches ? "allow" : "rule");
  });

  test.each(["/a[", "/a{b", "/a}", "/a\\", "/[z-a]", `/${"{".repeat(20)}`])("cannot be %s", (pattern) => {
    expect(() => pathGlob(pattern)).toThrow(/never closed|closes nothing|backslash|backward|nests/);
  });

  test("ends on a pattern and path that would keep a backtracking matcher busy for years", () => {
    expect(pathGlob("/*-*-*-*-*-*-*-*.tgz")(`/${"-".repeat(4000)}`)).toBe(false);
  });

  test("is either refused at load or usable, and escaped text matches only itself", async () => {
    const pattern = fc.string({ unit: fc.constantFrom(...Array.from("ab/.*?[]{},\\!^-é")), maxLength: 8 });
    await fc.assert(
      fc.property(pattern, pattern, (one, other) => {
        expect([one, other].map(pathGlob(escapeGlob(one)))).toEqual([true, one === other]);
        compileSelector(one)(other);
        let glob;
        try {
          glob = pathGlob(one);
        } catch {
          return;
        }
        glob(other);
      }),
      { seed: 3, numRuns: 3000 },
    );
  });
});

test.each([
  ["**/node", "/usr/bin/node", true],
  ["/usr/bin/python3*", "/usr/bin/python3.12", true],
  ["/*", "/usr/bin/x", false],
  ["/opt/a[1]/x", "/opt/a[1]/x", true],
])("the program pattern %s against %s: %s", async (path, executable, matches) => {
  const policy = await load(policyText({ shop: entry([{}], [{ path }]) }));
  expect(outcome(ask(policy, "GET /", { caller: program(executable) }))).toBe(matches ? "allow" : "binary");
});

test.each([
  ["*", "1.2", false, true],
  ["**", "1.2.3", true, true],
  ["2.*", "2.9.1", false, true],
  ["2.**", "2.9.1", true, true],
  ["a.**.z", "a.z", false, false],
  ["team/*", "team/a/b", true, true],
  ["get_*", "get_user.v2", false, true],
  ["a*", "a\nb\0", true, true],
])("the value pattern %s against %j: allows %s, denies %s", (pattern, value, allows, denies) => {
  expect([valueGlob(pattern, "allow")(value), valueGlob(pattern, "deny")(value)]).toEqual([allows, denies]);
});

test.each([
  ["/v1/**", "/v1", true],
  ["/v1/**", "/v10", false],
  ["/v1/*", "/v1/a/b", true],
  ["/t/*/api/**", "/t/x/api/y", false],
  ["/gql", "/gql/", false],
  ["/a/**/z", "/a/z", true],
  ["/a**", "/ab", false],
  ["/{a,b}*", "/a", false],
  ["/bot[CREDENTIAL]/x", "/bot[CREDENTIAL]/x", true],
])("the selector %s against %s: %s", (pattern, path, matches) => {
  expect(compileSelector(pattern)(path)).toBe(matches);
});
