// Runs every property test with more cases and a new seed.
// Usage: npm run fuzz -- [--seed N] [--factor 20] [FILE...]
import { spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";

const ROOT = join(import.meta.dirname, "..");

const { values, positionals } = parseArgs({
  options: { seed: { type: "string", default: String(randomInt(2 ** 31)) }, factor: { type: "string", default: "20" } },
  allowPositionals: true,
});
if (!/^\d+$/.test(values.seed) || !/^[1-9]\d*$/.test(values.factor)) {
  console.error("--seed and --factor take whole numbers");
  process.exit(2);
}

const withProperties = readdirSync(join(ROOT, "test"), { recursive: true, encoding: "utf8" })
  .map((file) => join("test", file))
  .filter((file) => file.endsWith(".test.ts") && readFileSync(join(ROOT, file), "utf8").includes("fc.assert("));
const files = positionals.length > 0 ? positionals : withProperties;

const again = `To repeat this run: npm run fuzz -- ${["--seed", values.seed, "--factor", values.factor, ...positionals].join(" ")}`;
console.log(again);
const vitest = ["node_modules/vitest/vitest.mjs", "run", "--config", "test/properties/fuzz.config.ts"];
const { status } = spawnSync(process.execPath, [...vitest, ...files], {
  cwd: ROOT,
  env: { ...process.env, FUZZ_SEED: values.seed, FUZZ_FACTOR: values.factor },
  stdio: "inherit",
});
console.log(again);
process.exit(status ?? 1);
