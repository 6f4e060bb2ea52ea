import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { contains, follow, searchFolders, statOf } from "./paths.ts";
import type { Places } from "./places.ts";
import type { View } from "./view.ts";

/** What the programs in a `bin` need from beside it. Its other neighbours stay out: `~/.cargo` also holds a token. */
const COMPANIONS = ["lib", "lib64", "libexec", "include"];

/** The folder above a `bin` is one product and nothing else if it holds one of these. */
const PRODUCT_MARKS = ["pyvenv.cfg", "conda-meta", "go.env", "lib/jvm.cfg", "include/node", "Cellar"];

/** Toolchains in the home folder to which no entry of `PATH` leads. */
const TOOLCHAINS = [".rustup", ".volta", ".local/share/uv/python", ".local/share/mise/installs"];

/**
 * Shows, read-only, the command and the programs on `PATH` with what they need in order to run. Many are installed in
 * the home folder, which is otherwise out of sight.
 */
export function showInstallations(view: View, places: Places, searchPath: string | undefined, command?: string): void {
  const visited = new Set<string>();

  function show(path: string): boolean {
    // The command could point a link of its own at anything, and the next run would be shown that.
    if (!statOf(path) || places.controls(path)) return false;
    const { real } = follow(path);
    const holdsOtherThings = [...places.realHomes, "/tmp", "/run", "/var"].some((place) => contains(real, place));
    if (holdsOtherThings || real === join(places.home, ".local")) return false;
    view.show(path);
    return true;
  }

  function showProgramFolder(path: string): void {
    const folder = follow(path).real;
    const isNew = !view.shows(folder) && !visited.has(folder);
    if (!statOf(folder)?.isDirectory() || !show(path) || !isNew) return;
    visited.add(folder);

    const prefix = dirname(folder);
    if (basename(folder) === "shims" || PRODUCT_MARKS.some((mark) => existsSync(join(prefix, mark)))) show(prefix);
    else if (basename(folder) === "bin") for (const name of COMPANIONS) show(join(prefix, name));
    for (const link of linksIn(folder)) showProgram(link);
  }

  function showProgram(path: string): void {
    if (places.controls(path) || !statOf(path)?.isFile()) return;
    const { real } = follow(path);
    const packages = outermostPackages(real);
    if (packages) show(packages);
    else if (basename(dirname(real)) === "bin") showProgramFolder(dirname(real));
    else if (contains(join(places.home, ".local/share"), dirname(dirname(real)))) show(dirname(real));
    show(path);
  }

  for (const folder of searchFolders(searchPath)) showProgramFolder(folder);
  for (const toolchain of TOOLCHAINS) show(join(places.home, toolchain));
  if (command) showProgram(command);
}

/** The `node_modules` in which a file's package, and all that it imports, is installed. */
export function outermostPackages(path: string): string | undefined {
  return /^.*?\/node_modules(?=\/)/.exec(path)?.[0];
}

function linksIn(folder: string): string[] {
  try {
    const links = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isSymbolicLink());
    return links.map((entry) => join(folder, entry.name));
  } catch {
    // A folder may be searchable without being readable.
    return [];
  }
}
