import { existsSync } from "node:fs";
import { join } from "node:path";
import { loadSettings, type ProxyOptions, type Settings } from "../config/settings.ts";
import { ProblemsError } from "../source/problem.ts";
import { environmentFor, needsToken, type Entrance, type View } from "./access.ts";
import { openKeys, publishKeys, type Keys } from "./keys.ts";
import { loadRules } from "./rules.ts";
import { findRunning } from "./running.ts";

/** The agent's variables for the proxy that runs on the state folder, or else for the one that would start there. */
export async function describeEnvironment(options: ProxyOptions, view: View): Promise<Record<string, string>> {
  const settings = await loadSettings(options);
  const keys = await openKeys(settings);
  // Whoever published them may have been given more roots than this command was.
  if (!existsSync(join(keys.state.publicDir, "jwks.json"))) await publishKeys(keys);
  return environmentFor(
    (await findRunning(keys.state)) ?? (await configuredEntrance(settings, keys, view)),
    keys,
    view,
  );
}

async function configuredEntrance(settings: Settings, keys: Keys, view: View): Promise<Entrance> {
  if (settings.listen.port === 0 && view.proxyUrl === undefined) {
    const message = "the proxy is not running, so its port is not known yet; start it, or give --proxy-url";
    throw new ProblemsError([{ severity: "error", message }]);
  }
  const { policy, providers } = await loadRules(settings);
  return {
    listener: settings.listen,
    needsToken: needsToken(settings),
    placeholders: providers.placeholders(policy, keys.placeholderKey, keys.sandboxId, settings.env),
  };
}
