import { constants, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { follow, statOf } from "./paths.ts";

/** Relative to the home folder. They matter when a place that the user hands over, such as `~/.config`, holds one. */
const CREDENTIAL_STORES = [
  ".aws",
  ".azure",
  ".cache/huggingface/token",
  ".cargo/credentials",
  ".cargo/credentials.toml",
  ".claude/.credentials.json",
  ".codex/auth.json",
  ".config/gcloud",
  ".config/gh",
  ".config/git/credentials",
  ".config/glab-cli",
  ".config/op",
  ".config/rclone",
  ".docker",
  ".gem/credentials",
  ".git-credentials",
  ".gnupg",
  ".gradle/gradle.properties",
  ".kube",
  ".local/share/keyrings",
  ".local/share/uv/credentials",
  ".m2/settings.xml",
  ".netrc",
  ".npmrc",
  ".password-store",
  ".pgpass",
  ".pypirc",
  ".ssh",
  ".terraform.d/credentials.tfrc.json",
  ".vault-token",
];

export function credentialStores(home: string): string[] {
  return CREDENTIAL_STORES.map((store) => join(home, store)).filter((path) => statOf(path));
}

/** What only its owner or group may read. Root owns `/etc`, and needs no capability for `shadow` or a host key. */
export function notForEveryone(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    const stats = entry.isSymbolicLink() ? undefined : statOf(path);
    if (!stats) return [];
    if (!(stats.mode & constants.S_IROTH)) return [path];
    return stats.isDirectory() ? notForEveryone(path) : [];
  });
}

/** The Unix sockets of the host's processes. Neither a network namespace nor a read-only mount stops a connection. */
export function hostSockets(workingDir: string): string[] {
  const table = readFileSync("/proc/net/unix", "utf8");
  const names = new Set(Array.from(table.matchAll(/^(?:\S+ +){7}([^@\n].*)$/gm), ([, name = ""]) => name));
  // The table has each name as it was bound, so for a relative one the working directory is only the best guess.
  const paths = Array.from(names, (name) => (name.startsWith("/") ? name : join(workingDir, name)));
  return paths.filter((path) => statOf(path)?.isSocket()).map((path) => follow(path).real);
}
