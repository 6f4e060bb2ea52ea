import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { providerFromFlag, type ProviderInput } from "../credentials/providers.ts";
import type { Authority } from "../http/authority.ts";
import { DEFAULT_LIMITS, type Limits } from "../http/limits.ts";
import type { GatewayJwt, Registration } from "../middleware/registration.ts";
import type { AddressRange } from "../policy/addresses.ts";
import { problemAt, validate, type Path, type SourceDocument } from "../source/document.ts";
import { ProblemsError, type Problem } from "../source/problem.ts";
import { readText } from "../source/text.ts";
import type { ParentProxy } from "../upstream/parent.ts";
import { BUNDLED_POLICY, defaultConfigDir, defaultStateDir } from "./folders.ts";
import type { ProxyOptions } from "./options.ts";
import { limitsSchema, proxySchema, settingsSchema, type ProxyTable, type SettingsFile } from "./schema.ts";

export type { ProxyOptions };

/** Flags, settings file and defaults in one, with every path absolute. It holds no secret. */
export interface Settings {
  readonly configFile: string | undefined;
  readonly policyFile: string;
  readonly policyIsBundled: boolean;
  readonly stateDir: string;
  readonly auditLog: string | undefined;
  readonly sandboxId: string | undefined;
  readonly listen: Authority;
  readonly admin: Authority | undefined;
  readonly pins: ReadonlyMap<string, readonly string[]>;
  readonly upstreamCa: readonly string[];
  readonly ignoreBinaries: boolean;
  readonly parent: (Omit<ParentProxy, "authorization"> & { readonly authFile: string | undefined }) | undefined;
  readonly trustedClients: readonly AddressRange[];
  /** Each named client, with its token's file unless the token is kept in the state folder. */
  readonly clients: ReadonlyMap<string, string | undefined>;
  readonly limits: Limits;
  readonly registrations: readonly Registration[];
  readonly gatewayJwt: GatewayJwt | undefined;
  readonly providers: readonly ProviderInput[];
  /** Files with the proxy's own secrets, as opposed to its providers'. */
  readonly secretFiles: readonly string[];
  readonly env: NodeJS.ProcessEnv;
}

const DEFAULT_LISTEN: Authority = { host: "127.0.0.1", port: 3128 };

/** Throws `ProblemsError` with everything that is wrong. */
export async function loadSettings(options: ProxyOptions): Promise<Settings> {
  const env = options.env ?? process.env;
  const configDir = defaultConfigDir(env);
  const configFile =
    options.config === undefined ? ifPresent(join(configDir, "sallyport.toml")) : resolve(options.config);
  const baseDir = dirname(configFile ?? resolve("."));
  const document = await readDocument(configFile);

  const { value: file, problems } = validate(document, settingsSchema);
  const flags = readFlags(options, problems);
  const limits = validate(unwritten(options.limits ?? {}, "limits"), limitsSchema);
  problems.push(...limits.problems);
  if (!file || !flags || !limits.value) throw new ProblemsError(problems);

  const proxy = { ...anchored(file.proxy, baseDir), ...anchored(flags, ".") };
  const place = (key: keyof ProxyTable, message: string): Problem =>
    key in flags ? flagProblem(key, message) : problemAt(document, ["proxy", key], `"${key}" ${message}`);
  problems.push(...parentProblems(proxy, place), ...repeatedServices(file, document));
  if (problems.length > 0) throw new ProblemsError(problems);

  const policyFile = proxy.policy ?? ifPresent(join(configDir, "policy.yaml"));
  const clients = new Map(
    Object.entries(file.clients).map(([name, { token_file }]) => [name, token_file && resolve(baseDir, token_file)]),
  );
  const jwt = file.openshell.gateway?.gateway_jwt;
  const gatewayJwt = jwt && withAbsolutePaths(jwt, baseDir);
  const secretFiles = [...clients.values(), proxy.upstream_proxy_auth_file, gatewayJwt?.signing_key_path];

  return {
    configFile,
    policyFile: policyFile ?? BUNDLED_POLICY,
    policyIsBundled: policyFile === undefined,
    stateDir: proxy.state_dir ?? defaultStateDir(env),
    auditLog: proxy.audit_log,
    sandboxId: proxy.sandbox_id,
    listen: proxy.listen ?? DEFAULT_LISTEN,
    admin: proxy.admin,
    pins: groupPins(proxy.resolve ?? []),
    upstreamCa: proxy.upstream_ca ?? [],
    ignoreBinaries: proxy.ignore_binaries ?? false,
    parent: proxy.upstream_proxy && {
      ...proxy.upstream_proxy,
      authFile: proxy.upstream_proxy_auth_file,
      byName: proxy.upstream_proxy_connect_by_hostname ?? false,
      bypass: proxy.upstream_no_proxy?.flat() ?? [],
    },
    trustedClients: proxy.trusted_clients ?? [],
    clients,
    limits: { ...DEFAULT_LIMITS, ...file.limits, ...limits.value },
    registrations: (file.openshell.supervisor?.middleware ?? []).map((table) => withAbsolutePaths(table, baseDir)),
    gatewayJwt,
    providers: [
      ...Object.entries(file.providers).map(([name, settings]) => ({
        name,
        settings,
        baseDir,
        problem: (path: Path, message: string) => problemAt(document, ["providers", name, ...path], message),
      })),
      ...(proxy.provider ?? []).map((profile) => ({
        ...providerFromFlag(profile),
        ...(!flags.provider && { baseDir }),
      })),
    ],
    secretFiles: secretFiles.filter((path) => path !== undefined),
    env,
  };
}

