import { describe, expect, test } from "vitest";
import { formatProblem } from "../../src/source/problem.ts";
import { parseYaml } from "../../src/source/yaml.ts";

const problemsOf = (text) => parseYaml(text, "f.yaml").problems.map(formatProblem);

describe("a YAML file", () => {
  test("knows where its keys and values are, through aliases too", () => {
    const { document } = parseYaml("a: &list\n  - b: 1\nc: *list\n", "f.yaml");
    expect(document!.value).toEqual({ a: [{ b: 1 }], c: [{ b: 1 }] });
    expect(document!.locate(["a", 0, "b"])).toEqual({ line: 2, column: 8 });
    expect(document!.locate(["c", 0, "b"], "key")).toEqual({ line: 2, column: 5 });
    expect(document!.locate(["c", "missing", "deeper"])).toEqual({ line: 3, column: 1 });
  });

  test("keeps dates and yes as text, and numbers too where asked", () => {
    const { document } = parseYaml("a: 2025-11-25\nb: yes\nc: 1.10\nd: 1.10\n", "f.yaml", ([key]) => key === "c");
    expect(document!.value).toEqual({ a: "2025-11-25", b: "yes", c: "1.10", d: 1.1 });
  });

  test.each([
    ["a tab", "a:\n\tb: 1\n\tc: 2\n", /^f.yaml:2:1: error: this line is indented with a tab/],
    ["a repeated key", "a: 1\na: 2\n", /^f.yaml:2:1: .*"a" appears twice/],
    ["a merge key", "a: &x {b: 1}\nc:\n  <<: *x\n", /^f.yaml:3:3: .*merge keys/],
    ["an unquoted wildcard", "host: *.shop.example\n", /^f.yaml:1:7: .*put it in quotes/],
    ["a lone star", "method: *\n", /^f.yaml:1:9: .*put it in quotes/],
    ["an alias of itself", "a: &x [*x]\n", /no anchor/],
    ["a Markdown fence", "```yaml\na: 1\n```\n", /^f.yaml:1:1: .*Markdown fence/],
    ["a no-break space", "a:\u00a01\nb: 2\n", /^f.yaml:1:3: .*no-break space/],
    ["too many bytes", "#".repeat(5_000_000), /limit of 4 MiB/],
    ["a JavaScript comment", '// mine\n{ "a": 1,\n "b": 2 }', /^f.yaml:1:1: .*starts with "#"/],
    ["two documents", "a: 1\n---\nb: 2\n", /one YAML document/],
    ["a key that objects cannot hold", "__proto__: {}\n", /__proto__/],
    ["an unknown tag", "a: !secret b\n", /^f.yaml:1:4: .*tag/],
    ["a flood of brackets", "[".repeat(1_000_000), /more than 64 levels/],
    ["a flood of dashes", "- ".repeat(1_000_000), /more than 64 levels/],
    ["deep indentation", Array.from({ length: 80 }, (_, depth) => `${" ".repeat(depth)}a:`).join("\n"), /64 levels/],
  ])("with %s gets an error that names the cause", (_, text, message) => {
    expect(problemsOf(text)[0]).toMatch(message);
  });

  test("with an alias bomb is refused without being expanded", () => {
    const levels = Array.from({ length: 40 }, (_, n) => `l${n + 1}: &l${n + 1} [${`*l${n}, `.repeat(9)}]`);
    expect(problemsOf(["l0: &l0 [x]", ...levels].join("\n"))).toEqual([expect.stringContaining("aliases expand to")]);
  });
});
