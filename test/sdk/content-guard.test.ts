import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { guard } from "../../examples/content-guard/guard.ts";
import { TermFilter } from "../../examples/content-guard/term-filter.ts";
import { testMiddleware } from "../../src/sdk/index.ts";

test.each([
  [["aba"], "ababa", "#", 2],
  [["abc", "abc"], "abcabc", "##", 2],
  [["abcd", "bc", "de"], "-abcde-", "-#-", 3],
  [["é"], "É é", "É #", 1],
])("%j in %s gives %s, from %d matches", async (terms, body, text, count) => {
  const result = await (await testMiddleware(guard, { terms, replacement: "#" })).request({ body });
  expect(result).toMatchObject({
    text,
    findings: [{ type: "content_guard.match", count, severity: "medium", confidence: "high" }],
  });
});

test("clean content gets no finding", async () => {
  const result = await (await testMiddleware(guard, { terms: ["abc"] })).response({ body: "ab c" });
  expect(result).toMatchObject({ outcome: "allow", text: "ab c", findings: [] });
});

test.each(["/a%20b", "/?q=a+b", "/?q=c+d"])("a term in the URL %s is denied", async (path) => {
  const result = await (
    await testMiddleware(guard, { terms: ["a b", "c+d"] })
  ).request({ url: `https://notes.example${path}` });
  expect(result).toMatchObject({ outcome: "deny", code: "content_match" });
});

test("a body that is not text fails", async () => {
  vi.spyOn(console, "error").mockImplementationOnce(() => {});
  const result = await (await testMiddleware(guard, { terms: ["abc"] })).request({ body: Buffer.from([0xff]) });
  expect([result.outcome, result.error.message]).toEqual(["fail", "the content is not UTF-8"]);
});

test.each([
  {},
  { terms: [] },
  { terms: [""] },
  { terms: ["a"], mode: "log" },
  { terms: ["a"], mode: "deny", replacement: "" },
  { terms: ["a"], other: 1 },
])("the config %j is refused", async (config) => {
  await expect(testMiddleware(guard, config)).rejects.toThrow(/terms|mode|other/);
});

test("the output does not depend on where a stream is cut", async () => {
  const word = (minLength) => fc.string({ unit: fc.constantFrom("a", "b"), minLength, maxLength: 4 });
  const run = (terms, chunks) => {
    const filter = new TermFilter(terms, "#");
    const steps = chunks.map((chunk, at) => filter.push(Buffer.from(chunk), at === chunks.length - 1));
    return [steps.map(({ output }) => output).join(""), steps.flatMap(({ matches }) => matches).length];
  };
  await fc.assert(
    fc.property(
      fc.array(word(1), { minLength: 1, maxLength: 3 }),
      fc.array(word(0), { minLength: 1 }),
      (terms, chunks) => {
        expect(run(terms, chunks)).toEqual(run(terms, [chunks.join("")]));
      },
    ),
    { seed: 3, numRuns: 500 },
  );
});