function ifPresent(file: string): string | undefined {
  return existsSync(file) ? file : undefined;
}

async function readDocument(file: string | undefined): Promise<SourceDocument> {
  if (file === undefined) return unwritten({}, "settings");
  const [{ parseToml }, text] = await Promise.all([import("./toml.ts"), readText(file)]);
  return parseToml(text, file);
}

/** A value that is in no file. */
function unwritten(value: unknown, name: string): SourceDocument {
  return { file: name, value, locate: () => ({ line: 1, column: 1 }) };
}

function readFlags(options: ProxyOptions, problems: Problem[]): ProxyTable | undefined {
  const given = Object.entries(options)
    .map(([name, value]): [string, unknown] => [name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`), value])
    .filter(([key, value]) => Object.hasOwn(proxySchema.shape, key) && value !== undefined);
  const { data, error } = proxySchema.safeParse(Object.fromEntries(given));
  problems.push(...(error?.issues ?? []).map(({ path, message }) => flagProblem(String(path[0]), message)));
  return data;
}

function flagProblem(key: string, message: string): Problem {
  return { severity: "error", message: `--${key.replaceAll("_", "-")} ${message}` };
}

function anchored(table: ProxyTable, baseDir: string): ProxyTable {
  const result = { ...table };
  for (const key of ["policy", "state_dir", "audit_log", "upstream_proxy_auth_file"] as const) {
    if (table[key] !== undefined) result[key] = resolve(baseDir, table[key]);
  }
  if (table.upstream_ca) result.upstream_ca = table.upstream_ca.map((file) => resolve(baseDir, file));
  return result;
}

function withAbsolutePaths<T extends object>(table: T, baseDir: string): T {
  const absolute = Object.entries(table).flatMap(([key, value]) =>
    key.endsWith("_path") && typeof value === "string" ? [[key, resolve(baseDir, value)]] : [],
  );
  return { ...table, ...Object.fromEntries(absolute) } as T;
}

function groupPins(pins: readonly { name: string; address: string }[]): Map<string, string[]> {
  const grouped = new Map<string, string[]>();
  for (const { name, address } of pins) grouped.getOrInsert(name, []).push(address);
  return grouped;
}

function parentProblems(proxy: ProxyTable, place: (key: keyof ProxyTable, message: string) => Problem): Problem[] {
  const { upstream_proxy: parent, upstream_proxy_auth_file: authFile } = proxy;
  if (!parent) {
    const dependents = Object.keys(proxy).filter((key) => /^upstream_(?:no_proxy|proxy_)/.test(key));
    return dependents.map((key) => place(key as keyof ProxyTable, "has no effect without upstream_proxy"));
  }
  if (authFile !== undefined && !parent.tls && !proxy.upstream_proxy_auth_allow_insecure) {
    const risk = "would cross the network in clear text: use https://, or set upstream_proxy_auth_allow_insecure";
    return [place("upstream_proxy_auth_file", risk)];
  }
  if (authFile === undefined && proxy.upstream_proxy_auth_allow_insecure) {
    return [place("upstream_proxy_auth_allow_insecure", "has no effect without upstream_proxy_auth_file")];
  }
  return [];
}

function repeatedServices(file: SettingsFile, document: SourceDocument): Problem[] {
  const names = (file.openshell.supervisor?.middleware ?? []).map(({ name }) => name);
  return names.flatMap((name, at) =>
    names.indexOf(name) === at
      ? []
      : problemAt(document, ["openshell", "supervisor", "middleware", at, "name"], `"${name}" is registered twice`),
  );
}
