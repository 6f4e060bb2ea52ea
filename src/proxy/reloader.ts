import type { Settings } from "../config/settings.ts";
import type { Providers } from "../credentials/providers.ts";
import type { Vault } from "../credentials/vault.ts";
import type { Notify } from "../http/notice.ts";
import { withoutServiceText, type Registry } from "../middleware/registry.ts";
import type { Snapshot } from "../pipeline/snapshot.ts";
import type { Policy } from "../policy/policy.ts";
import { ProblemsError, formatProblem, type Problem } from "../source/problem.ts";
import type { FileWatch } from "./file-watch.ts";
import { loadRules } from "./rules.ts";

const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 15_000;

export interface ReloaderOptions {
  readonly settings: Settings;
  readonly providers: Providers;
  readonly registry: Registry;
  readonly vault: Vault;
  readonly watch: FileWatch;
  readonly notify: Notify;
  readonly log: (line: string) => void;
}

/** Has the services validate a policy's middleware entries. Throws `ProblemsError`. */
export async function compileSnapshot(
  policy: Policy,
  { registry, vault, log }: Pick<ReloaderOptions, "registry" | "vault" | "log">,
  previous?: Snapshot,
): Promise<Snapshot> {
  const { chains, problems } = await registry.compile(policy.middlewares, previous?.chains);
  if (!chains) throw new ProblemsError(problems);
  for (const problem of problems) log(formatProblem(problem));
  return { policy, chains, bindings: vault.bind(policy) };
}

/** Keeps the snapshot in force. A new policy is checked whole and then swapped in, or refused with the old one kept. */
export class Reloader {
  snapshot: Snapshot;
  loadedAt: number = Date.now();
  /** Why the latest reload was refused, if it was. */
  rejected: readonly string[] = [];
  readonly #options: ReloaderOptions;
  readonly #listeners: ((snapshot: Snapshot) => void)[] = [];
  #queue: Promise<unknown> = Promise.resolve();
  #retry: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(snapshot: Snapshot, options: ReloaderOptions) {
    this.snapshot = snapshot;
    this.#options = options;
    this.#announce(false);
  }

  onSwap(listener: (snapshot: Snapshot) => void): void {
    this.#listeners.push(listener);
  }

  watch(): void {
    this.#options.watch.start((version) => void this.reload(version));
  }

  /**
   * Resolves to the errors for which the file was refused, or to none. Reloads run one at a time, so the last file wins.
   * With `version`, a file that has changed again since is left for the next round.
   */
  reload(version?: string, retries = 0): Promise<readonly Problem[]> {
    const result = this.#queue.then(() => this.#reload(version, retries));
    this.#queue = result;
    return result;
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#options.watch.stop();
    await this.#queue;
    clearTimeout(this.#retry);
  }

  async #reload(version: string | undefined, retries: number): Promise<readonly Problem[]> {
    const { settings, providers, watch, notify, log } = this.#options;
    const tried = watch.version();
    if (this.#closed || (version ?? tried) !== tried) return [];
    clearTimeout(this.#retry);
    try {
      const { policy, problems } = await loadRules(settings, providers);
      if (version !== undefined && watch.version() !== version) return [];
      this.snapshot = await compileSnapshot(policy, this.#options, this.snapshot);
      for (const problem of problems) if (problem.severity === "warning") log(formatProblem(problem));
    } catch (error) {
      const problems: readonly Problem[] =
        error instanceof ProblemsError
          ? error.problems.filter(({ severity }) => severity === "error")
          : [{ severity: "error", message: String(error), file: settings.policyFile }];
      // The cause may pass, as a service's restart does, and a revocation must not be lost to it.
      const pause = Math.min(FIRST_RETRY_MS * 2 ** retries, LONGEST_RETRY_MS);
      this.#retry = setTimeout(() => void this.reload(tried, retries + 1), pause).unref();
      const known = retries > 0 && problems.map(formatProblem).join() === this.rejected.join();
      if (known) return problems;
      this.rejected = problems.map(formatProblem);
      notify({
        kind: "policy_rejected",
        file: settings.policyFile,
        problems: problems.map(withoutServiceText).map(formatProblem),
      });
      for (const line of [...this.rejected, "the policy was not reloaded; the previous one stays in force"]) log(line);
      return problems;
    }
    this.loadedAt = Date.now();
    this.rejected = [];
    for (const listener of this.#listeners) listener(this.snapshot);
    this.#announce(true);
    log(`reloaded the policy from ${settings.policyFile}`);
    return [];
  }

  #announce(reload: boolean): void {
    const { settings, notify } = this.#options;
    notify({ kind: "policy_loaded", file: settings.policyFile, hash: this.snapshot.policy.hash, reload });
  }
}
