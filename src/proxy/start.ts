import { AuditLog } from "../audit/log.ts";
import { printable } from "../audit/text.ts";
import { systemRoots } from "../certificates/roots.ts";
import { loadSettings, type ProxyOptions, type Settings } from "../config/settings.ts";
import { VERSION } from "../config/version.ts";
import { Vault } from "../credentials/vault.ts";
import { formatAuthority, type Authority } from "../http/authority.ts";
import { Identifier } from "../identity/identifier.ts";
import { Listener } from "../listener/listener.ts";
import { Registry } from "../middleware/registry.ts";
import { Gate } from "../pipeline/destination.ts";
import { lookUp } from "../pipeline/lookup.ts";
import { Pipeline } from "../pipeline/pipeline.ts";
import { ProblemsError, formatProblem } from "../source/problem.ts";
import { codeOf } from "../upstream/failure.ts";
import { SYSTEM_NETWORK } from "../upstream/network.ts";
import { clientsOf, environmentFor, localUrl, needsToken, type Entrance } from "./access.ts";
import { FileWatch } from "./file-watch.ts";
import { openKeys, publishKeys } from "./keys.ts";
import { Observers, describeFault, diagnosticFor } from "./observers.ts";
import { refuseUnknownOptions } from "./options.ts";
import { openOutbound } from "./outbound.ts";
import type { Hooks, Proxy } from "./proxy.ts";
import { Reloader, compileSnapshot } from "./reloader.ts";
import { loadRules } from "./rules.ts";
import { announce, withdraw } from "./running.ts";
import { statusOf } from "./status.ts";

export type { Hooks, Proxy };

type Undo = (hurry?: AbortSignal) => unknown;

/** Starts a proxy in this process. Bad settings, a bad policy or a missing secret reject with `ProblemsError`. */
export async function startProxy(options: ProxyOptions & Hooks = {}): Promise<Proxy> {
  refuseUnknownOptions(options);
  return launch(await loadSettings(options), options);
}

export async function launch(settings: Settings, hooks: Hooks): Promise<Proxy> {
  // Parts close in the reverse of the order in which they opened, also when a later one fails to open.
  const opened: Undo[] = [];
  let closing: Promise<void> | undefined;
  const unwind = async (hurry?: AbortSignal): Promise<void> => {
    for (const undo of opened.toReversed()) await undo(hurry);
  };
  try {
    return await assemble(
      settings,
      hooks,
      (undo) => opened.push(undo),
      (hurry) => (closing ??= unwind(hurry)),
    );
  } catch (error) {
    await unwind();
    throw error;
  }
}

