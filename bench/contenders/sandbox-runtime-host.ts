// Runs sandbox-runtime's proxy through its library interface, with no sandbox, so that the load can connect to it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { KEY_PATTERN } from "../lab/names.ts";

const [packageDir, setup] = process.argv.slice(2);
const { SandboxManager } = await import(join(packageDir, "dist/index.js"));
const settings = JSON.parse(readFileSync("settings.json", "utf8"));

if (setup === "builtIn") {
  const key = new RegExp(KEY_PATTERN);
  settings.network.filterRequest = async (request) => ({ action: key.test(await request.text()) ? "deny" : "allow" });
}

await SandboxManager.initialize(settings);
// Wrapping a command would do this, and give the result to that command.
const [{ name, injectHosts }] = settings.credentials.envVars;
const placeholder = SandboxManager.getSentinelRegistry().register(name, process.env[name], injectHosts);

process.on("SIGTERM", () => void SandboxManager.reset().finally(() => process.exit()));
const address = { port: SandboxManager.getProxyPort(), token: SandboxManager.getProxyAuthToken(), placeholder };
console.log(`ready ${JSON.stringify(address)}`);
