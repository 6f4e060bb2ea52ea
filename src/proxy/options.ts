import type { ProxyOptions } from "../config/options.ts";
import { ProblemsError, type Problem } from "../source/problem.ts";
import { didYouMean } from "../source/suggest.ts";
import type { Hooks } from "./proxy.ts";

const NAMES = Object.keys({
  config: true,
  policy: true,
  listen: true,
  stateDir: true,
  auditLog: true,
  sandboxId: true,
  resolve: true,
  upstreamCa: true,
  provider: true,
  ignoreBinaries: true,
  admin: true,
  trustedClients: true,
  upstreamProxy: true,
  upstreamNoProxy: true,
  upstreamProxyAuthFile: true,
  upstreamProxyAuthAllowInsecure: true,
  upstreamProxyConnectByHostname: true,
  limits: true,
  env: true,
  middleware: true,
  observer: true,
  notify: true,
  log: true,
  network: true,
  unbound: true,
  frozen: true,
} satisfies Record<keyof (ProxyOptions & Hooks), true>);

/** A misspelt option would leave its default in force, such as the bundled policy in place of the caller's. */
export function refuseUnknownOptions(options: object): void {
  const problems = Object.keys(options)
    .filter((name) => !NAMES.includes(name))
    .map((name): Problem => ({ severity: "error", message: `unknown option "${name}"${didYouMean(name, NAMES)}` }));
  if (problems.length > 0) throw new ProblemsError(problems);
}
