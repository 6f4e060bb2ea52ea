import type { Limits } from "../http/limits.ts";
import type { MiddlewareEntry } from "../policy/policy.ts";
import { type Problem, ProblemsError } from "../source/problem.ts";
import { Chains, type Configured, type Resources } from "./chain.ts";
import { Budget } from "./engine/budget.ts";
import type { Service, ServiceOptions } from "./grpc/service.ts";
import type { Registration } from "./registration.ts";
import type { Middleware } from "./stage.ts";

const BUILT_INS: ReadonlyMap<string, () => Promise<Middleware>> = new Map([
  ["openshell/regex", async () => (await import("./builtin/regex.ts")).regex],
  ["sallyport/secrets", async () => (await import("./builtin/secrets/index.ts")).secrets],
]);

const NOT_ACCEPTED = "did not accept the config";

export interface RegistryOptions extends ServiceOptions {
  readonly registrations: readonly Registration[];
  /** Code given to the embedding API, by the name that policies use for it. */
  readonly trusted: Readonly<Record<string, Middleware>>;
}

/** All the middleware that a policy may name. It is fixed at start-up. */
export class Registry implements Resources {
  readonly limits: Limits;
  readonly #services: readonly Service[];
  readonly #named: ReadonlyMap<string, Middleware>;
  readonly #budgets = new Map<string, Budget>();

  private constructor(services: readonly Service[], { trusted, limits }: RegistryOptions) {
    this.limits = limits;
    this.#services = services;
    this.#named = new Map([...Object.entries(trusted), ...services.map((service) => [service.name, service] as const)]);
  }

  /** Connects to every service and reads its manifest. Throws `ProblemsError`, with all that is wrong. */
  static async open(options: RegistryOptions): Promise<Registry> {
    const names = [
      ...BUILT_INS.keys(),
      ...Object.keys(options.trusted),
      ...options.registrations.map(({ name }) => name),
    ];
    const repeated = names.filter((name, index) => names.indexOf(name) !== index);
    if (repeated.length > 0) {
      throw new ProblemsError(repeated.map((name) => error(`the middleware name ${name} is used twice`)));
    }

    const results = await Promise.all(options.registrations.map((registration) => connect(registration, options)));
    const registry = new Registry(
      results.filter((result) => "dialect" in result),
      options,
    );
    const problems = results.filter((result) => "severity" in result);
    if (problems.length === 0) return registry;
    await registry.close();
    throw new ProblemsError(problems);
  }

  /** A config that `previous` holds is not validated again, so a dead service cannot block a change elsewhere. */
  async compile(
    entries: readonly MiddlewareEntry[],
    previous?: Chains,
  ): Promise<{ chains: Chains | undefined; problems: Problem[] }> {
    const results = await Promise.all(
      entries.map(async (entry) => {
        const known = previous?.configured.find((old) => sameConfig(old.entry, entry));
        if (known) return { ...known, entry };
        const middleware = this.#named.get(entry.middleware) ?? (await BUILT_INS.get(entry.middleware)?.());
        if (middleware) return configure(entry, middleware);
        const names = [...BUILT_INS.keys(), ...this.#named.keys()].join(", ");
        return entryProblem(entry, `is neither built in nor registered in the settings file; there is ${names}`);
      }),
    );
    const problems = results.filter((result) => "severity" in result);
    const configured = results.filter((result) => "create" in result);
    return { chains: problems.length === 0 ? new Chains(configured, this) : undefined, problems };
  }

  budget(sandboxId: string): Budget {
    return this.#budgets.getOrInsertComputed(sandboxId, () => new Budget(this.limits));
  }

  status(): { name: string; endpoint: string; up: boolean }[] {
    return this.#services.map(({ name, endpoint, up }) => ({ name, endpoint, up }));
  }

  async close(): Promise<void> {
    await Promise.all(this.#services.map((service) => service.close()));
  }
}

/** What can be checked with no service: the built-ins' configs, and misspelt built-ins. */
export async function checkBuiltIns(entries: readonly MiddlewareEntry[]): Promise<Problem[]> {
  const results = await Promise.all(
    entries.map(async (entry) => {
      const load = BUILT_INS.get(entry.middleware);
      if (load) return [await configure(entry, await load())];
      if (!/^(openshell|sallyport)\//.test(entry.middleware)) return [];
      return [entryProblem(entry, `is not a built-in; there is ${[...BUILT_INS.keys()].join(", ")}`)];
    }),
  );
  return results.flat().filter((result) => "severity" in result);
}

/** For the audit log. Why a config was refused is in the middleware's own words, which may quote the config. */
export function withoutServiceText(problem: Problem): Problem {
  const at = problem.message.indexOf(NOT_ACCEPTED);
  return at === -1 ? problem : { ...problem, message: problem.message.slice(0, at + NOT_ACCEPTED.length) };
}

async function connect(registration: Registration, options: ServiceOptions): Promise<Service | Problem> {
  const { Service } = await import("./grpc/service.ts");
  try {
    return await Service.connect(registration, options);
  } catch (cause) {
    return error(`middleware service ${registration.name} at ${registration.grpc_endpoint}: ${messageOf(cause)}`);
  }
}

async function configure(entry: MiddlewareEntry, middleware: Middleware): Promise<Configured | Problem> {
  try {
    const create = await middleware.configure(entry.config);
    return { entry, middleware, create, needsCaller: !BUILT_INS.has(entry.middleware) };
  } catch (cause) {
    return entryProblem(entry, `${NOT_ACCEPTED}: ${messageOf(cause)}`);
  }
}

function sameConfig(a: MiddlewareEntry, b: MiddlewareEntry): boolean {
  return a.middleware === b.middleware && JSON.stringify(a.config) === JSON.stringify(b.config);
}

function entryProblem({ key, middleware, place }: MiddlewareEntry, message: string): Problem {
  return { ...error(`network_middlewares.${key}: ${middleware} ${message}`), ...place };
}

function error(message: string): Problem {
  return { severity: "error", message };
}

function messageOf(cause: unknown): string {
  return cause instanceof Error ? cause.message : String(cause);
}
