import { existsSync, readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { errorCode } from "../state/atomic.ts";
import type { Scope } from "./messages.ts";

// Every call here is synchronous, which is four times as fast on /proc, so this file is for the worker thread alone.

const MOST_ANCESTORS = 64;
const HIDDEN: ReadonlySet<string | undefined> = new Set(["ENOENT", "ESRCH", "EACCES", "EPERM"]);

/** One descriptor of one process. */
export interface Holder {
  readonly pid: number;
  readonly fd: string;
}

/** Undefined if the process has ended or is closed to this user. Any other failure could hide a holder, and is thrown. */
export function ifVisible<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (HIDDEN.has(errorCode(error))) return undefined;
    throw error;
  }
}

/** Every process that holds each socket. Stopping at the first would miss a socket that is shared. */
export function findHolders(inodes: Iterable<string>, scope: Scope): Map<string, Holder[]> {
  const holders = new Map<string, Holder[]>();
  const byLink = new Map<string | undefined, Holder[]>();
  for (const inode of inodes) {
    const found: Holder[] = [];
    holders.set(inode, found);
    byLink.set(socketLink(inode), found);
  }
  if (holders.size === 0) return holders;

  const worthSearching = descriptorFilter();
  const search = (pid: number): void => {
    for (const fd of ifVisible(() => readdirSync(`/proc/${pid}/fd`)) ?? []) {
      const found = byLink.get(readDescriptor({ pid, fd }));
      if (found && found.at(-1)?.pid !== pid) found.push({ pid, fd });
    }
  };
  for (const pid of candidates(scope)) {
    if (pid !== process.pid && pid !== scope.rootPid && worthSearching(pid)) search(pid);
  }
  // The proxy has thousands of descriptors, and is its own client only when an application embeds it.
  if (scope.rootPid === undefined && holders.values().some((found) => found.length === 0)) search(process.pid);
  return holders;
}

export function stillHolds(holder: Holder, inode: string): boolean {
  return readDescriptor(holder) === socketLink(inode);
}

/** Nearest first. They end below Sallyport's own processes, or an entry for `node` would admit all that it starts. */
export function ancestorsOf(pid: number, scope: Scope): number[] {
  const ancestors: number[] = [];
  for (let parent = parentOf(pid); parent && ancestors.length < MOST_ANCESTORS; parent = parentOf(parent)) {
    if (parent === process.pid || parent === scope.rootPid) break;
    ancestors.push(parent);
  }
  return ancestors;
}

function parentOf(pid: number): number | undefined {
  const stat = ifVisible(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
  // "pid (name) state parent ...", where the process chooses its name, brackets and all.
  return stat === undefined ? undefined : Number(stat.slice(stat.lastIndexOf(")")).split(" ", 3)[2]);
}

/** Passes over processes with no descriptors, such as kernel threads, and those that this user could not list anyway. */
function descriptorFilter(): (pid: number) => boolean {
  // From Linux 6.2 on, the folder's size is the number of descriptors. Before, it is always 0.
  const counted = statSync("/proc/self/fd").size > 0;
  const privileged = !/^CapEff:\s0+$/m.test(readFileSync("/proc/self/status", "latin1"));
  const user = process.geteuid?.();
  return (pid) => {
    const folder = ifVisible(() => statSync(`/proc/${pid}/fd`));
    return folder !== undefined && (privileged || folder.uid === user) && (!counted || folder.size > 0);
  };
}

function candidates({ rootPid }: Scope): Iterable<number> {
  // Some kernels are built without the lists of children.
  if (rootPid === undefined || !existsSync(`/proc/${rootPid}/task/${rootPid}/children`)) {
    return readdirSync("/proc").map(Number).filter(Number.isInteger);
  }
  const tree = new Set([rootPid]);
  for (const pid of tree) {
    for (const thread of ifVisible(() => readdirSync(`/proc/${pid}/task`)) ?? []) {
      const children = ifVisible(() => readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8"));
      for (const child of children?.match(/\d+/g) ?? []) tree.add(Number(child));
    }
  }
  return tree;
}

function readDescriptor({ pid, fd }: Holder): string | undefined {
  try {
    return ifVisible(() => readlinkSync(`/proc/${pid}/fd/${fd}`));
  } catch (error) {
    // A file too deep to name is no socket, and must not spoil the search for everyone.
    if (errorCode(error) === "ENAMETOOLONG") return undefined;
    throw error;
  }
}

function socketLink(inode: string): string {
  return `socket:[${inode}]`;
}
