import { defineConfig } from "rolldown";

// The command is bundled because loading several hundred small modules would more than double its start-up time.
// The folder lies as deep as every source folder, so that paths such as ../../policies still hold.
export default defineConfig({
  input: { sallyport: "src/cli/main.ts" },
  platform: "node",
  logLevel: "warn",
  output: {
    dir: "dist/bin",
    cleanDir: true,
    format: "cjs",
    entryFileNames: "[name].cjs",
    chunkFileNames: "[name].cjs",
    comments: { legal: true, annotation: false, jsdoc: false },
  },
});
