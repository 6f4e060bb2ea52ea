import { homedir, userInfo } from "node:os";
import { contains, follow, type Link, searchFolders, statOf } from "./paths.ts";

const KERNEL_FOLDERS = ["/proc", "/sys", "/dev"];

/** For an account whose home is `/`, as in many containers. */
const STAND_IN_HOME = "/home/agent";

/** The parts of the host that the user hands to the command. Every path is real. */
export class Places {
  readonly workingDir: string;
  /** Where the private home appears: at the path of the real one, so that tools installed there find themselves. */
  readonly home: string;
  /** The real home, both by `$HOME` and by the account: `sudo` can make them differ. */
  readonly realHomes: readonly string[];
  readonly writable: readonly string[];
  readonly readable: readonly string[];
  /** The links in the paths that the user gave, and in `$HOME`. */
  readonly links: readonly Link[];

  constructor(workingDir: string, write: readonly string[], read: readonly string[]) {
    const home = follow(homedir()).real;
    this.home = home === "/" ? STAND_IN_HOME : home;
    this.realHomes = [...new Set([home, accountHome() ?? home])];
    this.workingDir = this.#admit(workingDir, "the working directory", "change to a project's folder first");
    const advice = "name only the folder that the command needs";
    this.writable = [this.workingDir, ...write.map((path) => this.#admit(path, "a place to --write", advice))];
    this.readable = read.map((path) => this.#admit(path, "a place to --read", advice));

    this.refuseLinks([...write, ...read]);
    this.links = [...write, ...read, homedir()].flatMap((path) => follow(path).links);
  }

  /** An earlier run could have planted such a link, to have this one act on whatever it points at. */
  refuseLinks(paths: readonly string[]): void {
    const link = paths.flatMap((path) => follow(path).links).find((step) => this.#isWritable(step.path));
    if (link) throw new Error(`${link.path} is a link that the command could change; name the place that it leads to`);
  }

  #isWritable(realPath: string): boolean {
    return this.writable.some((place) => contains(place, realPath));
  }

  /** Whether the command could change what the path leads to, through the file itself or a link on the way. */
  controls(path: string): boolean {
    const { real, links } = follow(path);
    return this.#isWritable(real) || links.some((link) => this.#isWritable(link.path));
  }

  /** A `PATH` for what runs outside, without `node_modules/.bin` and its like, where the command could plant a program. */
  trustedFolders(path: string | undefined): string[] {
    return searchFolders(path).filter((folder) => !this.controls(folder));
  }

  #admit(path: string, role: string, advice: string): string {
    const { real } = follow(path);
    if (!statOf(real)) throw new Error(`${path} cannot be ${role}, because it does not exist`);
    if (this.realHomes.some((home) => contains(real, home))) {
      throw new Error(`${real} cannot be ${role}, because it holds your whole home folder; ${advice}`);
    }
    if (real === "/run" || KERNEL_FOLDERS.some((folder) => contains(folder, real) && !contains("/dev/shm", real))) {
      throw new Error(`${real} cannot be ${role}, because it gives control of the host; ${advice}`);
    }
    return real;
  }
}

function accountHome(): string | undefined {
  try {
    return follow(userInfo().homedir).real;
  } catch {
    // A container's user often has no account.
    return undefined;
  }
}
