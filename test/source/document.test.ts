import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { validate } from "../../src/source/document.ts";
import { formatProblem } from "../../src/source/problem.ts";
import { readText } from "../../src/source/text.ts";
import { parseYaml } from "../../src/source/yaml.ts";
import { tempDir } from "../support/files.ts";

const schema = z.strictObject({
  name: z.string(),
  mode: z.enum(["enforce", "audit"]).optional(),
  ports: z.array(z.int().max(65_535)).optional(),
  value: z.union([z.string(), z.strictObject({ any: z.array(z.string()).min(1) })]).optional(),
});
const problemsOf = (text) => validate(parseYaml(text, "f").document!, schema).problems.map(formatProblem);

describe("validation", () => {
  test("reports every mismatch, in order, in plain words", () => {
    expect(problemsOf("mode: Enforce\nports: [70000, x, 1.5]\nvalue: {any: []}\ncolour: red\n")).toEqual([
      'f:1:1: error: "name" is required',
      'f:1:7: error: "mode" must be enforce or audit; did you mean "enforce"?',
      'f:2:9: error: item 1 of "ports" must be at most 65535',
      'f:2:16: error: item 2 of "ports" must be a number, not text',
      'f:2:19: error: item 3 of "ports" must be a whole number, not 1.5',
      'f:3:9: error: "any" cannot be empty',
      'f:4:1: error: unknown key "colour"; the keys here are name, mode, ports and value',
    ]);
  });

  test("says once that a required key is misspelt", () => {
    expect(problemsOf("nmae: a\n")).toEqual(['f:1:1: error: unknown key "nmae"; did you mean "name"?']);
  });

  test("names the forms that a value may take", () => {
    expect(problemsOf("name: a\nvalue: [b]\n")).toEqual([
      'f:2:1: error: "value" must be text or a map, not a list; write { any: ... }',
    ]);
  });

  test("keeps control characters off the terminal", () => {
    expect(problemsOf('name: a\n"\\e[2J\\n\\u202e": 1\n')[0]).toContain("\\u{1b}[2J\\u{a}\\u{202e}");
  });
});

describe("reading a file", () => {
  const read = (content) => readText(join(tempDir({ file: content }), "file"));

  test("drops a byte-order mark", async () => {
    expect(await read("\uFEFFa: é")).toBe("a: é");
  });

  test.each([
    ["UTF-16", Buffer.from("a: 1", "utf16le"), "not UTF-8"],
    ["Latin-1", Buffer.from("a: é", "latin1"), "not UTF-8"],
    ["more than the limit", Buffer.alloc(4 * 1024 * 1024 + 1, "#"), "limit of 4 MiB"],
  ])("refuses %s", async (_, content, message) => {
    await expect(read(content)).rejects.toThrow(message);
  });

  test("says why it cannot", async () => {
    await expect(readText(join(tempDir(), "absent"))).rejects.toThrow(/absent: error: cannot read.*no such file/);
  });
});
