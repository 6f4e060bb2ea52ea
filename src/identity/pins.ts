import type { Caller } from "../http/caller.ts";
import type { Finding } from "./messages.ts";

/** Forgetting a pin would let a replaced file in, so past this many, new paths go unidentified instead. */
const MOST_PINS = 65_536;

/** Trust on first use: each path keeps the content it had when it was first seen, for the life of the proxy. */
export class Pins {
  readonly #digests = new Map<string, string>();

  check(finding: Finding): Caller {
    if (finding.kind === "unknown") return finding;
    const { pid, executable, ancestors } = finding;
    for (const { path, digest } of [executable, ...ancestors]) {
      const pinned = this.#digests.get(path);
      if (pinned === digest) continue;
      if (pinned !== undefined) return { kind: "changed", path };
      if (this.#digests.size === MOST_PINS) {
        return { kind: "unknown", reason: `the proxy has seen ${MOST_PINS} executables, and needs a restart for more` };
      }
      this.#digests.set(path, digest);
    }
    return { kind: "program", pid, executable: executable.path, ancestors: ancestors.map(({ path }) => path) };
  }
}
