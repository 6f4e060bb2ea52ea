// Runs sandbox-runtime's proxy through its library interface, with no sandbox, so that the load can connect to it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { KEY_PATTERN } from "../lab/names.ts";

export interface Settings {
  network: {
    allowedDomains: string[];
    deniedDomains: string[];
    tlsTerminate: { caCertPath: string; caKeyPath: string; maxTunnels: number };
    filterRequest?: (request: Request) => Promise<{ action: "allow" | "deny" }>;
  };
  filesystem: { denyRead: string[]; allowWrite: string[]; denyWrite: string[] };
  credentials: { envVars: [{ name: string; mode: "mask"; injectHosts: string[] }] };
}

/** What the host prints once it is ready. */
export interface Address {
  port: number;
  token: string;
  placeholder: string;
}

/** The part of the library that is used here. It is not a dependency, so its own types are out of reach. */
interface Library {
  SandboxManager: {
    initialize(settings: Settings): Promise<void>;
    reset(): Promise<void>;
    getSentinelRegistry(): { register(name: string, value: string | undefined, hosts: string[]): string };
    getProxyPort(): number;
    getProxyAuthToken(): string;
  };
}

const [packageDir = "", setup] = process.argv.slice(2);
const { SandboxManager }: Library = await import(join(packageDir, "dist/index.js"));
const settings: Settings = JSON.parse(readFileSync("settings.json", "utf8"));

if (setup === "builtIn") {
  const key = new RegExp(KEY_PATTERN);
  settings.network.filterRequest = async (request) => ({ action: key.test(await request.text()) ? "deny" : "allow" });
}

await SandboxManager.initialize(settings);
// Wrapping a command would do this, and give the result to that command.
const [{ name, injectHosts }] = settings.credentials.envVars;
const placeholder = SandboxManager.getSentinelRegistry().register(name, process.env[name], injectHosts);

process.on("SIGTERM", () => void SandboxManager.reset().finally(() => process.exit()));
const address: Address = {
  port: SandboxManager.getProxyPort(),
  token: SandboxManager.getProxyAuthToken(),
  placeholder,
};
console.log(`ready ${JSON.stringify(address)}`);
