import { accessSync, constants, lstatSync, readlinkSync, renameSync, type Stats, statSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";

/** Linux gives up at the same count. */
const MOST_LINKS = 40;

export interface Link {
  readonly path: string;
  readonly target: string;
}

/** Where a path really leads, and the symbolic links that decide it. */
export interface Trail {
  readonly real: string;
  readonly links: readonly Link[];
}

/** Whether `path` is `folder` or lies under it. Both are absolute and normal. */
export function contains(folder: string, path: string): boolean {
  return path === folder || folder === "/" || path.startsWith(`${folder}/`);
}

/** Unlike `realpath`, this also follows a path whose end does not exist. */
export function follow(path: string): Trail {
  const links: Link[] = [];
  const ahead = resolve(path).split("/");
  let real = "/";
  for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
    real = join(real, name);
    const target = links.length < MOST_LINKS ? linkTarget(real) : undefined;
    if (target === undefined) continue;
    links.push({ path: real, target });
    real = isAbsolute(target) ? "/" : dirname(real);
    ahead.unshift(...target.split("/"));
  }
  return { real, links };
}

export function linkTarget(path: string): string | undefined {
  try {
    // Asked first, because most paths are not links and building an error for each is slow.
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined;
  } catch {
    return undefined;
  }
}

/** Undefined for whatever this user cannot reach, which the command cannot reach either. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Renames what must not take effect, so that nothing is lost, and gives its new path. */
export function setAside(path: string): string {
  const aside = `${path}.refused-${crypto.randomUUID().slice(0, 8)}`;
  renameSync(path, aside);
  return aside;
}

/** The absolute entries of a `PATH`. */
export function searchFolders(path = ""): string[] {
  return path.split(delimiter).filter((folder) => isAbsolute(folder));
}

export function findProgram(name: string, folders: readonly string[]): string | undefined {
  return folders.map((folder) => join(folder, name)).find((file) => statOf(file)?.isFile() && isExecutable(file));
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
