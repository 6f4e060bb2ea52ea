import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { isatty } from "node:tty";
import type { StateFolder } from "../state/folder.ts";
import type { Places } from "./places.ts";
import { nameFor } from "./workspace.ts";

const LARGEST_SHOWN = 1024 * 1024;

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
  if (doubtful.length > 0 && !trustAll) await ask(doubtful);
  for (const { record, now } of changes) await state.write(record, now);
}

async function ask(changes: readonly Change[]): Promise<void> {
  const { difference, Questions } = await import("../learn/terminal.ts");
  for (const { file, before = "", now } of changes) process.stderr.write(await difference(file, before, now));
  const subject = changes.map(({ file }) => file).join(" and ");
  if (!isatty(0) || !isatty(2)) {
    throw new Error(`${subject} changed since the last run; if the change above is yours, run again with --trust`);
  }
  const questions = new Questions();
  const agreed = await questions.agrees("This changed since the last run. Is the change yours?");
  questions.close();
  if (!agreed) throw new Error(`the change to ${subject} was not accepted`);
}

function describe(bytes: Buffer): string {
  if (isUtf8(bytes) && bytes.length <= LARGEST_SHOWN) return new TextDecoder().decode(bytes);
  return `${bytes.length} bytes with SHA-256 ${createHash("sha256").update(bytes).digest("hex")}\n`;
}
