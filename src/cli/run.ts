import type { Command } from "commander";

export function register(program: Command): void {
  program.command("run").description("run a command confined behind the proxy");
}
