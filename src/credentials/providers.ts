import { basename, extname } from "node:path";
import type { Authority } from "../http/authority.ts";
import type { ExtraEntry } from "../policy/load.ts";
import type { Policy } from "../policy/policy.ts";
import { ProblemsError, type Problem } from "../source/problem.ts";
import { reaches } from "./binding.ts";
import { sourcesOf, type Credential } from "./credential.ts";
import { addGitSettings, gitLogin } from "./git.ts";
import { describePlace } from "./place.ts";
import { formatPlaceholder, type PlaceholderKey } from "./placeholder.ts";
import { checkPolicy } from "./policy-check.ts";
import {
  bindingsOf,
  credentialsInUse,
  handlesOf,
  loadProvider,
  type Provider,
  type ProviderInput,
} from "./provider.ts";

export type { PlaceholderKey, ProviderInput };

/** What a confined agent must not read or change. */
export interface ProviderSources {
  readonly variables: readonly string[];
  readonly secretFiles: readonly string[];
  readonly profileFiles: readonly string[];
  readonly commands: readonly (readonly string[])[];
}

/** `--provider PROFILE`: a provider named after its profile, with every default. */
export function providerFromFlag(value: string): ProviderInput {
  return {
    name: basename(value, extname(value)),
    settings: { profile: value },
    baseDir: process.cwd(),
    problem: (_path, message) => ({ severity: "error", message }),
  };
}

/** Reads profiles, and no secrets. */
export async function loadProviders(
  inputs: readonly ProviderInput[],
): Promise<{ providers: Providers | undefined; problems: Problem[] }> {
  const list: Provider[] = [];
  const problems: Problem[] = [];
  for (const input of inputs) {
    try {
      const provider = await loadProvider(input);
      problems.push(...clashes(provider, list));
      list.push(provider);
    } catch (error) {
      if (!(error instanceof ProblemsError)) throw error;
      problems.push(...error.problems);
    }
  }
  return { providers: problems.length === 0 ? new Providers(list) : undefined, problems };
}

function clashes(provider: Provider, earlier: readonly Provider[]): Problem[] {
  if (earlier.some(({ name }) => name === provider.name)) return [provider.problem([], "it is given twice")];
  const keysOf = ({ credentials }: Provider): string[] => credentials.flatMap(({ keys }) => keys);
  return keysOf(provider).flatMap((key, index, keys) => {
    const other = keys.indexOf(key) < index ? provider : earlier.find((item) => keysOf(item).includes(key));
    if (!other) return [];
    return [provider.problem([], `${key} is already a variable of provider "${other.name}"; set key to another name`)];
  });
}

/** The configured providers: all that can be known about credentials without reading one. */
export class Providers {
  readonly list: readonly Provider[];
  readonly policyEntries: readonly ExtraEntry[];
  readonly sources: ProviderSources;

  constructor(list: readonly Provider[]) {
    this.list = list;
    this.policyEntries = policyEntriesOf(list);
    this.sources = sourcesOfAll(list);
  }

  check(policy: Policy): Problem[] {
    return checkPolicy(this.list, policy);
  }

  /** The agent's variables. In `env`, a placeholder stands for the secret that it replaced. */
  placeholders(policy: Policy, key: PlaceholderKey, sandboxId: string, env: NodeJS.ProcessEnv): Record<string, string> {
    const variables: Record<string, string> = {};
    for (const provider of this.list) {
      for (const credential of offered(provider, env)) {
        const expired = credential.expiresAt !== 0 && credential.expiresAt <= Date.now();
        if (expired || bindingsOf(provider, credential, policy).length === 0) continue;
        for (const [variable, handle] of handlesOf(provider, credential, key, sandboxId)) {
          variables[variable] = formatPlaceholder(handle, credential.prefix);
        }
        const placeholder = variables[credential.keys[0] ?? ""];
        const logins = placeholder ? credential.gitHosts.flatMap((host) => gitLogin(host, placeholder)) : [];
        Object.assign(variables, addGitSettings(variables, logins));
      }
    }
    return variables;
  }

  /** The credentials that a request to this place could use. */
  describe(policy: Policy, authority: Authority, path: string): { provider: string; key: string; place: string }[] {
    return this.list.flatMap((provider) =>
      provider.credentials
        .filter(({ use }) => use !== "withhold")
        .filter((credential) =>
          bindingsOf(provider, credential, policy).some((at) => reaches(at, authority) && at.coversPath(path)),
        )
        .map(({ name, keys, use, places }) => ({
          provider: provider.name,
          key: keys[0] ?? name,
          place: use === "sign" ? "the AWS signature" : places.map(describePlace).join(" or "),
        })),
    );
  }
}

/** A shell that holds none of the secrets cannot tell which are in use, and gets the usual one. */
function offered(provider: Provider, env: NodeJS.ProcessEnv): readonly Credential[] {
  const inUse = credentialsInUse(provider, env);
  if (inUse.length === 0) return provider.credentials.slice(0, 1);
  return provider.credentials.filter((credential) => credential.use === "withhold" || inUse.includes(credential));
}

function policyEntriesOf(list: readonly Provider[]): ExtraEntry[] {
  const entries: ExtraEntry[] = [];
  for (const { name, profile } of list) {
    if (!profile?.endpoints.length) continue;
    const slug = name
      .toLowerCase()
      .replace(/[^a-z0-9_]/g, "_")
      .replace(/^_+|_+$/g, "");
    const stem = `_provider_${slug || "unnamed"}`;
    let key = stem;
    for (let count = 2; entries.some((entry) => entry.key === key); count++) key = `${stem}_${count}`;
    entries.push({ key, document: profile.document, path: [] });
  }
  return entries;
}

function sourcesOfAll(list: readonly Provider[]): ProviderSources {
  const credentials = list.flatMap((provider) => provider.credentials);
  const stores = credentials.flatMap(sourcesOf).map(({ store }) => store);
  // A variable that a profile knows may hold a secret even where the settings read another source.
  const variables = new Set([
    ...list.flatMap(({ profile }) => profile?.credentials.flatMap(({ env_vars }) => env_vars) ?? []),
    ...credentials.flatMap(({ keys }) => keys),
    ...stores.flatMap((store) => (store.kind === "env" ? store.names : [])),
  ]);
  return {
    variables: [...variables],
    secretFiles: [...new Set(stores.flatMap((store) => (store.kind === "file" ? [store.path] : [])))],
    profileFiles: list.flatMap(({ profile }) => (profile && !profile.bundled ? [profile.document.file] : [])),
    commands: stores.flatMap((store) => (store.kind === "command" ? [store.argv] : [])),
  };
}
