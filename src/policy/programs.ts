import type { Caller } from "../http/caller.ts";
import { escapeGlob, type Matcher, pathGlob } from "./glob.ts";

export const EVERY_PROGRAM = "/**";

/** An entry's `binaries`. */
export class Programs {
  readonly patterns: readonly string[];
  /** Whether it matches every caller, even one that cannot be identified. */
  readonly everyone: boolean;
  readonly #paths = new Set<string>();
  readonly #globs: Matcher[] = [];

  constructor(patterns: readonly string[], realPath?: (path: string) => string | undefined) {
    this.patterns = patterns;
    this.everyone = patterns.includes(EVERY_PROGRAM) || patterns.includes("**");
    for (const pattern of patterns) {
      if (pattern.includes("*")) this.#globs.push(pathGlob(pattern));
      // A relative path would be resolved against the working directory, which the agent controls.
      else if (pattern.startsWith("/")) this.#paths.add(pattern).add(realPath?.(pattern) ?? pattern);
    }
  }

  matches(caller: Caller | undefined): boolean {
    if (caller?.kind === "changed") return false;
    if (this.everyone) return true;
    if (caller?.kind !== "program") return false;
    return this.#lists(caller.executable) || caller.ancestors.some((ancestor) => this.#lists(ancestor));
  }

  #lists(executable: string): boolean {
    return this.#paths.has(executable) || this.#globs.some((glob) => glob(executable));
  }
}

/** The pattern for exactly this executable. Only a pattern that holds `*` is read as a glob. */
export function programPattern(executable: string): string {
  return executable.includes("*") ? escapeGlob(executable) : executable;
}

/** An executable's path is absolute, so a pattern must be able to start with a slash. */
export function canMatchProgram(pattern: string): boolean {
  return /^(?:\/|\*\*$|\*+\/|[{[].*\*)/.test(pattern);
}
