import { expect, test } from "vitest";
import { YamlText } from "../../src/learn/yaml-text.ts";

const intoMap = { path: ["m"], add: { k: 2 } };
const intoList = { path: ["m", "l"], add: [{ w: 2 }] };
const replacing = { path: ["m"], add: { r: [{ w: 2 }] }, replacing: "a" };

test.each([
  [
    "a block map",
    "m:\n    a:   1 # one\n\n# next\nz: 0\n",
    [intoMap],
    "m:\n    a:   1 # one\n    k: 2\n\n# next\nz: 0\n",
  ],
  ["a file with no final line break", "m:\n  a: 1", [intoMap], "m:\n  a: 1\n  k: 2"],
  ["a file with CRLF", "m:\r\n  a: 1\r\n", [intoMap], "m:\r\n  a: 1\r\n  k: 2\r\n"],
  ["a map spaced by blank lines", "m:\n  a: 1\n\n  b: 1\n", [intoMap], "m:\n  a: 1\n\n  b: 1\n\n  k: 2\n"],
  ["a missing section", "v: 1 # one\n", [intoMap], "v: 1 # one\nm:\n  k: 2\n"],
  ["a section with no value", "m:\nv: 1\n", [intoMap], "m:\n  k: 2\nv: 1\n"],
  ["a section with only a comment", "m: # none\nv: 1\n", [intoMap], "m: # none\n  k: 2\nv: 1\n"],
  ["a section with comments below", "m:\n  # none\nv: 1\n", [intoMap], "m:\n  k: 2\n  # none\nv: 1\n"],
  ["an empty section", "m: {} # none\nv: 1\n", [intoMap], "m: # none\n  k: 2\nv: 1\n"],
  ["a list that is not indented", "m:\n  l:\n  - x: 1\nv: 1\n", [intoList], "m:\n  l:\n  - x: 1\n  - w: 2\nv: 1\n"],
  ["a flow list", "m: { l: [{ x: 1 },] }\n", [intoList], "m: { l: [{ x: 1 }, { w: 2 },] }\n"],
  ["a list and its map", "m:\n  l:\n    - x: 1\n", [intoMap, intoList], "m:\n  l:\n    - x: 1\n    - w: 2\n  k: 2\n"],
  ["a key that is replaced", "m:\n  a: 1 # why\n  b: 1\n", [replacing], "m:\n  r: # why\n    - w: 2\n  b: 1\n"],
  ["a flow key that is replaced", "m: { a: 1, b: 1 }\n", [replacing], "m: { r: [ { w: 2 } ], b: 1 }\n"],
  ["compact JSON", '{"m":{"l":[1]}}', [intoList], '{"m":{"l":[1, {"w":2}]}}'],
  ["indented JSON", '{\n  "v": 1\n}\n', [intoMap], '{\n  "v": 1,\n  "m": {\n    "k": 2\n  }\n}\n'],
])("%s is extended in its own style", (_, before, edits, after) => {
  expect(new YamlText(before).with(edits)).toBe(after);
});

test("nothing under an anchor or alias can be edited", () => {
  const text = new YamlText("a: &shared { l: [1] }\nb: *shared\nc: { l: [1] }\n");
  expect(["a", "b", "c"].map((key) => text.canEdit([key, "l"]))).toEqual([false, false, true]);
});
