import { mkdir, readFile, realpath, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { createAtomically, writeAtomically } from "../state/atomic.ts";

const BYTE_ORDER_MARK = "\uFEFF";

/** Replaces the policy's text and nothing else: a link to it, its mode and a byte-order mark all stay. */
export async function replacePolicy(file: string, before: string, after: string): Promise<void> {
  const target = await realpath(file);
  const current = await readFile(target, "utf8");
  const mark = current.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
  if (current !== mark + before) throw changed(file);
  await writeAtomically(target, mark + after, (await stat(target)).mode & 0o777);
}

export async function createPolicy(file: string, text: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true });
  await createAtomically(file, text, 0o644);
  if ((await readFile(file, "utf8")) !== text) throw changed(file);
}

function changed(file: string): Error {
  return new Error(`${file} was changed in the meantime, so nothing was written; learn again`);
}
