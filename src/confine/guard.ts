import { type FSWatcher, lstatSync, watch } from "node:fs";
import { basename, dirname } from "node:path";
import type { Layout } from "./layout.ts";
import { setAside, statOf } from "./paths.ts";

export interface GuardOptions {
  /** Mounts the path read-only inside. */
  readonly protect: (path: string) => Promise<void>;
  /** Ends the run. */
  readonly abort: (reason: string) => void;
  readonly warn: (message: string) => void;
}

/**
 * A mount covers a file and not its name, so it is lost when something outside saves by rename, as editors and git do.
 * This watches for that, and gives the function that stops watching.
 */
export function guardLayout(layout: Layout, { protect, abort, warn }: GuardOptions): () => void {
  function protectAgain(path: string): void {
    if (!statOf(path)) return;
    protect(path).catch(() => {
      // Some editors move the old file away first. The new one's arrival brings us back here.
      if (statOf(path)) abort(`${path} was replaced, and could not be made read-only again`);
    });
  }

  function stopForSecret(path: string): void {
    if (statOf(path)) abort(`${path} was replaced, which uncovered it; keep secrets where the command cannot look`);
  }

  function stopForScript(path: string): void {
    if (statOf(path)) abort(`${path} was replaced, and the proxy runs it outside the sandbox`);
  }

  function keepAbsent(path: string): void {
    if (!lstatSync(path, { throwIfNoEntry: false })) return;
    try {
      warn(`${path} appeared and is now ${setAside(path)}: it would have given git other hooks and settings`);
    } catch {
      abort(`${path} appeared, and gives git other hooks and settings; remove it before you run git`);
    }
  }

  const watchers = [
    ...layout.readOnly.map((path) => onReplaced(path, layout.executed.includes(path) ? stopForScript : protectAgain)),
    ...layout.covered.map((path) => onReplaced(path, stopForSecret)),
    ...layout.mustStayAbsent.map((path) => onReplaced(path, keepAbsent)),
  ];
  for (const watcher of watchers) watcher.on("error", (error) => abort(`cannot watch a file: ${error.message}`));
  return () => {
    for (const watcher of watchers) watcher.close();
    for (const path of layout.mustStayAbsent) keepAbsent(path);
  };
}

function onReplaced(path: string, act: (path: string) => void): FSWatcher {
  const inode = (): number | undefined => statOf(path)?.ino;
  let known = inode();
  return watch(dirname(path), { persistent: false }, (event, name) => {
    if (event !== "rename" || name !== basename(path)) return;
    // Any change to a folder's attributes is also called a rename. A file's number may be reused, so it proves nothing.
    if (statOf(path)?.isDirectory() && inode() === known) return;
    known = inode();
    act(path);
  });
}
