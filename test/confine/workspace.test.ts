import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { nameFor, newAuditFile } from "../../src/confine/workspace.ts";
import { tempDir } from "../support/files.ts";

const NO_PROCESS = 2 ** 30;

test("old audit files are pruned, but not a running one's or a stranger's", () => {
  const finished = Array.from({ length: 120 }, (_, index) => `20250101T000${100 + index}Z-${NO_PROCESS}.jsonl`);
  const spared = [`20240101T000000Z-${process.pid}.jsonl`, "notes.jsonl"];
  const state = tempDir(Object.fromEntries([...finished, ...spared].map((name) => [`runs/${name}`, ""])));
  newAuditFile(state);
  expect(readdirSync(join(state, "runs")).sort()).toEqual([...spared, ...finished.slice(-99)].sort());
});

test("folders of the same name get different, plain names", () => {
  expect(nameFor("/a/my shop")).toMatch(/^my-shop-[0-9a-f]{16}$/);
  expect(nameFor("/a/my shop")).not.toBe(nameFor("/b/my shop"));
});
