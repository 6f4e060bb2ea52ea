import { chmodSync } from "node:fs";
import { defineConfig } from "rolldown";

// The command is bundled because loading several hundred small modules would more than double its start-up time.
// The folder lies as deep as every source folder, so that paths such as ../../policies still hold.
export default defineConfig({
  input: { sallyport: "src/cli/main.ts" },
  platform: "node",
  logLevel: "warn",
  // Large libraries that are loaded only on first use gain nothing from it.
  external: /^(@grpc|@prometheus-io|@smithy|graphql|protobufjs|undici)\b/,
  // npm sets this bit only when it installs or links, and a rebuild would lose it.
  plugins: [{ name: "executable", writeBundle: ({ dir }) => chmodSync(`${dir}/sallyport.cjs`, 0o755) }],
  output: {
    dir: "dist/bin",
    cleanDir: true,
    format: "cjs",
    // A require loads the chunks without the detour through Node's ES module loader.
    dynamicImportInCjs: false,
    entryFileNames: "[name].cjs",
    chunkFileNames: "[name].cjs",
    comments: { legal: true, annotation: false, jsdoc: false },
  },
});
