import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { linkTarget, statOf } from "./paths.ts";

/** The parts of a repository that make git run programs, which it would then do outside the sandbox. */
export interface GitControls {
  readonly present: string[];
  /** A `commondir` would take hooks and settings from another folder. What does not exist cannot be mounted over. */
  readonly mustStayAbsent: string[];
}

/** For the repository whose working tree, or whose `.git`, is this folder. */
export function gitControls(folder: string): GitControls {
  const controls: GitControls = { present: [], mustStayAbsent: [] };
  const dotGit = join(folder, ".git");
  // In a linked worktree or a submodule, it is a file that says where the repository is.
  if (statOf(dotGit)?.isFile()) controls.present.push(dotGit);
  else if (statOf(dotGit)) collect(dotGit, controls);
  if (hasSettings(folder) && (folder.endsWith(".git") || existsSync(join(folder, "HEAD")))) collect(folder, controls);
  return controls;
}

function collect(repository: string, controls: GitControls): void {
  const hooks = join(repository, "hooks");
  const config = join(repository, "config");
  const ownSettings = join(repository, "config.worktree");
  if (linkTarget(hooks) === undefined) mkdirSync(hooks, { recursive: true });
  controls.present.push(hooks, config, ownSettings);
  // With this extension on, git would read the file as soon as the command made it.
  if (!statOf(ownSettings) && hasSettings(repository) && /worktreeconfig/i.test(readFileSync(config, "utf8"))) {
    writeFileSync(ownSettings, "", { flag: "wx" });
  }

  controls.mustStayAbsent.push(join(repository, "commondir"));
  for (const worktree of foldersIn(join(repository, "worktrees"))) {
    controls.present.push(join(worktree, "commondir"), join(worktree, "config.worktree"));
  }
  for (const submodule of repositoriesUnder(join(repository, "modules"))) collect(submodule, controls);
}

/** The one sign of a repository that an earlier command cannot have removed in order to leave it unprotected. */
function hasSettings(folder: string): boolean {
  return statOf(join(folder, "config"))?.isFile() ?? false;
}

/** A submodule's name may have slashes. */
function repositoriesUnder(parent: string): string[] {
  return foldersIn(parent).flatMap((folder) => (hasSettings(folder) ? [folder] : repositoriesUnder(folder)));
}

function foldersIn(parent: string): string[] {
  if (linkTarget(parent) !== undefined || !statOf(parent)?.isDirectory()) return [];
  const folders = readdirSync(parent, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return folders.map((entry) => join(parent, entry.name));
}

/** Lets the command commit as the user. The rest of the user's git settings can hold tokens, and stays out. */
export function copyGitIdentity(git: string, privateHome: string): void {
  const config = (...words: string[]): string =>
    spawnSync(git, ["config", ...words], { cwd: "/", encoding: "utf8" }).stdout;
  const identity = config("--global", "--includes", "--get-regexp", "^user\\.(name|email)$");
  for (const [, key = "", value = ""] of identity.matchAll(/^(\S+) (.+)$/gm)) {
    config("--file", join(privateHome, ".gitconfig"), key, value);
  }
}
