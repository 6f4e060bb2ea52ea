// One opening of the audit file, or of standard output.
import { once } from "node:events";
import { closeSync, constants, fstat, open, type Stats } from "node:fs";
import { mkdir, open as openHandle, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import pino from "pino";

export const LINE_FEED = 0x0a;
const LONGEST_PAUSE_MS = 50;
// Without O_NONBLOCK, a named pipe whose reader has stalled would hold a thread, and with it the process's exit.
const APPEND = constants.O_WRONLY | constants.O_APPEND | constants.O_CREAT | constants.O_NONBLOCK;

export class Output {
  /** How many bytes of the last `write` went out, also when it failed. */
  written = 0;
  /** The file ended in the middle of a line when it was opened. */
  readonly torn: boolean;

  readonly #fd: number;
  readonly #stats: Stats | undefined;
  readonly #destination: ReturnType<typeof pino.destination>;
  readonly #closing = new AbortController();

  private constructor(fd: number, stats?: Stats, torn = false) {
    this.#fd = fd;
    this.#stats = stats;
    this.torn = torn;
    // pino's own answer to a full pipe is to wait 100 ms, which would cap a healthy reader at 640 kB a second.
    this.#destination = pino.destination({ dest: fd, sync: false, contentMode: "buffer", retryEAGAIN: () => false });
    this.#destination.on("write", (bytes: number) => (this.written += bytes));
    // Errors reach `write` through `once`. pino's own listener would turn a broken pipe into silence.
    this.#destination.removeAllListeners("error").on("error", () => {});
  }

  static async open(file: string | undefined): Promise<Output> {
    // Reading `process.stdout` is also what makes a pipe non-blocking.
    if (file === undefined) return new Output(process.stdout.fd);
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    const fd = await promisify(open)(file, APPEND, 0o600);
    try {
      const stats = await promisify(fstat)(fd);
      return new Output(fd, stats, await endsMidLine(file, stats));
    } catch (error) {
      closeSync(fd);
      throw error;
    }
  }

  /** Whether bytes written to `earlier` are still the end of this output, so that a broken write can go on. */
  continues(earlier: Output): boolean {
    if (!this.#stats) return true;
    return this.torn && sameFile(this.#stats, earlier.#stats);
  }

  /** Whether `file` is now another file, or none, as after a rotation. */
  async movedFrom(file: string): Promise<boolean> {
    return !sameFile(await stat(file).catch(() => undefined), this.#stats);
  }

  async deleted(): Promise<boolean> {
    return (await promisify(fstat)(this.#fd)).nlink === 0;
  }

  /** Waits for a slow reader for as long as it takes. After a rejection, the output is good only for closing. */
  async write(bytes: Buffer): Promise<void> {
    const { signal } = this.#closing;
    this.written = 0;
    let pause = 1;
    // The destination keeps what a full pipe did not take, and an empty write makes it try again.
    for (let next = bytes; ; next = bytes.subarray(0, 0)) {
      const before = this.written;
      // @ts-expect-error The library's types leave out its buffer mode.
      this.#destination.write(next);
      try {
        await once(this.#destination, "drain", { signal });
        return;
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      }
      pause = this.written > before ? 1 : Math.min(pause * 2, LONGEST_PAUSE_MS);
      await sleep(pause, undefined, { signal });
    }
  }

  /** Syncs and closes a file. Standard output stays open. */
  close(): void {
    this.#closing.abort();
    this.#destination.destroy();
  }
}

function sameFile(a: Stats | undefined, b: Stats | undefined): boolean {
  return a !== undefined && a.ino === b?.ino && a.dev === b.dev;
}

async function endsMidLine(file: string, stats: Stats): Promise<boolean> {
  if (!stats.isFile() || stats.size === 0) return false;
  // A log may be write-only. Then an empty line is the price of never joining two.
  const handle = await openHandle(file).catch(() => undefined);
  if (!handle) return true;
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(1), 0, 1, stats.size - 1);
    return bytesRead === 1 && buffer[0] !== LINE_FEED;
  } finally {
    await handle.close();
  }
}
