import type { Executables, RunningFile } from "./executables.ts";
import type { Question, Scope } from "./messages.ts";
import { ancestorsOf, findHolders, stillHolds, type Holder } from "./processes.ts";
import { LASTING } from "../http/caller.ts";
import { findSockets } from "./socket-table.ts";

export interface Owner {
  readonly kind: "owner";
  readonly pid: number;
  readonly executable: RunningFile;
  readonly ancestors: readonly RunningFile[];
}

export interface Miss {
  readonly kind: "miss";
  readonly reason: string;
  /** /proc is no snapshot: a process caught starting a child, or a table that shifted, reads otherwise a moment later. */
  readonly worthRetrying: boolean;
}

/** One look at /proc that answers every waiting question. */
export function scan(
  questions: readonly Question[],
  scope: Scope,
  executables: Executables,
): (question: Question) => Owner | Miss {
  const inodes = findSockets(scope.rootPid ?? process.pid, questions);
  const open = [...inodes.values()].filter((inode) => inode !== "0");
  const holders = findHolders(open, scope);

  const describe = (holder: Holder, inode: string): Owner | Miss | undefined => {
    const executable = executables.of(holder.pid);
    // An ancestor that this user may not inspect, such as sshd, is left out.
    const ancestors = ancestorsOf(holder.pid, scope).flatMap((pid) => executables.of(pid) ?? []);
    // The process may have become another program since the search, and closed the socket in doing so.
    if (!stillHolds(holder, inode)) return undefined;
    return executable ? { kind: "owner", pid: holder.pid, executable, ancestors } : miss(LASTING.unreadable);
  };

  return (question) => {
    const inode = inodes.get(question);
    if (inode === undefined) return miss("it has reset the connection, or is in another network namespace");
    if (inode === "0") return { kind: "miss", reason: "it has already closed the connection", worthRetrying: false };
    return soleOwner((holders.get(inode) ?? []).flatMap((holder) => describe(holder, inode) ?? []));
  };
}

/** A program and its forks are one caller. Holders that a policy could tell apart are none. */
function soleOwner(holders: readonly (Owner | Miss)[]): Owner | Miss {
  let eldest: Owner | undefined;
  for (const holder of holders) {
    if (holder.kind === "miss") return holder;
    if (eldest && rights(holder) !== rights(eldest)) {
      return miss(`${LASTING.shared} ${eldest.executable.path} and ${holder.executable.path}`);
    }
    if (!eldest || holder.ancestors.length < eldest.ancestors.length) eldest = holder;
  }
  return eldest ?? miss(LASTING.hidden);
}

function rights({ executable, ancestors }: Owner): string {
  return [...new Set([executable, ...ancestors].map((file) => file.path))].join("\0");
}

function miss(reason: string): Miss {
  return { kind: "miss", reason, worthRetrying: true };
}
