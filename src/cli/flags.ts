import type { Command } from "commander";
import type { ProxyOptions } from "../config/options.ts";

export type FlagName = Exclude<keyof ProxyOptions, "limits" | "env">;

const FLAGS: Readonly<Record<FlagName, readonly [usage: string, help: string, repeatable?: true]>> = {
  policy: ["--policy <file>", "network policy (default: ~/.config/sallyport/policy.yaml, or the bundled one)"],
  config: ["--config <file>", "settings (default: ~/.config/sallyport/sallyport.toml)"],
  provider: ["--provider <profile>", "inject a provider's credential: a bundled profile's name, or a file", true],
  listen: ["--listen <host:port>", "where agents connect; port 0 picks one (default: 127.0.0.1:3128)"],
  stateDir: ["--state-dir <dir>", "the CA and the other keys (default: ~/.local/state/sallyport)"],
  auditLog: ["--audit-log <file>", "append OCSF events to this file, one JSON object a line"],
  admin: ["--admin <host:port>", "serve health checks, metrics, the console and the public signing key here"],
  ignoreBinaries: ["--ignore-binaries", "apply every policy entry to every program"],
  resolve: ["--resolve <name=address>", "dial this address for a name that the policy allows, even loopback", true],
  upstreamCa: ["--upstream-ca <file>", "trust this CA for origins, besides the system's", true],
  sandboxId: ["--sandbox-id <id>", "the sandbox's name in audit events and for middleware"],
  trustedClients: ["--trusted-clients <range>", "let these addresses in without a client token", true],
  upstreamProxy: ["--upstream-proxy <url>", "send everything through this parent proxy"],
  upstreamNoProxy: ["--upstream-no-proxy <list>", "domains and address ranges to dial without the parent", true],
  upstreamProxyAuthFile: ["--upstream-proxy-auth-file <file>", "a file with USER:PASSWORD for the parent"],
  upstreamProxyAuthAllowInsecure: ["--upstream-proxy-auth-allow-insecure", "send that password to an http:// parent"],
  upstreamProxyConnectByHostname: [
    "--upstream-proxy-connect-by-hostname",
    "give the parent names instead of checked addresses",
  ],
};

/** Commander's parser for a flag that may be given more than once. */
export function repeated(value: string, earlier: string[] | undefined): string[] {
  return [...(earlier ?? []), value];
}

/** Adds the proxy's flags, or only those named, to a command. Its options can then be used as `ProxyOptions`. */
export function addProxyFlags(command: Command, names?: readonly FlagName[]): Command {
  for (const [name, [usage, help, repeatable]] of Object.entries(FLAGS)) {
    if (names && !names.includes(name as FlagName)) continue;
    if (!repeatable) command.option(usage, help);
    else command.option(usage, `${help}; repeatable`, repeated);
  }
  return command;
}
