import type { Command } from "commander";
import type { ProxyOptions } from "../config/options.ts";
import { addProxyFlags } from "./flags.ts";

export function register(program: Command): void {
  const command = program
    .command("middleware")
    .summary("test a middleware service")
    .description("Work with the middleware services that the settings file registers.")
    .command("test")
    .summary("check registered services against the protocol")
    .description(
      "Send made-up traffic through each operation that a service declares, with the config of each policy entry " +
        "that uses it, and report the outcomes with timings. Nothing goes to any origin. " +
        "Exits with 1 if a service breaks the protocol.",
    )
    .argument("[names...]", "registered services (default: all)");
  addProxyFlags(command, ["config", "policy", "stateDir", "sandboxId"]).action(test);
}

async function test(names: string[], options: ProxyOptions): Promise<void> {
  const { testServices } = await import("./conformance/report.ts");
  if (!(await testServices(names, options, console.log))) process.exitCode = 1;
}
