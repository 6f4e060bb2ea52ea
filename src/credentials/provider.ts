import { formatAuthority } from "../http/authority.ts";
import { compileEndpointHost, endpointHostProblem } from "../policy/host-pattern.ts";
import type { Policy } from "../policy/policy.ts";
import type { Path } from "../source/document.ts";
import { ProblemsError, type Problem } from "../source/problem.ts";
import { makeBinding, parseBinding, type Binding } from "./binding.ts";
import { makeCredential, type Credential } from "./credential.ts";
import { makeHandle, type PlaceholderKey } from "./placeholder.ts";
import { loadProfile, type Profile, type ProfileCredential } from "./profile.ts";
import { OAUTH_STRATEGIES, type CredentialSettings, type ProviderSettings } from "./settings.ts";
import { isSupplied } from "./source.ts";

export interface ProviderInput {
  readonly name: string;
  readonly settings: ProviderSettings;
  /** Relative paths start here. */
  readonly baseDir: string;
  /** Locates a problem in the settings file. `path` starts inside this provider's table. */
  problem(path: Path, message: string): Problem;
}

/** A named set of credentials, with the rules for using them. It holds no secret. */
export interface Provider {
  readonly name: string;
  readonly profile: Profile | undefined;
  readonly credentials: readonly Credential[];
  /** Whether policy endpoints may name it in `credential_binding`. */
  readonly boundByPolicy: boolean;
  /** Whether other people's credentials are refused at its endpoints. */
  readonly requireCredential: boolean;
  /** With `requireCredential`, whether a request with no credential at all may pass. */
  readonly allowAnonymous: boolean;
  readonly allowCleartext: boolean;
  /** Its placeholders last as long as this stays the same. */
  readonly identity: readonly unknown[];
  readonly problem: (path: Path, message: string) => Problem;
}

/** It holds a private key from which tokens are minted, and no client needs it once it has a token. */
const NEVER_READ = "GOOGLE_SERVICE_ACCOUNT_KEY";

/** Throws `ProblemsError`. */
export async function loadProvider(input: ProviderInput): Promise<Provider> {
  const { profile: reference, endpoints, credentials: tables = {}, ...rest } = input.settings;
  const { require_credential, allow_anonymous, allow_cleartext = false, ...own } = rest;
  const problem = (path: Path, message: string): Problem => input.problem(path, `provider "${input.name}": ${message}`);

  if (reference === undefined && own.key === undefined) {
    throw new ProblemsError([problem([], "needs a profile, or a key that names the agent's variable")]);
  }
  const profile =
    reference === undefined
      ? undefined
      : await loadProfile(reference, input.baseDir, (message) => problem(["profile"], message));
  const declared: ProfileCredential[] = profile?.credentials.filter(
    ({ env_vars }) => !env_vars.includes(NEVER_READ),
  ) ?? [{ name: own.key as string, env_vars: [], required: true }];

  const problems: Problem[] = [];
  const names = declared.map(({ name }) => name).join(", ") || "none";
  const main = mainCredential(declared, own);
  if (Object.keys(own).length > 0 && (!main || Object.hasOwn(tables, main.name))) {
    problems.push(problem([], `it is not clear which credential these settings are for. The profile has: ${names}`));
  }
  for (const name of Object.keys(tables).filter((table) => !declared.some((known) => known.name === table))) {
    problems.push(problem(["credentials", name], `there is no credential "${name}". The profile has: ${names}`));
  }

  const bind = (texts: readonly string[] | undefined): Binding[] | undefined =>
    texts?.map((text) => parseBinding(text, allow_cleartext));
  const ofProfile = profile ? profileBindings(profile) : [];
  if (!endpoints && declared.some((credential) => !credential.endpoints)) {
    const choice = hostChoice(input, ofProfile);
    if (choice) problems.push(problem(["profile"], choice));
  }

  const credentials = declared.map((credential) => {
    const table = Object.hasOwn(tables, credential.name) ? tables[credential.name] : undefined;
    const base = table ? ["credentials", credential.name] : [];
    return makeCredential(credential, table ?? (credential === main ? own : {}), {
      baseDir: input.baseDir,
      bindings: bind(endpoints) ?? bind(credential.endpoints) ?? ofProfile,
      problem: (path, message) => problem([...base, ...path], message),
      problems,
    });
  });
  if (problems.length > 0) throw new ProblemsError(problems);

  return {
    name: input.name,
    profile,
    credentials,
    boundByPolicy: profile?.allow_credential_binding || credentials.every(({ bindings }) => bindings.length === 0),
    requireCredential: require_credential ?? profile?.require_credential ?? false,
    allowAnonymous: allow_anonymous ?? profile?.allow_anonymous ?? false,
    allowCleartext: allow_cleartext,
    identity: [input.name, profile?.id, endpoints?.toSorted()],
    problem,
  };
}

/** The credential that the provider's own table describes. */
function mainCredential(
  declared: readonly ProfileCredential[],
  { key, refresh }: CredentialSettings,
): ProfileCredential | undefined {
  if (declared.length === 1) return declared[0];
  if (key !== undefined) return declared.find(({ env_vars }) => env_vars.includes(key));
  const refreshable = declared.find((item) => OAUTH_STRATEGIES.some((name) => name === item.refresh?.strategy));
  return (refresh && refreshable) ?? declared[0];
}

/** Endpoints that are malformed bind nothing here, and the policy loader reports them. */
function profileBindings({ endpoints }: Profile): Binding[] {
  return endpoints.flatMap(({ host, port, ports, path }) => {
    if (host === undefined || endpointHostProblem(host)) return [];
    return [makeBinding(compileEndpointHost(host), ports?.length ? ports : port ? [port] : [], path)];
  });
}

/** A profile lists every host that a tool talks to, telemetry included, and does not say which need the secret. */
function hostChoice({ name, settings }: ProviderInput, bindings: readonly Binding[]): string | undefined {
  if (new Set(bindings.map(({ host }) => host.text)).size < 2) return undefined;
  const choices = bindings.flatMap(({ host, ports }) =>
    ports.map((port) => JSON.stringify(formatAuthority({ host: host.text, port }, "https"))),
  );
  return (
    "its profile lists several hosts, and a secret is sent only to those that you name. " +
    `In the settings file, under [providers.${name}] with profile = ${JSON.stringify(settings.profile)}, ` +
    `add this line and delete the hosts that do not need the secret: endpoints = [${[...new Set(choices)].join(", ")}]`
  );
}

/** Where a credential may be sent under this policy. */
export function bindingsOf(provider: Provider, credential: Credential, policy: Policy): Binding[] {
  const named = policy.endpoints.flatMap(({ host, ports, path, credentials }) =>
    host && provider.boundByPolicy && credentials.provider === provider.name ? [makeBinding(host, ports, path)] : [],
  );
  return [...credential.bindings, ...named];
}

/** The credentials that are meant to have a value. Clients choose how to sign in by which variables are set. */
export function credentialsInUse({ credentials }: Provider, env: NodeJS.ProcessEnv): Credential[] {
  return credentials.filter(({ required, source }) => required || isSupplied(source, env));
}

/** Each of the credential's variables with its handle. */
export function handlesOf(
  provider: Provider,
  credential: Credential,
  key: PlaceholderKey,
  sandboxId: string,
): [variable: string, handle: string][] {
  const identity = [sandboxId, ...provider.identity];
  return credential.keys.map((variable) => [variable, makeHandle(key, identity, variable, credential.prefix)]);
}
