import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { bySpecificity, guards, selectEndpoint } from "../../src/policy/endpoint.ts";
import { allow, ask, entry, HOST, load, outcome, policyText, program, withEndpoints } from "./support.ts";

const SHOP = { host: HOST, port: 443 };
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const poolOf = async (...endpoints) => (await load(withEndpoints(...endpoints))).poolFor(SHOP, undefined);

describe("many endpoints and rules at one destination", () => {
  test.each([
    ["endpoints", times(200, (n) => ({ path: `/s${n}/**`, rules: allow({ method: "GET", path: "/**" }) }))],
    ["endpoints without paths", times(200, (n) => ({ rules: allow({ method: "GET", path: `/s${n}/**` }) }))],
    ["rules", [{ rules: allow(...times(200, (n) => ({ method: "GET", path: `/s${n}/*/*` }))) }]],
    [
      "rules that differ after a wildcard",
      [{ rules: allow(...times(200, (n) => ({ method: "GET", path: `/*/a/*.v${n}` }))) }],
    ],
  ])("of 200 %s, a request meets only its own", async (_, endpoints) => {
    const pool = await poolOf(...endpoints);
    expect(pool.allow.near("/s7/a/b.v7")).toHaveLength(1);
  });

  test("are indexed without losing any that matches, or their order", async () => {
    const pathOf = (...segments) =>
      fc.array(fc.constantFrom(...segments), { minLength: 1, maxLength: 3 }).map((parts) => `/${parts.join("/")}`);
    const pattern = fc.oneof(
      { weight: 9, arbitrary: pathOf("a", "b", "ab", "", "*", "a*", "*b", "?", "**", "a**", "[!a]", "{a,b/a}", "\\*") },
      fc.constantFrom("**", "**/a", "*/a"),
    );
    const endpoint = fc.record({
      path: fc.option(
        pattern.filter((text) => text.startsWith("/")),
        { nil: undefined, freq: 2 },
      ),
      rules: fc
        .array(pattern, { minLength: 1, maxLength: 3 })
        .map((paths) => paths.map((path) => ({ method: "GET", path }))),
    });
    const paths = fc.array(pathOf("a", "b", "ab", "", "*"), { minLength: 30, maxLength: 30 });
    await fc.assert(
      fc.property(fc.array(endpoint, { minLength: 12, maxLength: 16 }), paths, async (written, tried) => {
        const pool = await poolOf(
          ...written.map(({ path, rules }) => ({ path, protocol: "rest", rules: allow(...rules), deny_rules: rules })),
        );
        const endpoints = bySpecificity(pool.endpoints);
        const lines = (found) => found.map(({ place }) => place.line);
        for (const path of tried) {
          const guarding = endpoints.filter((each) => guards(each, path));
          expect(pool.select(path)?.place).toBe(selectEndpoint(endpoints, path)?.place);
          expect(lines(pool.guarding(path))).toEqual(lines(guarding));
          for (const effect of ["allow", "deny"]) {
            const near = pool[effect].near(path).filter((each) => guards(each.endpoint, path) && each.rule.path(path));
            const all = guarding.flatMap((each) => each[effect].http.filter((rule) => rule.path(path)));
            expect(lines(near.map(({ rule }) => rule))).toEqual(lines(all));
          }
        }
      }),
      { seed: 6, numRuns: 40 },
    );
  });

  test("are pooled once for each set of programs, and never shared between two", async () => {
    const policy = await load(
      policyText({
        a: entry([{ access: "read-only" }], [{ path: "/bin/a" }, { path: "/bin/c" }]),
        b: entry([{ access: "read-write" }], [{ path: "/bin/b" }]),
      }),
    );
    const verdicts = ["/bin/b", "/bin/a", "/bin/b"].map((path) => ask(policy, "PUT /", { caller: program(path) }));
    expect(verdicts.map(outcome)).toEqual(["allow", "rule", "allow"]);
    expect(policy.poolFor(SHOP, program("/bin/a"))).toBe(policy.poolFor(SHOP, program("/bin/c")));
  });
});
