import type { Command } from "commander";
import type { ProxyOptions } from "../config/options.ts";
import { addProxyFlags } from "./flags.ts";

export function register(program: Command): void {
  addProxyFlags(program.command("init"), ["config", "stateDir", "upstreamCa"])
    .summary("make the CA and the other keys, without starting")
    .description(
      "Make every key and the public/ folder, for services and replicas that need them before the proxy starts. " +
        "Keys that exist are left as they are.",
    )
    .action(init);
}

async function init(options: ProxyOptions): Promise<void> {
  const [{ loadSettings }, { openKeys, publishKeys }] = await Promise.all([
    import("../config/settings.ts"),
    import("../proxy/keys.ts"),
  ]);
  const keys = await openKeys(await loadSettings(options));
  await publishKeys(keys);
  const { state } = keys;
  console.log(`The keys are in ${state.dir}\nShare only ${state.publicDir} with agents and services.`);
}
