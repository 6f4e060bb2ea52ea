import { randomBytes } from "node:crypto";
import { link, open, readdir, rename, rm, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";

const DRAFT = /^\..+\.[0-9a-f]{16}\.draft$/;
const ABANDONED_AFTER_MS = 60 * 60 * 1000;

/** Replaces the file. Whenever the process or the machine stops, the path holds the old text or the new. */
export function writeAtomically(path: string, text: string | Uint8Array, mode: number): Promise<void> {
  return placeDraft(path, text, mode, rename);
}

/** As `writeAtomically`, but an existing file stays: of several racing processes, exactly one writes. */
export async function createAtomically(path: string, text: string, mode: number): Promise<void> {
  try {
    await placeDraft(path, text, mode, link);
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
  }
}

/** Removes what killed writers left behind. A recent draft may belong to a live one. */
export async function removeAbandonedDrafts(dir: string): Promise<void> {
  for (const name of await readdir(dir)) {
    if (!DRAFT.test(name)) continue;
    const draft = await stat(join(dir, name)).catch(() => undefined);
    if (draft && Date.now() - draft.mtimeMs > ABANDONED_AFTER_MS) await rm(join(dir, name), { force: true });
  }
}

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}

async function placeDraft(
  path: string,
  text: string | Uint8Array,
  mode: number,
  place: (draft: string, path: string) => Promise<void>,
): Promise<void> {
  const draft = join(dirname(path), `.${basename(path)}.${randomBytes(8).toString("hex")}.draft`);
  const file = await open(draft, "wx", 0o600);
  try {
    await file.writeFile(text);
    // Set apart from `open`, where the umask would apply.
    await file.chmod(mode);
    await file.sync();
    await place(draft, path);
  } finally {
    await file.close();
    await rm(draft, { force: true });
  }

  // The new name is durable only once its folder is.
  const folder = await open(dirname(path), "r");
  await folder.sync().finally(() => folder.close());
}
