import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { mergeConfig } from "vitest/config";
import usual from "../../vitest.config.ts";

export default mergeConfig(usual, {
  resolve: {
    alias: {
      "fast-check": join(import.meta.dirname, "fuzzing.ts"),
      "real-fast-check": fileURLToPath(import.meta.resolve("fast-check")),
    },
  },
  test: { testTimeout: 60_000 * Number(process.env.FUZZ_FACTOR) },
});
