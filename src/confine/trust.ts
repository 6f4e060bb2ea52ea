import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { StateFolder } from "../state/folder.ts";
import { follow } from "./paths.ts";
import type { Places } from "./places.ts";
import { nameFor } from "./workspace.ts";

const LARGEST_SHOWN = 1024 * 1024;

export interface Change {
  readonly file: string;
  /** Empty for a new file that a command could have made, and undefined for one that none could. */
  readonly before: string | undefined;
  readonly now: string;
}

/** Rejects unless the user accepts all of them. */
export type Approve = (changes: readonly Change[]) => Promise<void>;

/**
 * A file within a command's reach may have been changed by one, so it is compared with the copy that was last used.
 * That goes on when the file is later used from elsewhere. With no copy yet, it is trusted only if no command could
 * have written it.
 */
export async function confirmChanges(
  files: readonly string[],
  places: Places,
  state: StateFolder,
  approve: Approve,
): Promise<void> {
  const changes: Change[] = [];
  for (const file of files) {
    // Read in the reverse of the order of writing, so that a run that starts alongside raises no doubt.
    const unrecorded = (await wasInReach(file, state)) ? "" : undefined;
    const before = (await state.read(recordOf(file))) ?? unrecorded;
    if (before === undefined && !places.controls(file)) continue;
    // The proxy has the better message for a file that cannot be read.
    const now = await readFile(file).then(describe, () => before);
    if (now !== undefined && now !== before) changes.push({ file, before, now });
  }

  const doubtful = changes.filter(({ before }) => before !== undefined);
  if (doubtful.length > 0) await approve(doubtful);
  for (const { file, now } of changes) await state.write(recordOf(file), now);
  for (const place of places.writable) await state.once(markOf(place), () => `${place}\n`);
}

/** Whether an earlier command could write the file, or a link on the way to it. */
async function wasInReach(file: string, state: StateFolder): Promise<boolean> {
  const { real, links } = follow(file);
  for (const path of [real, ...links.map((link) => link.path)]) {
    for (let place = path; place !== "/"; place = dirname(place)) {
      if ((await state.read(markOf(place))) !== undefined) return true;
    }
  }
  return false;
}

function markOf(place: string): string {
  return `written/${nameFor(place)}`;
}

function recordOf(file: string): string {
  return `trusted/${nameFor(file)}`;
}

function describe(bytes: Buffer): string {
  if (isUtf8(bytes) && bytes.length <= LARGEST_SHOWN) return new TextDecoder().decode(bytes);
  return `${bytes.length} bytes with SHA-256 ${hash("sha256", bytes)}\n`;
}
