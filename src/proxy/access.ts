import type { Settings } from "../config/settings.ts";
import { formatAuthority, isLoopback, isUnspecified, type Authority } from "../http/authority.ts";
import { Clients } from "../listener/clients.ts";
import { inRanges } from "../policy/addresses.ts";
import { ProblemsError } from "../source/problem.ts";
import { agentEnvironment } from "./environment.ts";
import type { Keys } from "./keys.ts";

/** Where an agent stands, when that is not on the proxy's own machine and file system. */
export interface View {
  readonly proxyUrl?: string | undefined;
  readonly caDir?: string | undefined;
  /** The name of one of the `[clients]`, whose token the agent is to use. */
  readonly client?: string | undefined;
}

/** What an agent must know of a proxy, apart from its keys. */
export interface Entrance {
  readonly listener: Authority;
  readonly needsToken: boolean;
  readonly placeholders: Readonly<Record<string, string>>;
}

/** With named clients even a local one must say who it is, or it could pass as nobody. */
export function needsToken({ listen, clients }: Settings): boolean {
  return !isLoopback(listen.host) || clients.size > 0;
}

export function clientsOf(settings: Settings, { sandboxId, clientToken, namedTokens }: Keys): Clients {
  const named = [...namedTokens].map(([name, token]): [string, string] => [token, name]);
  return new Clients({
    required: needsToken(settings),
    tokens: new Map([[clientToken, sandboxId], ...named]),
    trusts: (address) => inRanges(address, settings.trustedClients),
    sandboxId,
  });
}

/** The URL at which a program on this machine reaches the listener. */
export function localUrl({ host, port }: Authority): string {
  return `http://${formatAuthority({ host: isUnspecified(host) ? "127.0.0.1" : host, port })}`;
}

export function environmentFor(entrance: Entrance, keys: Keys, view: View): Record<string, string> {
  const given = view.proxyUrl ?? localUrl(entrance.listener);
  if (!given.startsWith("http://") || !URL.canParse(given)) fail("the proxy's URL must be http://HOST:PORT");
  const url = new URL(given);

  const token = view.client === undefined ? keys.clientToken : keys.namedTokens.get(view.client);
  if (token === undefined) fail(`the settings have no [clients.${view.client}]`);
  const user = entrance.needsToken ? `${view.client ?? "agent"}:${encodeURIComponent(token)}@` : "";

  // The port is always written: without one, curl would try 1080.
  const proxyUrl = `http://${user}${url.hostname}:${url.port || 80}`;
  return agentEnvironment({ proxyUrl, caDir: view.caDir ?? keys.state.publicDir, placeholders: entrance.placeholders });
}

function fail(message: string): never {
  throw new ProblemsError([{ severity: "error", message }]);
}
