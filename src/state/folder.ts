import { access, chmod, constants, mkdir, readFile, rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { createAtomically, errorCode, removeAbandonedDrafts, writeAtomically } from "./atomic.ts";

const PRIVATE_FILE = 0o600;
const PRIVATE_FOLDER = 0o700;
const PUBLIC_FILE = 0o644;
const PUBLIC_FOLDER = 0o755;

/** A holder renews its lock twice in this time, so a lock this old was left by a killed process. */
const STALE_LOCK_MS = 10_000;
const LOCK_RETRIES = { retries: 600, factor: 1, minTimeout: 100 };

/** The folder that holds the proxy's keys, and under `public/` what agents and services need in order to trust them. */
export class StateFolder {
  readonly dir: string;
  readonly publicDir: string;
  readonly writable: boolean;

  private constructor(dir: string, writable: boolean) {
    this.dir = dir;
    this.publicDir = join(dir, "public");
    this.writable = writable;
  }

  static async open(path: string): Promise<StateFolder> {
    const dir = resolve(path);
    try {
      await mkdir(dir, { recursive: true, mode: PRIVATE_FOLDER });
    } catch (cause) {
      throw new Error(`cannot make the state folder ${dir} (${errorCode(cause)}); name another with --state-dir`, {
        cause,
      });
    }
    const writable = await canWrite(dir);
    if (writable) await removeAbandonedDrafts(dir);
    return new StateFolder(dir, writable);
  }

  /** The file's text, made on first use and never changed. Racing processes all get the winner's. */
  async once(name: string, make: () => string | Promise<string>): Promise<string> {
    const path = join(this.dir, name);
    let text = await this.read(name);
    if (text === undefined) {
      if (!this.writable) throw incomplete(path);
      await makeParent(path);
      await createAtomically(path, await make(), PRIVATE_FILE);
      text = await this.read(name);
    }
    // An empty key would be a guessable one.
    if (!text?.trim()) throw new Error(`${path} is empty or a broken link; restore it, or remove it to get a new one`);
    return text;
  }

  async read(name: string): Promise<string | undefined> {
    const bytes = await readIfPresent(join(this.dir, name));
    // The decoder drops a byte-order mark.
    return bytes && new TextDecoder().decode(bytes);
  }

  async write(name: string, text: string): Promise<void> {
    const path = join(this.dir, name);
    await makeParent(path);
    await writeAtomically(path, text, PRIVATE_FILE);
  }

  remove(name: string): Promise<void> {
    return rm(join(this.dir, name), { force: true });
  }

  /** Puts a file in `public/` and gives its path. Where that folder is read-only, the copy already there stands. */
  async publish(name: string, content: string | Uint8Array): Promise<string> {
    const path = join(this.publicDir, name);
    const published = await readIfPresent(path);
    if (published?.equals(Buffer.from(content))) return path;

    if (this.writable && (await mkdir(this.publicDir, { recursive: true }))) await chmod(this.publicDir, PUBLIC_FOLDER);
    if (await canWrite(this.publicDir)) await writeAtomically(path, content, PUBLIC_FILE);
    else if (published === undefined) throw incomplete(path);
    return path;
  }

  /** Waits for the lock of that name, which excludes other processes too, and gives the function that releases it. */
  async lock(name: string): Promise<() => Promise<void>> {
    const { default: lockfile } = await import("proper-lockfile");
    const path = join(this.dir, name);
    if (!this.writable) throw new Error(`cannot lock ${path}, because the state folder is read-only`);
    await makeParent(path);
    return lockfile.lock(path, {
      realpath: false,
      stale: STALE_LOCK_MS,
      retries: LOCK_RETRIES,
      // The default ends the process. A holder whose lock was taken over learns of it when the release rejects.
      onCompromised: () => {},
    });
  }
}

async function readIfPresent(path: string): Promise<Buffer | undefined> {
  try {
    return await readFile(path);
  } catch (cause) {
    if (errorCode(cause) === "ENOENT") return undefined;
    throw new Error(`cannot read ${path} (${errorCode(cause)})`, { cause });
  }
}

async function makeParent(path: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: PRIVATE_FOLDER });
}

function canWrite(dir: string): Promise<boolean> {
  return access(dir, constants.W_OK).then(
    () => true,
    () => false,
  );
}

function incomplete(path: string): Error {
  return new Error(`${path} is missing and its folder is read-only; run "sallyport init" on a writable copy first`);
}
