import { statSync } from "node:fs";

const POLL_MS = 125;
/** Half a file can be a valid policy, and a wider one, so a file must have been left alone for this long. */
const SETTLE_MS = 500;

/**
 * Notices when what a path leads to has changed. It polls, because change events miss a replaced symlink,
 * a save by rename and a network file system. Make it before the file is first read.
 */
export class FileWatch {
  readonly #path: string;
  #handled: string;
  #timer: NodeJS.Timeout | undefined;

  constructor(path: string) {
    this.#path = path;
    this.#handled = this.version();
  }

  /** Differs whenever the content might. A pipe, which can be read only once, never does. */
  version(): string {
    try {
      const stats = statSync(this.#path, { bigint: true });
      return stats.isFile() ? [stats.dev, stats.ino, stats.size, stats.mtimeNs, stats.ctimeNs].join() : "not a file";
    } catch {
      return "missing";
    }
  }

  start(onChange: (version: string) => void): void {
    let latest = this.#handled;
    let since = 0;
    this.#timer = setInterval(() => {
      const version = this.version();
      if (version !== latest) [latest, since] = [version, performance.now()];
      if (version === this.#handled || performance.now() - since < SETTLE_MS) return;
      this.#handled = version;
      onChange(version);
    }, POLL_MS).unref();
  }

  stop(): void {
    clearInterval(this.#timer);
  }
}
