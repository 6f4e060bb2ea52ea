import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { isatty } from "node:tty";
import { printable } from "../audit/text.ts";
import type { StateFolder } from "../state/folder.ts";
import type { Places } from "./places.ts";
import { nameFor } from "./workspace.ts";

const LARGEST_SHOWN = 1024 * 1024;
const DIFF_TIMEOUT_MS = 2000;

interface Change {
  readonly file: string;
  readonly record: string;
  readonly before: string | undefined;
  readonly now: string;
}

/**
 * A file within a command's reach may have been changed by one, so it is compared with the copy that was last used.
 * That goes on when the file is later used from elsewhere. Throws unless the user accepts every difference.
 */
export async function confirmChanges(
  files: readonly string[],
  places: Places,
  state: StateFolder,
  trustAll: boolean,
): Promise<void> {
  const changes: Change[] = [];
  for (const file of files) {
    const record = `trusted/${nameFor(file)}`;
    const before = await state.read(record);
    if (before === undefined && !places.controls(file)) continue;
    // The proxy has the better message for a file that cannot be read.
    const now = await readFile(file).then(describe, () => before);
    if (now !== undefined && now !== before) changes.push({ file, record, before, now });
  }

  const doubtful = changes.filter(({ before }) => before !== undefined);
  if (doubtful.length > 0 && !trustAll) {
    for (const change of doubtful) process.stderr.write(await difference(change));
    const subject = doubtful.map(({ file }) => file).join(" and ");
    if (!isatty(0) || !isatty(2)) {
      throw new Error(`${subject} changed since the last run; if the change above is yours, run again with --trust`);
    }
    if (!(await agrees("Is this change yours, and should the run use it? [y/N] "))) {
      throw new Error(`the change to ${subject} was not accepted`);
    }
  }
  for (const { record, now } of changes) await state.write(record, now);
}

function describe(bytes: Buffer): string {
  if (isUtf8(bytes) && bytes.length <= LARGEST_SHOWN) return new TextDecoder().decode(bytes);
  return `${bytes.length} bytes with SHA-256 ${createHash("sha256").update(bytes).digest("hex")}\n`;
}

async function difference({ file, before = "", now }: Change): Promise<string> {
  const { createPatch } = await import("diff");
  const patch = createPatch(file, before, now, "last run", "now", { timeout: DIFF_TIMEOUT_MS });
  const lines = patch?.split("\n").slice(2) ?? [`${file} differs too much to show how`, ""];
  // An escape sequence in the file must not be able to hide a line of its own difference.
  return lines.map((line) => printable(line.replaceAll("\t", "  ").replace(/\r$/, ""))).join("\n");
}

async function agrees(question: string): Promise<boolean> {
  const { createInterface } = await import("node:readline");
  const terminal = createInterface({ input: process.stdin, terminal: false });
  process.stderr.write(question);
  const { value } = await terminal[Symbol.asyncIterator]().next();
  terminal.close();
  return /^y(?:es)?$/i.test(String(value).trim());
}
