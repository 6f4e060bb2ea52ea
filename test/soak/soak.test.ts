import { join } from "node:path";
import { expect, test } from "vitest";
import { exec } from "../support/proxy.ts";

// The soak names its client in `binaries`, which only Linux can enforce.
test.runIf(process.platform === "linux")("a short soak finds no violation", { timeout: 300_000 }, async () => {
  const args = [join(import.meta.dirname, "main.ts"), "--seconds", "6", "--streams", "50"];
  const { status, stdout, stderr } = await exec(process.execPath, args);
  expect(stdout + stderr).toContain("violations: 0\n");
  expect(status).toBe(0);
});