async function assemble(
  settings: Settings,
  hooks: Hooks,
  onClose: (undo: Undo) => void,
  close: Proxy["close"],
): Promise<Proxy> {
  const { limits, env, ignoreBinaries } = settings;
  const write = hooks.log ?? ((line: string): void => void process.stderr.write(`${line}\n`));
  const log = (line: string): void => write(printable(line));
  const onFault = (error: unknown): void => describeFault(error).forEach(log);

  const watch = new FileWatch(settings.policyFile);
  const { policy, providers, problems } = await loadRules(settings);
  for (const problem of problems) log(formatProblem(problem));
  const keys = await openKeys(settings);
  await publishKeys(keys);
  const { state, signer, sandboxId, placeholderKey } = keys;

  const audit = await AuditLog.open({ file: settings.auditLog, sandboxId, version: VERSION, limits, warn: log }).catch(
    cannot(`open the audit log ${settings.auditLog}`),
  );
  onClose(() => audit.close());
  const observers = new Observers();
  const { notify } = observers;
  observers.add(audit, audit.notify);
  observers.add(hooks.observer, hooks.notify);
  observers.add(undefined, (notice) => [diagnosticFor(notice) ?? []].flat().forEach(log));
  notify({ kind: "started" });
  onClose(() => notify({ kind: "stopped" }));

  const { router, dialler, upstream } = await openOutbound(settings, keys.roots, hooks.network ?? SYSTEM_NETWORK);
  onClose(() => upstream.close());
  const vault = await Vault.open(providers, {
    state,
    placeholderKey,
    sandboxId,
    env,
    limits,
    notify,
    dial: async (authority, scheme) =>
      dialler.dial(await router.trusted(authority), scheme === "https" ? ["http/1.1"] : undefined),
  });
  onClose(() => vault.close());
  const registry = await Registry.open({
    signer,
    sandboxId,
    limits,
    notify,
    registrations: settings.registrations,
    trusted: hooks.middleware ?? {},
    systemRoots,
    version: VERSION,
  });
  onClose(() => registry.close());
  const identifier = new Identifier(limits);
  onClose(() => identifier.close());

  const parts = { settings, providers, registry, vault, watch, notify, log };
  const reloader = new Reloader(await compileSnapshot(policy, parts), parts);
  const gate = new Gate(reloader.snapshot, {
    identifier,
    router,
    ignoreBinaries,
    showsCallers: settings.admin !== undefined,
  });
  const pipeline = new Pipeline({ gate, dialler, upstream, observer: observers, audit, limits, onFault });
  const listener = new Listener({ pipeline, ca: keys.ca, clients: clientsOf(settings, keys), limits, onFault });
  reloader.onSwap((snapshot) => pipeline.swap(snapshot, listener.openExchanges()));

  const admin =
    settings.admin &&
    (await (
      await import("../admin/server.ts")
    )
      .startAdmin({
        ...settings.admin,
        token: keys.adminToken,
        limits,
        status: () => statusOf({ sandboxId, listener, audit, reloader, registry }),
        documents: {
          "/.well-known/jwks.json": () => signer.jwks(),
          "/.well-known/openid-configuration": (origin) => signer.discovery(origin),
        },
      })
      .catch(cannot(`listen on ${formatAuthority(settings.admin)}`, "--admin")));
  if (admin) {
    onClose(() => admin.close());
    observers.add(admin.observer, admin.notify);
    router.protect({ host: admin.address, port: admin.port });
  }

  onClose((hurry) => listener.close(hurry));
  const bound: Authority = hooks.unbound
    ? settings.listen
    : await listener.listen(settings.listen).catch(cannot(`listen on ${formatAuthority(settings.listen)}`, "--listen"));
  const entrance = (): Entrance => ({
    listener: bound,
    needsToken: !hooks.unbound && needsToken(settings),
    placeholders: providers.placeholders(reloader.snapshot.policy, placeholderKey, sandboxId, env),
  });
  if (!hooks.unbound) {
    router.protect(bound);
    notify({ kind: "listening", address: bound.host, port: bound.port });
    let recorded = announce(state, entrance());
    await recorded;
    reloader.onSwap(() => {
      recorded = recorded.then(() => announce(state, entrance())).catch(onFault);
    });
    onClose(() => recorded.then(() => withdraw(state)).catch(onFault));
  }
  onClose(() => reloader.close());
  if (!hooks.frozen) reloader.watch();

  return {
    sandboxId,
    identifier,
    providers,
    close,
    [Symbol.asyncDispose]: () => close(),
    address: bound.host,
    port: bound.port,
    url: localUrl(bound),
    publicDir: state.publicDir,
    admin: admin && { url: admin.url, consoleUrl: admin.consoleUrl },
    get policy() {
      return reloader.snapshot.policy;
    },
    environment: (view = {}) => environmentFor(entrance(), keys, view),
    async reload() {
      audit.reopen();
      return hooks.frozen ? [] : reloader.reload();
    },
    onReload: (listener) => reloader.onSwap(() => listener()),
    accept: (socket, captured) => listener.adopt(socket, captured),
    lookup: (host) => lookUp(host, reloader.snapshot.policy, sandboxId, observers),
  };
}

function cannot(what: string, flag?: string): (error: unknown) => never {
  return (error) => {
    const message = `cannot ${what} (${codeOf(error)})${flag ? `; choose another address with ${flag}` : ""}`;
    throw new ProblemsError([{ severity: "error", message }]);
  };
}
