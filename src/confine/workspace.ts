import { hash } from "node:crypto";
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { errorCode } from "../state/atomic.ts";
import { copyGitIdentity } from "./git.ts";

const KEPT_AUDIT_FILES = 100;
const AUDIT_FILE = /^\d{8}T\d{6}Z-(\d+)\.jsonl$/;

/** A name for the path that a person can recognise and that no other path has. */
export function nameFor(path: string): string {
  const stem = basename(path)
    .replace(/[^\w-]+/g, "-")
    .slice(0, 32);
  return `${stem}-${hash("sha256", path).slice(0, 16)}`;
}

/** The folder that is the command's home whenever it runs in this working directory. */
export function openPrivateHome(stateDir: string, workingDir: string, git: string | undefined): string {
  const home = join(stateDir, "homes", nameFor(workingDir));
  // Only while it is new: afterwards its contents are the command's, and nothing outside may act on them.
  if (mkdirSync(home, { recursive: true, mode: 0o700 }) && git) copyGitIdentity(git, home);
  return home;
}

/** The name of this run's audit file. The oldest files of finished runs make room for it. */
export function newAuditFile(stateDir: string): string {
  const folder = join(stateDir, "runs");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const files = readdirSync(folder).filter((name) => AUDIT_FILE.test(name));
  for (const name of files.sort().slice(0, 1 - KEPT_AUDIT_FILES)) {
    if (!isRunning(Number(AUDIT_FILE.exec(name)?.[1]))) rmSync(join(folder, name), { force: true });
  }
  return join(folder, `${new Date().toISOString().replace(/[-:]|\.\d+/g, "")}-${process.pid}.jsonl`);
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}
