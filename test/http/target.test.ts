import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../../src/http/limits.ts";
import { formatTarget, parseTarget } from "../../src/http/target.ts";

const parse = (text) => parseTarget(text, DEFAULT_LIMITS);

describe("a request target", () => {
  test.each([
    ["/a/./b", "/a/b", "/a/b"],
    ["/a/b/../c", "/a/c", "/a/c"],
    ["/a/b/..", "/a/", "/a/"],
    ["/a/..", "/", "/"],
    ["//a///b//", "/a/b/", "//a///b//"],
    ["/a//../b", "/b", "/b"],
    ["/a/%2e%2E/b", "/b", "/b"],
    ["/a;v=1/b;s", "/a/b", "/a;v=1/b;s"],
    ["/a%3Bv/b", "/a/b", "/a%3Bv/b"],
    ["/%61%7E", "/a~", "/a~"],
    ["/%40t%3Ax%2B", "/@t:x+", "/%40t%3Ax%2B"],
    ["/caf%c3%a9", "/caf%C3%A9", "/caf%c3%a9"],
    ["/a%3Fb%23", "/a%3Fb%23", "/a%3Fb%23"],
    ["/%252e%252e/x", "/%252e%252e/x", "/%252e%252e/x"],
    ["/a\\b[1]", "/a%5Cb%5B1%5D", "/a\\b[1]"],
    ["/...", "/...", "/..."],
    ["/a/../b?x=%2F..&y", "/b", "/b?x=%2F..&y"],
    ["/a%2fb", "/a%2Fb", "/a%2fb"],
    ["/.env?", "/.env", "/.env?"],
    ["/%25%34%30", "/%2540", "/%2540"],
  ])("%s is judged as %s and forwarded as %s", (sent, canonical, forwarded) => {
    const target = parse(sent);
    expect([target.canonical, formatTarget(target)]).toEqual([canonical, forwarded]);
  });

  test.each([
    "/a/../../b",
    "/a/..;x/b",
    "/a/.%3bx/b",
    "/a/..%2Fb",
    "/a/b%2f%2e%2e",
    "/a/..\\b",
    "/a/..%5cb",
    "/a%00",
    "/a%09",
    "/a%7F",
    "/a%zz",
    "/a%4",
    "/a#f",
    "/a?q=é",
    "/a?q#f",
    "/a b",
    "*",
    "",
    "?x",
  ])("%j is refused", (sent) => {
    expect(parse(sent)).toMatchObject({ kind: "refusal", status: 400, error: "invalid_request_target" });
  });

  test("may be as long as the limit, which a refusal names", () => {
    expect(parse(`/${"a".repeat(4095)}?${"q".repeat(5000)}`).kind).toBe("target");
    expect(parse(`/${"a".repeat(4096)}`).hint).toContain("path_bytes");
  });

  test("lists the other ways in which servers read it", () => {
    expect(parse("/a/b").readings).toEqual([]);
    expect(parse("/a//b;c").readings.toSorted()).toEqual(["/a//b", "/a//b;c", "/a/b;c"]);
    expect(parse("/a\\b").readings).toEqual(["/a/b"]);
    expect(parse("/a%2fb")).toMatchObject({ readings: [], splitReadings: ["/a/b"], encodedSlash: true });
  });

  test.each([
    ["/botopenshell:resolve:env:v1_KEY/send", "/bot[CREDENTIAL]/send"],
    ["/k/openshell%3Aresolve%3aenv%3AKEY.json", "/k/[CREDENTIAL].json"],
    ["/k/a:xoxb-OPENSHELL-RESOLVE-ENV-v7_KEY", "/k/a:[CREDENTIAL]"],
    ["/k/a%20xoxb-OPENSHELL-RESOLVE-ENV-v7_KEY", "/k/a%20[CREDENTIAL]"],
    ["/k/[CREDENTIAL]", "/k/%5BCREDENTIAL%5D"],
  ])("%s is shown as %s and forwarded intact", (sent, canonical) => {
    expect(parse(sent)).toMatchObject({ canonical, path: sent });
  });

  test("means the same when what is forwarded is parsed again", async () => {
    const piece = fc.constantFrom(..."/ / / . .. a b ; \\ % 2 e F %2e %2F %3B %25 %61 @ %40 [".split(" "));
    await fc.assert(
      fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
        const target = parse(`/${pieces.join("")}`);
        if (target.kind === "target") expect(parse(target.path)).toEqual(target);
      }),
      { seed: 1, numRuns: 3000 },
    );
  });
});

test("a path is refused if it has too many readings to judge", () => {
  const crafted = String.raw`/a;b%2Fc%3Bd%5Ce;f\g//h%3Bi\j;k%5Cl%3Bm%2Fn/%2Fo/%5Cp/\q/;r/s`;
  expect(parseTarget(crafted, DEFAULT_LIMITS).detail).toContain("too many ways");
  expect(parseTarget("/v4/group%2Fproject;v=1//files/a%5Cb", DEFAULT_LIMITS).kind).toBe("target");
});
