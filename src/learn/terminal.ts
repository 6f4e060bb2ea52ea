import { createInterface, type Interface } from "node:readline";
import { printable } from "../audit/text.ts";

const DIFF_TIMEOUT_MS = 5000;

/** Yes-or-no questions on standard error. Anything but a yes, the end of the input included, is a no. */
export class Questions {
  readonly #input: Interface = createInterface({ input: process.stdin, terminal: false });
  readonly #answers = this.#input[Symbol.asyncIterator]();

  async agrees(question: string): Promise<boolean> {
    process.stderr.write(`${printable(question)} [y/N] `);
    const { value } = await this.#answers.next();
    // A terminal has echoed the line break.
    if (!process.stdin.isTTY) process.stderr.write("\n");
    return /^y(?:es)?$/i.test(String(value).trim());
  }

  close(): void {
    this.#input.close();
  }
}

/** A unified diff in which no escape sequence can hide a line. */
export async function difference(file: string, before: string, after: string): Promise<string> {
  const { createPatch } = await import("diff");
  const patch = createPatch(file, before, after, "before", "after", { timeout: DIFF_TIMEOUT_MS });
  const lines = patch?.split("\n").slice(2) ?? [`${file} differs too much to show how`, ""];
  return lines.map((line) => printable(line.replaceAll("\t", "  ").replace(/\r$/, ""))).join("\n");
}
