import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { SYSTEM_BUNDLES } from "../certificates/roots.ts";
import { gitControls } from "./git.ts";
import type { HostTools } from "./host-tools.ts";
import { type Inputs, ownInstallation } from "./inputs.ts";
import { showInstallations } from "./installations.ts";
import { contains, follow, statOf } from "./paths.ts";
import type { Places } from "./places.ts";
import { credentialStores, hostSockets, notForEveryone } from "./private-files.ts";
import { systemFiles } from "./system-files.ts";
import { View } from "./view.ts";

/** Where the command finds the state folder's `public/`. */
export const PUBLIC_DIR = "/run/sallyport";

/** Programs and their settings. `/run`, `/var` and `/mnt` are left out: that is where sockets and data live. */
const SYSTEM_FOLDERS = [
  "/usr",
  "/bin",
  "/sbin",
  "/lib",
  "/lib32",
  "/lib64",
  "/etc",
  "/opt",
  "/sys",
  "/nix/store",
  "/gnu/store",
  "/home/linuxbrew/.linuxbrew",
  "/var/lib/dpkg",
];

export interface LayoutOptions {
  readonly places: Places;
  readonly tools: HostTools;
  readonly inputs: Inputs;
  readonly searchPath: string | undefined;
  /** The command's file, if the host has it. */
  readonly program: string | undefined;
  readonly privateHome: string;
  readonly publicDir: string;
  readonly auditFile: string;
  /** The state folder in use, and the default one. */
  readonly stateDirs: readonly string[];
  /** Where the next run will look for settings if it is given none. */
  readonly configDir: string;
}

export interface Layout {
  readonly view: View;
  /** Real paths in writable places that a mount makes read-only. */
  readonly readOnly: readonly string[];
  /** Real paths of the programs and scripts that give the proxy its secrets. */
  readonly executed: readonly string[];
  /** Real paths of secrets that only a mount keeps out of sight. */
  readonly covered: readonly string[];
  readonly mustStayAbsent: readonly string[];
}

/** Decides what the command sees and may change. Later steps only ever take away from earlier ones. */
export function planLayout(options: LayoutOptions): Layout {
  const { places, inputs } = options;
  const view = new View();
  showBasics(view, options);
  showInstallations(view, places, options.searchPath, options.program);

  // What does not exist cannot be mounted over, and the command could then make it for the next run.
  for (const folder of [options.configDir, ...options.stateDirs]) {
    if (places.controls(folder)) mkdirSync(folder, { recursive: true, mode: 0o700 });
  }
  const git = places.writable.map(gitControls);
  const ours = realPaths([...ownInstallation(), ...Object.values(options.tools), options.configDir]);
  const controls = realPaths([...inputs.controls, options.auditFile, ...git.flatMap(({ present }) => present)]);
  refuseInside(ours, places.writable, "which the next run relies on");
  const readOnly = [...ours, ...controls].filter((path) => view.protect(path));

  const secrets = realPaths([...inputs.secrets, ...options.stateDirs]);
  const stores = realPaths(places.realHomes.flatMap(credentialStores));
  const handedOver = [...places.writable, ...places.readable];
  refuseInside([...secrets, ...stores], handedOver, "which holds secrets");
  // A socket or a file of root's that the user names is meant to be reached.
  const isUnnamed = (path: string): boolean => !handedOver.includes(path);
  const rootsOwn = process.getuid?.() === 0 ? notForEveryone("/etc").filter(isUnnamed) : [];
  const covered = [...secrets, ...stores, ...rootsOwn].filter((path) => view.hide(path));
  for (const socket of hostSockets(places.workingDir).filter(isUnnamed)) view.hide(socket);

  return {
    view,
    readOnly,
    covered,
    executed: realPaths(inputs.executed),
    mustStayAbsent: git.flatMap(({ mustStayAbsent }) => mustStayAbsent),
  };
}

function showBasics(view: View, { places, tools, privateHome, publicDir }: LayoutOptions): void {
  for (const folder of SYSTEM_FOLDERS) view.show(folder);
  view.mount("/proc", { kind: "processes" });
  view.mount("/dev", { kind: "devices" });
  view.mount("/tmp", { kind: "scratch" });
  view.mount("/var/tmp", { kind: "scratch" });
  view.mount(PUBLIC_DIR, { kind: "read", source: publicDir });
  view.mount(places.home, { kind: "write", source: privateHome });
  for (const path of places.readable) view.mount(path, { kind: "read", source: path });
  for (const path of places.writable) view.mount(path, { kind: "write", source: path });
  view.showLinks(places.links);
  view.show(tools.env);
  view.show(tools.mount);

  // For programs that read no variable, such as a wget built on GnuTLS.
  for (const bundle of realPaths(SYSTEM_BUNDLES).filter((path) => statOf(path))) {
    view.mount(bundle, { kind: "read", source: join(publicDir, "ca-bundle.pem") });
  }

  for (const [path, text] of systemFiles()) {
    // Often a link into /run. If there is not even a link, /etc has no room for it.
    const { real, links } = follow(path);
    if (links.length === 0 && !statOf(real)) continue;
    view.showLinks(links);
    view.mount(real, { kind: "text", text });
  }
}

function realPaths(paths: readonly string[]): string[] {
  return paths.map((path) => follow(path).real);
}

function refuseInside(guarded: readonly string[], places: readonly string[], why: string): void {
  for (const place of places) {
    const holder = guarded.find((path) => contains(path, place));
    if (holder === undefined) continue;
    throw new Error(`cannot hand the command ${place === holder ? "" : `${place}: it lies in `}${holder}, ${why}`);
  }
}
