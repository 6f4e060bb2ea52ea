import { loadRoots, systemRoots } from "../certificates/roots.ts";
import { loadSettings, type ProxyOptions, type Settings } from "../config/settings.ts";
import { VERSION } from "../config/version.ts";
import { Registry, checkBuiltIns } from "../middleware/registry.ts";
import { advise } from "../policy/advice.ts";
import type { Policy } from "../policy/policy.ts";
import { ProblemsError, sortProblems, type Problem } from "../source/problem.ts";
import { openKeys } from "./keys.ts";
import { loadRules } from "./rules.ts";

/** Everything that is wrong with, or worth knowing about, the settings and the policy. It reads no provider's secret. */
export async function checkSetup(
  options: ProxyOptions,
  offline: boolean,
): Promise<{ file: string | undefined; problems: Problem[] }> {
  const problems: Problem[] = [];
  const collect = (error: unknown): undefined => {
    if (!(error instanceof ProblemsError)) throw error;
    problems.push(...error.problems);
    return undefined;
  };

  const settings = await loadSettings(options).catch(collect);
  const rules = settings && (await loadRules(settings).catch(collect));
  if (settings && rules) {
    const { policy } = rules;
    await loadRoots(settings.upstreamCa);
    const middleware = offline ? checkBuiltIns(policy.middlewares) : askServices(settings, policy);
    problems.push(...rules.problems, ...advise(policy), ...((await middleware.catch(collect)) ?? []));
  }
  return { file: settings?.policyFile, problems: sortProblems(problems) };
}

async function askServices(settings: Settings, policy: Policy): Promise<Problem[]> {
  const { registrations, limits } = settings;
  if (registrations.length === 0 && policy.middlewares.length === 0) return [];
  const { signer, sandboxId } = await openKeys(settings);
  const warnings: Problem[] = [];
  const registry = await Registry.open({
    registrations,
    signer,
    sandboxId,
    limits,
    trusted: {},
    systemRoots,
    version: VERSION,
    notify: (notice) => notice.kind === "warning" && warnings.push({ severity: "warning", message: notice.message }),
  });
  try {
    return [...warnings, ...(await registry.compile(policy.middlewares)).problems];
  } finally {
    await registry.close();
  }
}
