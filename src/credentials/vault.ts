import { setMaxListeners } from "node:events";
import type { Authority } from "../http/authority.ts";
import type { Limits } from "../http/limits.ts";
import type { Notify } from "../http/notice.ts";
import { MASK } from "../http/target.ts";
import type { Policy } from "../policy/policy.ts";
import { ProblemsError, type Problem } from "../source/problem.ts";
import type { StateFolder } from "../state/folder.ts";
import { reaches } from "./binding.ts";
import { Feed, type Supplier } from "./feed.ts";
import type { Bound, Held } from "./held.ts";
import { HostCredentials } from "./host.ts";
import { formatPlaceholder, type PlaceholderKey } from "./placeholder.ts";
import { bindingsOf, credentialsInUse, handlesOf, type Provider } from "./provider.ts";
import type { Providers } from "./providers.ts";
import { Refresher, type RefreshContext } from "./refresher.ts";
import { Slot } from "./slot.ts";
import type { Dial } from "./token-request.ts";
import { Watchlist } from "./watchlist.ts";

export interface VaultOptions {
  readonly state: StateFolder;
  readonly placeholderKey: PlaceholderKey;
  readonly sandboxId: string;
  readonly env: NodeJS.ProcessEnv;
  readonly limits: Limits;
  readonly notify: Notify;
  /** For token refresh. */
  readonly dial: Dial;
}

/** The credentials as one policy binds them. */
export interface Bindings {
  /** Every host gets one, since a stray placeholder is refused wherever it is sent. */
  select(authority: Authority): HostCredentials;
}

interface Entry extends Held {
  readonly handles: readonly string[];
}

/** Holds the secrets and keeps them current. It outlives policy reloads. */
export class Vault {
  readonly #entries: readonly Entry[];
  readonly #limits: Limits;
  readonly #stop: AbortController;
  readonly #running: Promise<unknown>;
  /** By the positions of their entries. */
  readonly #watchlists = new Map<string, Watchlist>();

  private constructor(
    entries: readonly Entry[],
    limits: Limits,
    stop: AbortController,
    suppliers: readonly Supplier[],
  ) {
    this.#entries = entries;
    this.#limits = limits;
    this.#stop = stop;
    this.#running = Promise.all(suppliers.map((supplier) => supplier.run()));
  }

  /** Throws `ProblemsError` unless every provider has its secrets. */
  static async open(providers: Providers, options: VaultOptions): Promise<Vault> {
    const entries = providers.list.flatMap((provider) => entriesOf(provider, options));
    const inUse = providers.list.flatMap((provider) => credentialsInUse(provider, options.env));
    const wanted = entries.filter(({ credential }) => inUse.includes(credential) && credential.use !== "withhold");

    const stop = new AbortController();
    setMaxListeners(0, stop.signal);
    const suppliers = suppliersOf(wanted, { ...options, signal: stop.signal });
    // One at a time, since a command may ask the operator to unlock something.
    for (const supplier of suppliers) await supplier.start();

    const problems = providers.list.flatMap((provider) => missingSecrets(provider, wanted));
    if (problems.length > 0) throw new ProblemsError(problems);
    for (const { name } of new Set(wanted.map(({ provider }) => provider))) {
      options.notify({ kind: "credential", provider: name, state: "loaded" });
    }
    return new Vault(entries, options.limits, stop, suppliers);
  }

  bind(policy: Policy): Bindings {
    const everywhere = this.#entries.map((entry) => ({
      ...entry,
      bindings: bindingsOf(entry.provider, entry.credential, policy),
    }));
    return { select: (authority) => this.#select(everywhere, authority) };
  }

  /** Waits for a refresh in flight, whose answer may hold the only copy of a rotated token. */
  async close(): Promise<void> {
    this.#stop.abort();
    await this.#running;
  }

  #select(everywhere: readonly (Entry & Bound)[], authority: Authority): HostCredentials {
    const here = everywhere.map((entry) => ({
      ...entry,
      bindings: entry.bindings.filter((at) => reaches(at, authority)),
    }));
    const byHandle = new Map(here.flatMap((entry) => entry.handles.map((handle) => [handle, entry] as const)));
    // What a host was sent on one port, it can repeat on another.
    const echoable = everywhere.filter(
      ({ credential, slot, bindings }) =>
        !credential.identifier && slot.recent.length > 0 && bindings.some(({ host }) => host.matches(authority.host)),
    );
    const key = echoable.map((entry) => everywhere.indexOf(entry)).join();
    if (echoable.length > 0 && !this.#watchlists.has(key)) this.#watchlists.set(key, new Watchlist(echoable));
    return new HostCredentials({
      directory: { byHandle, prefixOf: (handle) => byHandle.get(handle)?.credential.prefix },
      bound: here.filter(({ bindings }) => bindings.length > 0),
      watchlist: this.#watchlists.get(key),
      limits: this.#limits,
    });
  }
}

function entriesOf(provider: Provider, { placeholderKey, sandboxId }: VaultOptions): Entry[] {
  return provider.credentials.map((credential) => {
    const handles = handlesOf(provider, credential, placeholderKey, sandboxId).map(([, handle]) => handle);
    const placeholder = handles[0] === undefined ? MASK : formatPlaceholder(handles[0], credential.prefix);
    return { provider, credential, slot: new Slot(), placeholder, handles };
  });
}

function suppliersOf(wanted: readonly Held[], context: RefreshContext): Supplier[] {
  const refreshers: Supplier[] = [];
  const byStore = new Map<string, [Held, ...Held[]]>();
  for (const held of wanted) {
    const { grant, source } = held.credential;
    const key = JSON.stringify(source.store);
    if (grant) refreshers.push(new Refresher(held, grant, context));
    else byStore.set(key, [held, ...(byStore.get(key) ?? [])]);
  }
  const feeds = [...byStore.values()].map((group) => new Feed(group[0].credential.source.store, group, context));
  return [...feeds, ...refreshers];
}

function missingSecrets(provider: Provider, wanted: readonly Held[]): Problem[] {
  const own = wanted.filter((held) => held.provider === provider);
  const candidates = provider.credentials.filter(({ use }) => use !== "withhold");
  const advice = (credentials: typeof candidates): string => {
    const unsupported = credentials.find((credential) => credential.unsupported)?.unsupported;
    return unsupported
      ? `. Its profile would get one by ${unsupported}, which Sallyport does not do: supply a ready token`
      : "";
  };
  if (own.length === 0 && candidates.length > 0) {
    const variables = candidates.flatMap(({ keys }) => keys).join(" or ");
    const remedy = `${variables && `set ${variables}, or `}give it a secret source in the settings file`;
    return [provider.problem([], `it has no secret; ${remedy}${advice(candidates)}`)];
  }
  return own
    .filter(({ slot }) => slot.recent.length === 0)
    .map(({ credential, slot }) => credential.problem(`it has no secret: ${slot.problem}${advice([credential])}`));
}
