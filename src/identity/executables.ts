import { createHash } from "node:crypto";
import { closeSync, fstatSync, openSync, read, readlinkSync } from "node:fs";
import { promisify } from "node:util";
import { LRUCache } from "lru-cache";
import { ifVisible } from "./processes.ts";

const CACHED_DIGESTS = 4096;
const CHUNK_BYTES = 256 * 1024;

export interface RunningFile {
  readonly path: string;
  /** Undefined if the file could not be read to its end. */
  readonly digest: Promise<string | undefined>;
}

/** Names and hashes the files that processes run. Each is hashed once, in pieces, so other answers go out meanwhile. */
export class Executables {
  readonly #digests = new LRUCache<string, Promise<string | undefined>>({ max: CACHED_DIGESTS });

  /** Undefined if the process has ended or is closed to this user. */
  of(pid: number): RunningFile | undefined {
    // Name and content come from one descriptor: the path may lie in another mount namespace, or be replaced by now.
    const fd = ifVisible(() => openSync(`/proc/${pid}/exe`, "r"));
    if (fd === undefined) return undefined;
    let hashing = false;
    try {
      const path = readlinkSync(`/proc/self/fd/${fd}`).replace(/ \(deleted\)$/, "");
      // A writer can set the modification time back, but not the change time.
      const { dev, ino, size, mtimeNs, ctimeNs } = fstatSync(fd, { bigint: true });
      const version = `${dev} ${ino} ${size} ${mtimeNs} ${ctimeNs}`;

      let digest = this.#digests.get(version);
      if (!digest) {
        hashing = true;
        digest = hashAndClose(fd).catch(() => void this.#digests.delete(version));
        this.#digests.set(version, digest);
      }
      return { path, digest };
    } finally {
      if (!hashing) closeSync(fd);
    }
  }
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
