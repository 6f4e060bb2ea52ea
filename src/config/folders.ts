import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";

export const BUNDLED_POLICY: string = fileURLToPath(new URL("../../policies/default.yaml", import.meta.url));

export function defaultConfigDir(env: NodeJS.ProcessEnv): string {
  return xdg(env, "XDG_CONFIG_HOME", ".config");
}

export function defaultStateDir(env: NodeJS.ProcessEnv): string {
  return xdg(env, "XDG_STATE_HOME", ".local/state");
}

/** A relative value would point into the working directory, which the agent or a cloned repository controls. */
function xdg(env: NodeJS.ProcessEnv, variable: string, fallback: string): string {
  const absolute = (path: string | undefined): string | undefined => (path && isAbsolute(path) ? path : undefined);
  return join(absolute(env[variable]) ?? join(absolute(env["HOME"]) ?? homedir(), fallback), "sallyport");
}
