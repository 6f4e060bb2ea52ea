import { Option, type Command } from "commander";
import type { ProxyOptions } from "../config/options.ts";
import type { View } from "../proxy/access.ts";
import { addProxyFlags } from "./flags.ts";
import { shellQuote } from "./shell.ts";

type Variables = Record<string, string>;

const FORMATS = {
  sh: (variables: Variables) => lines(variables, (name, value) => `export ${name}=${shellQuote(value)}`),
  // Unquoted, because `docker run --env-file` would keep the quotes.
  dotenv: (variables: Variables) => lines(variables, (name, value) => `${name}=${value}`),
  json: (variables: Variables) => JSON.stringify(variables, undefined, 2),
};

export function register(program: Command): void {
  const command = program
    .command("env")
    .summary("print the variables that point an agent at the proxy")
    .description(
      "Print the agent's variables: the proxy, the CA to trust and the credential placeholders, never a secret. " +
        "They describe the proxy that is running on the state folder, or else the one that the settings would start.",
    )
    .addOption(new Option("--format <format>", "how to write them").choices(Object.keys(FORMATS)).default("sh"))
    .option("--proxy-url <url>", "where the agent reaches the proxy, as from a container")
    .option("--ca-dir <dir>", "where the agent sees the state folder's public/")
    .option("--client <name>", "use the token of this one of the settings' [clients]");
  addProxyFlags(command, ["config", "policy", "provider", "listen", "stateDir", "sandboxId", "upstreamCa"]).action(env);
}

async function env(options: ProxyOptions & View & { format: keyof typeof FORMATS }): Promise<void> {
  const { describeEnvironment } = await import("../proxy/describe.ts");
  const variables = await describeEnvironment(options, options);
  const multiLine = Object.keys(variables).find((name) => /[\r\n]/.test(variables[name] ?? ""));
  if (multiLine && options.format === "dotenv") throw new Error(`${multiLine} holds a line break, which dotenv cannot`);
  console.log(FORMATS[options.format](variables));
}

function lines(variables: Variables, line: (name: string, value: string) => string): string {
  return Object.entries(variables)
    .map(([name, value]) => line(name, value))
    .join("\n");
}
