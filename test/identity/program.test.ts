import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { executableOf } from "../../src/identity/program.ts";
import { tempDir, writeFiles } from "../support/files.ts";

test("a command is found on the path, through links and down to its interpreter", () => {
  const dir = tempDir({ "python3.12": "\x7fELF", pip: "#!/usr/bin/env -S A=1 python3 -u\r\n" });
  symlinkSync("python3.12", join(dir, "python3"));
  writeFiles(dir, { direct: `#! ${dir}/python3\n` });
  for (const command of ["python3", "pip", join(dir, "direct")]) {
    expect(executableOf(command, `/nowhere:${dir}`)).toBe(join(dir, "python3.12"));
  }
});

test("a path that is not on this machine is taken as written, and a bare name is an error", () => {
  expect(executableOf("/sandbox/bin/agent", "")).toBe("/sandbox/bin/agent");
  expect(() => executableOf("agent", "/nowhere")).toThrow(/not on PATH/);
});
