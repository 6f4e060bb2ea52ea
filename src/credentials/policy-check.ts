import type { Endpoint, Policy } from "../policy/policy.ts";
import type { Problem } from "../source/problem.ts";
import { AWS_KEYS, type Credential } from "./credential.ts";
import { bindingsOf, type Provider } from "./provider.ts";

/** What is wrong with a policy and these providers taken together. */
export function checkPolicy(providers: readonly Provider[], policy: Policy): Problem[] {
  const bound = providers.flatMap((provider) =>
    provider.credentials.map((credential) => ({ provider, credential, at: bindingsOf(provider, credential, policy) })),
  );
  const problems: Problem[] = [];
  for (const endpoint of policy.endpoints) {
    const here = bound.filter(({ at }) =>
      at.some(
        ({ host, ports }) => ports.some((port) => endpoint.ports.includes(port)) && endpoint.host?.overlaps(host),
      ),
    );
    for (const message of [
      bindingProblem(endpoint, providers),
      rawProblem(endpoint, here),
      signingProblem(endpoint, here),
    ]) {
      if (message) problems.push({ severity: "error", message, ...endpoint.place });
    }
  }

  for (const provider of providers) {
    if (provider.credentials.length === 0 || bound.some((item) => item.provider === provider && item.at.length > 0))
      continue;
    const remedy = `Give it endpoints, or add credential_binding: { provider: ${provider.name} } to a policy endpoint`;
    problems.push({
      ...provider.problem([], `it is bound to no endpoint, so it is unused. ${remedy}`),
      severity: "warning",
    });
  }
  return problems;
}

type Overlapping = readonly { provider: Provider; credential: Credential }[];

function bindingProblem({ host, credentials }: Endpoint, providers: readonly Provider[]): string | undefined {
  const name = credentials.provider;
  if (name === undefined) return undefined;
  const provider = providers.find((candidate) => candidate.name === name);
  if (!provider) return `credential_binding names "${name}", but the settings have no [providers.${name}]`;
  if (!provider.boundByPolicy) {
    return `credential_binding cannot name provider "${name}", which has endpoints of its own; add this host to those`;
  }
  return host ? undefined : "credential_binding needs an endpoint with a host";
}

function rawProblem({ host, skipTls, protocol, credentials }: Endpoint, [first]: Overlapping): string | undefined {
  if (!first || credentials.allowUninspected || !(skipTls || protocol === "tcp")) return undefined;
  return (
    `${host?.text} is bound to provider "${first.provider.name}", but ${skipTls ? "tls: skip" : "protocol: tcp"} ` +
    "hides its traffic, so no placeholder is replaced and no echo is scrubbed. " +
    "Remove that, or accept it with allow_uninspected_credentials: true"
  );
}

function signingProblem({ entry, credentials }: Endpoint, here: Overlapping): string | undefined {
  // A profile's own endpoints are left unbound on purpose when the operator names only some of them.
  if (!credentials.signing || entry.startsWith("_provider_")) return undefined;
  const has = (key: string): boolean => here.some(({ credential }) => credential.keys.includes(key));
  if (has(AWS_KEYS.id) && has(AWS_KEYS.secret)) return undefined;
  return "credential_signing needs AWS keys bound here; use --provider aws and add credential_binding: { provider: aws }";
}
