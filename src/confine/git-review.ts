import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setAside, statOf } from "./paths.ts";

/** What `git init`, `clone`, `remote add` and `push -u` write. None of it runs a program or brings in another file. */
const PLAIN_SETTING = new RegExp(
  "^(?:core\\.(?:repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|symlinks|autocrlf)" +
    "|extensions\\.(?:objectformat|refstorage)|user\\.(?:name|email)|init\\.defaultbranch" +
    "|remote\\..+\\.(?:url|fetch)|branch\\..+\\.(?:remote|merge|vscode-merge-base))\n",
);

interface Snapshot {
  readonly folder: string;
  /** Differs once `.git` has been replaced. */
  readonly dotGit: string | undefined;
  /** Whether git would take the folder itself for a repository, and read its `config`. */
  readonly isBare: boolean;
  readonly settings: string;
}

/**
 * Covers what no mount can: a repository that does not exist yet, and the moment after git has replaced its settings.
 * Call it before the command starts. It gives the function to call once that has ended, which gives warnings.
 */
export function reviewGit(places: readonly string[], git: string | undefined): () => string[] {
  const snapshots = places.filter((place) => statOf(place)?.isDirectory()).map(snapshotOf);
  return () =>
    snapshots.flatMap((before) => {
      try {
        return review(before, git);
      } catch (error) {
        // The command can take away the permissions that this needs.
        return `do not run git in ${before.folder} before you have checked its hooks and settings: ${(error as Error).message}`;
      }
    });
}

function snapshotOf(folder: string): Snapshot {
  const config = join(folder, ".git/config");
  const dotGit = lstatSync(join(folder, ".git"), { throwIfNoEntry: false });
  return {
    folder,
    dotGit: dotGit && `${dotGit.ino} ${dotGit.birthtimeMs}`,
    isBare: existsSync(join(folder, "HEAD")) && ["objects", "commondir"].some((name) => existsSync(join(folder, name))),
    settings: statOf(config)?.isFile() ? readFileSync(config, "utf8") : "",
  };
}

function review(before: Snapshot, git: string | undefined): string[] {
  const now = snapshotOf(before.folder);
  const dotGit = join(now.folder, ".git");
  const warnings: string[] = [];
  if (now.isBare && !before.isBare) warnings.push(refuse(join(now.folder, "HEAD")));

  if (now.dotGit === before.dotGit) {
    const added = addedSettings(before.settings, now.settings, git).join(", ");
    if (added)
      warnings.push(`${dotGit}/config gained ${added} during the run; unless you did that, undo it before you run git`);
  } else if (now.dotGit && !(isPlain(dotGit) && addedSettings("", now.settings, git).length === 0)) {
    warnings.push(refuse(dotGit));
  }
  return warnings;
}

function refuse(path: string): string {
  return `${path} is new and gives git hooks or settings, so it is now ${setAside(path)}; check it before you move it back`;
}

/** Whether it is a folder with no hooks, and with nothing that leads to another folder's. */
function isPlain(repository: string): boolean {
  if (!lstatSync(repository).isDirectory()) return false;
  return readdirSync(repository, { withFileTypes: true }).every((entry) => {
    if (entry.name !== "hooks") return entry.name !== "commondir" && !entry.isSymbolicLink();
    return entry.isDirectory() && readdirSync(join(repository, "hooks")).every((name) => name.endsWith(".sample"));
  });
}

/** The names of the settings that are new or changed, other than plain ones. */
function addedSettings(before: string, now: string, git: string | undefined): string[] {
  if (now === before) return [];
  const [known, found] = [before, now].map((text) => settingsIn(text, git));
  if (!found) return ["lines that git could not list"];
  const added = found.filter((setting) => setting && !PLAIN_SETTING.test(setting) && !known?.includes(setting));
  return [...new Set(added.map((setting) => setting.replace(/\n.*/s, "")))];
}

/** Each is a name, a line break and a value. Git only parses the text: it runs outside any repository. */
function settingsIn(text: string, git: string | undefined): string[] | undefined {
  if (!git) return undefined;
  const words = ["config", "--file", "-", "--no-includes", "--null", "--list"];
  const { status, stdout } = spawnSync(git, words, { cwd: "/", env: {}, input: text, encoding: "utf8" });
  return status === 0 ? stdout.split("\0") : undefined;
}
