import { basename, dirname, join } from "node:path";
import { ProblemsError } from "../source/problem.ts";
import { findProgram, follow } from "./paths.ts";

/** The programs that confinement is built from, as absolute paths. */
export type HostTools = Readonly<Record<"bwrap" | "nsenter" | "mount" | "env", string>>;

export function findHostTools(trustedFolders: readonly string[]): HostTools {
  if (process.platform !== "linux") {
    throw cannotConfine("that needs Linux", "Put the agent in a container instead: see docs/containers.md.");
  }
  const find = (name: string, packageName: string): string => {
    const file = findProgram(name, trustedFolders);
    if (!file) throw cannotConfine(`${name} is not on PATH`, `Install the package "${packageName}".`);
    // The last part is not followed, because some programs act on the name that they are called by.
    return join(follow(dirname(file)).real, basename(file));
  };
  return {
    bwrap: find("bwrap", "bubblewrap"),
    nsenter: find("nsenter", "util-linux"),
    mount: find("mount", "util-linux"),
    env: find("env", "coreutils"),
  };
}

export function cannotConfine(reason: string, remedy: string): Error {
  const lastResort = "With --unconfined it runs with only the variables set, and can ignore them and read your keys.";
  return new ProblemsError([
    { severity: "error", message: `cannot confine the command: ${reason}` },
    { severity: "note", message: remedy },
    { severity: "note", message: lastResort },
  ]);
}
