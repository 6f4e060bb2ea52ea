import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { StateFolder } from "../../src/state/folder.ts";
import { tempDir } from "../support/files.ts";

const mode = (...path) => statSync(join(...path)).mode & 0o777;

test.each([0o000, 0o077])("keys are private and public files readable under umask %o", async (umask) => {
  const before = process.umask(umask);
  onTestFinished(() => void process.umask(before));
  const state = await StateFolder.open(join(tempDir(), "a/b"));
  await state.once("key", () => "k");
  await state.write("tokens/one", "t");
  await state.publish("ca.pem", "c");
  expect([".", "key", "tokens", "tokens/one", "public", "public/ca.pem"].map((name) => mode(state.dir, name))).toEqual([
    0o700, 0o600, 0o700, 0o600, 0o755, 0o644,
  ]);
});

test("racing makers all get the one text that was written, and leave no drafts", async () => {
  const state = await StateFolder.open(tempDir());
  const texts = await Promise.all(Array.from({ length: 20 }, (_, i) => state.once("key", () => `key ${i}`)));
  expect(new Set(texts)).toEqual(new Set([readFileSync(join(state.dir, "key"), "utf8")]));
  expect(await state.once("key", () => "later")).toBe(texts[0]);
  expect(readdirSync(state.dir)).toEqual(["key"]);
});

test("an empty key or a broken link is an error, and is not replaced", async () => {
  const state = await StateFolder.open(tempDir({ empty: "\n" }));
  symlinkSync("nowhere", join(state.dir, "link"));
  await expect(state.once("empty", () => "k")).rejects.toThrow(/empty is empty/);
  await expect(state.once("link", () => "k")).rejects.toThrow(/broken link/);
  expect(existsSync(join(state.dir, "nowhere"))).toBe(false);
});

test("a file is written, read and removed", async () => {
  const state = await StateFolder.open(tempDir());
  await state.write("token", "one");
  await state.write("token", "two");
  expect(await state.read("token")).toBe("two");
  await state.remove("token");
  expect(await state.read("token")).toBeUndefined();
});

test("publishing leaves an equal file alone, takes bytes, and never writes through a link", async () => {
  const state = await StateFolder.open(tempDir({ victim: "intact" }));
  const path = await state.publish("store", Uint8Array.of(0xff, 0));
  const { ino } = statSync(path);
  await state.publish("store", Uint8Array.of(0xff, 0));
  expect(statSync(path).ino).toBe(ino);

  symlinkSync("../victim", join(state.publicDir, "ca.pem"));
  expect(readFileSync(await state.publish("ca.pem", "ca"), "utf8")).toBe("ca");
  expect(await state.read("victim")).toBe("intact");
});

test("drafts left by a killed writer go once they are old", async () => {
  const [old, recent] = [".key.0123456789abcdef.draft", ".key.fedcba9876543210.draft"];
  const dir = tempDir({ [old]: "half", [recent]: "half", key: "k" });
  for (const name of [old, "key"]) utimesSync(join(dir, name), 0, 0);
  await StateFolder.open(dir);
  expect(readdirSync(dir).sort()).toEqual([recent, "key"]);
});

test("a lock has one holder at a time", async () => {
  const dir = tempDir({ count: "0" });
  const increment = async () => {
    const state = await StateFolder.open(dir);
    const release = await state.lock("count");
    await state.write("count", String(Number(await state.read("count")) + 1));
    await release();
  };
  await Promise.all([increment(), increment(), increment()]);
  expect(readFileSync(join(dir, "count"), "utf8")).toBe("3");
});

test("a lock left by a killed process is taken over", async () => {
  const state = await StateFolder.open(tempDir());
  mkdirSync(join(state.dir, "token.lock"));
  utimesSync(join(state.dir, "token.lock"), 0, 0);
  await (
    await state.lock("token")
  )();
  expect(readdirSync(state.dir)).toEqual([]);
});

test("a path that cannot be a folder names the flag to change", async () => {
  await expect(StateFolder.open(join(tempDir({ file: "" }), "file"))).rejects.toThrow(/--state-dir/);
});
