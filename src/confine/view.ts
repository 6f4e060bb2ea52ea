import { lstatSync, mkdirSync, symlinkSync, unlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { contains, follow, type Link, linkTarget, statOf } from "./paths.ts";

type Mount =
  | { readonly kind: "read" | "write"; readonly source: string }
  | { readonly kind: "link"; readonly target: string }
  | { readonly kind: "text"; readonly text: string }
  | { readonly kind: "scratch" | "processes" | "devices" | "hidden folder" | "hidden file" };

/** The file system that the command sees. It starts empty: whatever is not mounted does not exist inside. */
export class View {
  readonly #mounts = new Map<string, Mount>();

  mount(path: string, mount: Mount): void {
    this.#mounts.set(path, mount);
  }

  /** Whether the host's file at this real path is there inside too. */
  shows(path: string): boolean {
    const [at, mount] = this.#covering(path) ?? [];
    return mount !== undefined && "source" in mount && mount.source === at;
  }

  /** Whether the path is simply not among those shown, as opposed to being hidden or standing for something else. */
  lacks(path: string): boolean {
    const [at, mount] = this.#covering(path) ?? [];
    return at !== path && !this.shows(path) && !/^(?:hidden|processes|devices)/.test(mount?.kind ?? "");
  }

  /** Makes the path lead inside to what it leads to outside. What is already there stays as it is. */
  show(path: string): void {
    const { real, links } = follow(path);
    if (!statOf(real)) return;
    if (!this.shows(real)) this.mount(real, { kind: "read", source: real });
    this.showLinks(links);
  }

  showLinks(links: readonly Link[]): void {
    for (const { path, target } of links) if (!this.shows(path)) this.mount(path, { kind: "link", target });
  }

  /** Says whether the path was writable until now. */
  protect(path: string): boolean {
    if (!this.shows(path) || this.#covering(path)?.[1].kind !== "write" || !statOf(path)) return false;
    this.mount(path, { kind: "read", source: path });
    return true;
  }

  /** Says whether the path, as opposed to something under it, was visible until now. */
  hide(path: string): boolean {
    const stats = this.shows(path) ? statOf(path) : undefined;
    for (const at of this.#mounts.keys()) if (contains(path, at)) this.#mounts.delete(at);
    if (stats) this.mount(path, { kind: stats.isDirectory() ? "hidden folder" : "hidden file" });
    return stats !== undefined;
  }

  /** Readies the mount points, and gives bubblewrap's arguments. `feed` gives the descriptor that will carry a text. */
  build(feed: (text: string) => string): string[] {
    for (const path of this.#inOrder()) {
      const mount = this.#mounts.get(path);
      const [at, outer] = this.#covering(dirname(path)) ?? [];
      if (mount?.kind === "link" && this.shows(dirname(path))) this.#mounts.delete(path);
      else if (mount && at && outer?.kind === "write") this.#settle(path, mount, at, outer.source);
    }
    const mounts = this.#inOrder().flatMap((path) => argumentsFor(path, this.#mounts.get(path) as Mount, feed));
    return [...mounts, "--remount-ro", "/"];
  }

  /** Prepares a mount that lies in a writable folder, which the command can rearrange and an earlier one may have. */
  #settle(path: string, mount: Mount, outerPath: string, outerSource: string): void {
    const onHost = (inside: string): string => join(outerSource, relative(outerPath, inside));
    const between: string[] = [];
    for (let folder = dirname(path); folder !== outerPath; folder = dirname(folder)) between.unshift(folder);

    if (outerSource !== outerPath) {
      // In the private home, a link where a mount is due would send that mount somewhere else.
      for (const step of [...between, path].map(onHost)) if (linkTarget(step) !== undefined) unlinkSync(step);
      mkdirSync(dirname(onHost(path)), { recursive: true });
    }
    if (mount.kind === "link") {
      this.#mounts.delete(path);
      if (!lstatSync(onHost(path), { throwIfNoEntry: false })) symlinkSync(mount.target, onHost(path));
      return;
    }
    // A mount point cannot be renamed, but the folder above it could be, and then be made anew with other contents.
    for (const folder of between) this.mount(folder, { kind: "write", source: onHost(folder) });
  }

  /** A folder comes before everything in it. */
  #inOrder(): string[] {
    return [...this.#mounts.keys()].sort();
  }

  #covering(path: string): [string, Mount] | undefined {
    for (let at = path; at !== "/"; at = dirname(at)) {
      const mount = this.#mounts.get(at);
      if (mount) return [at, mount];
    }
    return undefined;
  }
}

function argumentsFor(path: string, mount: Mount, feed: (text: string) => string): string[] {
  switch (mount.kind) {
    case "read":
      return ["--ro-bind", mount.source, path];
    case "write":
      return ["--bind", mount.source, path];
    case "link":
      return ["--symlink", mount.target, path];
    case "text":
      return ["--perms", "0644", "--ro-bind-data", feed(mount.text), path];
    case "scratch":
      return ["--perms", "1777", "--tmpfs", path];
    case "processes":
      // Root needs no capability to write the host's kernel settings under /proc/sys.
      return ["--proc", path, ...(process.getuid?.() === 0 ? ["--remount-ro", path] : [])];
    case "devices":
      return ["--dev", path];
    case "hidden folder":
      return ["--tmpfs", path, "--remount-ro", path];
    case "hidden file":
      // Devices cannot be opened on this kind of mount, so reading fails rather than giving nothing.
      return ["--ro-bind", "/dev/null", path];
  }
}
