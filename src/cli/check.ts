import type { Command } from "commander";
import type { ProxyOptions } from "../config/options.ts";
import { formatProblem } from "../source/problem.ts";
import { addProxyFlags } from "./flags.ts";

export function register(program: Command): void {
  const command = program
    .command("check")
    .summary("validate the policy and the settings")
    .description(
      "Validate the policy and the settings, and ask the middleware services to validate their config. " +
        "Also warns of rules that can never match or are very wide. Exits with 1 if there is an error.",
    )
    .argument("[policy]", "the same as --policy")
    .option("--offline", "contact no service, and accept middleware that is not registered");
  addProxyFlags(command).action(check);
}

async function check(policy: string | undefined, options: ProxyOptions & { offline?: boolean }): Promise<void> {
  const { checkSetup } = await import("../proxy/check.ts");
  const { file, problems } = await checkSetup(
    { ...options, policy: policy ?? options.policy },
    options.offline ?? false,
  );
  for (const problem of problems) console.error(formatProblem(problem));

  const count = (severity: string): number => problems.filter((problem) => problem.severity === severity).length;
  const plural = (severity: string): string => `${count(severity)} ${severity}${count(severity) === 1 ? "" : "s"}`;
  if (count("error") === 0)
    return console.log(`${file}: ok${count("warning") > 0 ? `, with ${plural("warning")}` : ""}`);
  console.error(plural("error"));
  process.exitCode = 1;
}
