import { realpathSync } from "node:fs";
import type { Settings } from "../config/settings.ts";
import { loadProviders, type Providers } from "../credentials/providers.ts";
import { loadPolicy } from "../policy/load.ts";
import type { Policy } from "../policy/policy.ts";
import { ProblemsError, hasErrors, type Problem } from "../source/problem.ts";
import { readText } from "../source/text.ts";

export interface Rules {
  readonly policy: Policy;
  readonly providers: Providers;
  /** Warnings and notes. */
  readonly problems: Problem[];
}

/**
 * Reads the policy and the providers' profiles, but no key or secret. Throws `ProblemsError`.
 * `text` stands in for the policy file's.
 */
export async function loadRules(settings: Settings, known?: Providers, text?: string): Promise<Rules> {
  const { providers, problems } = known ? { providers: known, problems: [] } : await loadProviders(settings.providers);
  const loaded = await loadPolicy(text ?? (await readText(settings.policyFile)), settings.policyFile, {
    ignoreBinaries: settings.ignoreBinaries,
    extraEntries: providers?.policyEntries ?? [],
    identifiesCallers: process.platform === "linux",
    realPath,
  });
  const { policy } = loaded;
  const all = [...problems, ...loaded.problems, ...(policy && providers ? providers.check(policy) : [])];
  if (!policy || !providers || hasErrors(all)) throw new ProblemsError(all);
  return { policy, providers, problems: all };
}

function realPath(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}
