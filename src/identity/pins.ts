import type { Caller } from "../http/caller.ts";
import type { Executable, Finding } from "./messages.ts";

/** Forgetting a pin would let a replaced file in, so past this many, new paths go unidentified instead. */
const MOST_PINS = 65_536;

/** Trust on first use: each path keeps the content it had when it was first seen, for the life of the proxy. */
export class Pins {
  readonly #files = new Map<string, Executable>();

  list(): Executable[] {
    return [...this.#files.values()];
  }

  check(finding: Finding): Caller {
    if (finding.kind === "unknown") return finding;
    const { pid, executable, ancestors } = finding;
    for (const file of [executable, ...ancestors]) {
      const pinned = this.#files.get(file.path);
      if (pinned && pinned.digest !== file.digest) return { kind: "changed", path: file.path };
      if (!pinned && this.#files.size === MOST_PINS) {
        return { kind: "unknown", reason: `the proxy has seen ${MOST_PINS} executables, and needs a restart for more` };
      }
      this.#files.set(file.path, file);
    }
    return { kind: "program", pid, executable: executable.path, ancestors: ancestors.map(({ path }) => path) };
  }
}
