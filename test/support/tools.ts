import { accessSync, constants, existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

export const ROOT = resolve(import.meta.dirname, "../..");

export function findTool(name: string): string | undefined {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find((file) => {
      try {
        accessSync(file, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}

/** For `test.runIf`. Says why tests are skipped; where every tool is promised, a missing one is an error. */
export function available(what: string, present: boolean): boolean {
  if (present) return true;
  if (process.env.SALLYPORT_TEST_ALL) throw new Error(`${what} is missing, and SALLYPORT_TEST_ALL forbids skipping`);
  process.stderr.write(`Skipping the tests that need ${what}.\n`);
  return false;
}

/** `test.runIf(needs("curl", "git"))(...)` */
export function needs(...tools: string[]): boolean {
  return tools.every((tool) => available(tool, findTool(tool) !== undefined));
}

/** A path in the optional folder of third-party samples beside the checkout, if it is there. */
export function shared(path: string): string | undefined {
  const file = resolve(ROOT, "../shared", path);
  return existsSync(file) ? file : undefined;
}
