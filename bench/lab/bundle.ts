import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";
import type { Lab } from "./lab.ts";
import { ROOT } from "./names.ts";

/** Gives a program as JavaScript, so that its start and its memory are measured without Node's type stripper. */
export function bundled(lab: Lab, input: string): Promise<string> {
  return lab.once(input, async () => {
    const dir = lab.folder({ "package.json": JSON.stringify({ type: "module" }) });
    // Libraries are loaded as they are installed.
    symlinkSync(join(ROOT, "node_modules"), join(dir, "node_modules"));
    await build({ input: { main: input }, platform: "node", external: /^[^./]/, output: { dir } });
    return join(dir, "main.js");
  });
}
