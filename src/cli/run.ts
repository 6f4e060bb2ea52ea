import { isatty } from "node:tty";
import type { Command } from "commander";
import type { ProxyOptions } from "../config/settings.ts";
import type { Change } from "../confine/trust.ts";
import { addProxyFlags } from "./flags.ts";
import { ownCommand, shellQuote } from "./shell.ts";

interface RunOptions extends Omit<ProxyOptions, "env"> {
  readonly write?: string[];
  readonly read?: string[];
  readonly env?: string[];
  readonly trust?: boolean;
  readonly unconfined?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command("run")
    .description("run a command whose only way out is the proxy, and exit with its status")
    .usage("[options] -- <command...>")
    .argument("<command...>", "the command and its arguments")
    .passThroughOptions();
  addProxyFlags(command);
  // A confined command has the proxy on its own loopback, and nothing listens on the host.
  for (const option of command.options) option.hideHelp(["listen", "trusted-clients"].includes(option.name()));
  command
    .option("--write <path>", "let the command change this too, besides the working directory (repeatable)", collect)
    .option("--read <path>", "show the command this too, read-only (repeatable)", collect)
    .option("--env <name>", "pass a variable although it looks like a secret (repeatable)", collect)
    .option("--trust", "accept changes to policy and settings files that the command could have made")
    .option("--unconfined", "only set the variables: nothing enforces them, and nothing hides the keys")
    .action(async (words: string[], options: RunOptions) => {
      process.exitCode = await run(words, options);
    });
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

async function run(command: string[], flags: RunOptions): Promise<number> {
  const { write = [], read = [], env: passed = [], trust, unconfined, ...options } = flags;
  const invocation = { command, options, learnCommand: (auditFile: string) => learnCommand(auditFile, options) };
  if (unconfined) return (await import("../confine/unconfined.ts")).runUnconfined(invocation);

  const [{ Places }, { findHostTools }, { NetworkNamespace }] = await Promise.all([
    import("../confine/places.ts"),
    import("../confine/host-tools.ts"),
    import("../confine/network.ts"),
  ]);
  const places = new Places(process.cwd(), write, read);
  const tools = findHostTools(places.trustedFolders(process.env.PATH));
  // First, so that its process starts while this one loads the proxy.
  const network = new NetworkNamespace(tools);
  try {
    const { runConfined } = await import("../confine/confined.ts");
    const approve = trust ? async () => {} : askAbout;
    return await runConfined({ ...invocation, passed, approve, places, tools, network });
  } finally {
    network.close();
  }
}

async function askAbout(changes: readonly Change[]): Promise<void> {
  const { difference, Questions } = await import("../learn/terminal.ts");
  for (const { file, before = "", now } of changes) process.stderr.write(await difference(file, before, now));
  const subject = changes.map(({ file }) => file).join(" and ");
  if (!isatty(0) || !isatty(2)) {
    throw new Error(`an earlier command could have written ${subject}; if the lines above are yours, add --trust`);
  }
  const questions = new Questions();
  const agreed = await questions.agrees("An earlier command could have written this. Is the change yours?");
  questions.close();
  if (!agreed) throw new Error(`the change to ${subject} was not accepted`);
}

function learnCommand(auditFile: string, options: ProxyOptions): string {
  const { config, policy, provider = [], resolve = [], ignoreBinaries } = options;
  const flags = [
    config === undefined ? [] : ["--config", config],
    policy === undefined ? [] : ["--policy", policy],
    provider.flatMap((profile) => ["--provider", profile]),
    resolve.flatMap((pin) => ["--resolve", pin]),
    ignoreBinaries ? ["--ignore-binaries"] : [],
  ].flat();
  return `${ownCommand()} ${["learn", auditFile, ...flags, "--write"].map(shellQuote).join(" ")}`;
}
