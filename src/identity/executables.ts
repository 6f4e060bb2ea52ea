import { createHash } from "node:crypto";
import { closeSync, fstatSync, openSync, read, readlinkSync, statSync, type BigIntStats } from "node:fs";
import { promisify } from "node:util";
import type { Executable } from "./messages.ts";
import { ifVisible } from "./processes.ts";

const MOST_DIGESTS = 65_536;
const DELETED = " (deleted)";
const CHUNK_BYTES = 256 * 1024;

export interface RunningFile {
  readonly path: string;
  readonly version: string;
  /** Undefined if the file could not be read to its end. */
  readonly digest: Promise<string | undefined>;
}

/** Names and hashes the files that processes run. Each is hashed once, in pieces, so other answers go out meanwhile. */
export class Executables {
  readonly #digests = new Map<string, Promise<string | undefined>>();

  constructor(hashed: readonly Executable[]) {
    for (const { version, digest } of hashed) this.#digests.set(version, Promise.resolve(digest));
  }

  /** Undefined if the process has ended or is closed to this user. */
  of(pid: number): RunningFile | undefined {
    // Name and content come from one descriptor: the path may lie in another mount namespace, or be replaced by now.
    const fd = ifVisible(() => openSync(`/proc/${pid}/exe`, "r"));
    if (fd === undefined) return undefined;
    let hashing = false;
    try {
      const stats = fstatSync(fd, { bigint: true });
      const path = pathOf(pid, fd, stats);
      // A writer can set the modification time back, but not the change time.
      const { dev, ino, size, mtimeNs, ctimeNs } = stats;
      const version = `${dev} ${ino} ${size} ${mtimeNs} ${ctimeNs}`;

      let digest = this.#digests.get(version);
      if (!digest) {
        if (this.#digests.size > MOST_DIGESTS) this.#digests.clear();
        hashing = true;
        digest = hashAndClose(fd).catch(() => void this.#digests.delete(version));
        this.#digests.set(version, digest);
      }
      return { path, version, digest };
    } finally {
      if (!hashing) closeSync(fd);
    }
  }
}

/** The kernel marks the path of a deleted file, but a file that is still there can have a name that ends that way too. */
function pathOf(pid: number, fd: number, { dev, ino }: BigIntStats): string {
  const path = readlinkSync(`/proc/self/fd/${fd}`);
  if (!path.endsWith(DELETED)) return path;
  const named = ifVisible(() => statSync(`/proc/${pid}/root${path}`, { bigint: true }));
  return named?.dev === dev && named.ino === ino ? path : path.slice(0, -DELETED.length);
}

/** One buffer serves the whole file: a stream's discarded chunks would stay in memory long after. */
async function hashAndClose(fd: number): Promise<string> {
  const hash = createHash("sha256");
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  try {
    for (;;) {
      const { bytesRead } = await promisify(read)(fd, chunk, 0, chunk.length, null);
      if (bytesRead === 0) return hash.digest("hex");
      hash.update(chunk.subarray(0, bytesRead));
    }
  } finally {
    closeSync(fd);
  }
}
