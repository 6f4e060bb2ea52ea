import { join } from "node:path";
import type { Command } from "commander";
import { printable } from "../audit/text.ts";
import { defaultConfigDir } from "../config/folders.ts";
import type { ProxyOptions } from "../config/options.ts";
import type { Load } from "../learn/extend.ts";
import type { Proposal } from "../learn/learn.ts";
import { formatProblem, ProblemsError } from "../source/problem.ts";
import { addProxyFlags } from "./flags.ts";

type Options = ProxyOptions & { write?: boolean; yes?: boolean };

export function register(program: Command): void {
  const command = program
    .command("learn")
    .summary("extend the policy to allow what an audit log shows was refused")
    .description(
      "Print the policy, extended by the least that would have allowed the denials in the audit log. " +
        "The agent chose what is in that log, so read the result before you use it.",
    )
    .argument("<audit-log...>", "written by --audit-log, or by run")
    .option("--write", "show the change, ask about each new host, and save it")
    .option("--yes", "with --write: ask nothing; only for the log of a job that you trust");
  addProxyFlags(command, ["policy", "config", "provider", "ignoreBinaries", "resolve"]).action(run);
}

async function run(logs: string[], { write, yes, ...options }: Options): Promise<void> {
  if (yes && !write) throw new Error("--yes goes with --write");
  const [{ loadSettings }, { loadRules }, { readText }, { learn }] = await Promise.all([
    import("../config/settings.ts"),
    import("../proxy/rules.ts"),
    import("../source/text.ts"),
    import("../learn/learn.ts"),
  ]);
  const settings = await loadSettings(options);
  const text = await readText(settings.policyFile);
  const { policy, providers } = await loadRules(settings, undefined, text);
  const load: Load = (draft) =>
    loadRules(settings, providers, draft).catch((error: unknown) => {
      if (error instanceof ProblemsError) return { policy: undefined, problems: error.problems };
      throw error;
    });

  const proposal = await learn(logs, { text, policy }, { load, pinned: settings.pins.keys() });
  for (const note of proposal.notes) console.error(formatProblem(note));
  if (proposal.text === text) console.error("Nothing to add.");
  if (!write) {
    for (const { description } of proposal.openings) console.error(`new: ${printable(description)}`);
    process.stdout.write(proposal.text);
    return;
  }
  if (proposal.text === text) return;

  // The bundled policy is part of the installation, so the result becomes the user's own.
  const file = settings.policyIsBundled ? join(defaultConfigDir(settings.env), "policy.yaml") : settings.policyFile;
  const accepted = await review(file, text, proposal, yes ?? false);
  if (accepted === undefined) {
    console.error("Nothing was written.");
    process.exitCode = 1;
    return;
  }
  const { createPolicy, replacePolicy } = await import("../learn/save.ts");
  await (settings.policyIsBundled ? createPolicy(file, accepted) : replacePolicy(file, text, accepted));
  console.error(`Saved ${file}`);
}

/** The text that the user agrees to, if any. */
async function review(file: string, before: string, proposal: Proposal, yes: boolean): Promise<string | undefined> {
  const { difference, Questions } = await import("../learn/terminal.ts");
  process.stdout.write(await difference(file, before, proposal.text));
  if (yes) return proposal.text;

  const questions = new Questions();
  try {
    const declined = new Set<string>();
    for (const { destination, description } of proposal.openings) {
      if (!(await questions.agrees(`Allow ${description}?`))) declined.add(destination);
    }
    const text = declined.size === 0 ? proposal.text : await proposal.without(declined);
    if (text === before) return undefined;
    if (declined.size > 0) process.stdout.write(await difference(file, before, text));
    return (await questions.agrees(`Save this to ${file}?`)) ? text : undefined;
  } finally {
    questions.close();
  }
}
