import { closeSync, existsSync, openSync, readSync } from "node:fs";
import type { Question } from "./messages.ts";

/** The local and remote address, and the inode, of a row of /proc/net/tcp. */
const ROW = /^ *\d+: (\S+ \S+)(?: +\S+){6} +(\d+)/gm;

/** The kernel gives whole rows, a page at most, to each read. */
const LARGEST_PAGE = 64 * 1024;

/**
 * The inode of each client's socket in the network namespace of `pid`, or "0" where the client has closed it.
 * The kernel walks its whole connection table for this, which takes milliseconds however few sockets there are,
 * so one walk serves every question and stops at the last row that is needed.
 */
export function findSockets(pid: number, questions: readonly Question[]): Map<Question, string> {
  const inodes = new Map<Question, string>();
  for (const table of ["tcp", "tcp6"] as const) {
    const file = `/proc/${pid}/net/${table}`;
    const wanted = new Map<string, Question>();
    for (const question of questions) {
      const key = question.keys[table];
      if (key && !inodes.has(question)) wanted.set(key, question);
    }
    // A kernel without IPv6 has no such table.
    if (wanted.size === 0 || (table === "tcp6" && !existsSync(file))) continue;

    for (const [, ends = "", inode = "0"] of rows(file)) {
      const question = wanted.get(ends);
      if (!question) continue;
      inodes.set(question, inode);
      wanted.delete(ends);
      if (wanted.size === 0) break;
    }
  }
  return inodes;
}

function* rows(file: string): Generator<RegExpMatchArray> {
  const page = Buffer.allocUnsafe(LARGEST_PAGE);
  const fd = openSync(file, "r");
  try {
    for (let size = readSync(fd, page); size > 0; size = readSync(fd, page)) {
      yield* page.toString("latin1", 0, size).matchAll(ROW);
    }
  } finally {
    closeSync(fd);
  }
}
