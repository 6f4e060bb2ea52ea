import type { Path } from "../source/document.ts";
import type { Problem } from "../source/problem.ts";
import type { Binding } from "./binding.ts";
import type { Place } from "./place.ts";
import type { ProfileCredential } from "./profile.ts";
import type { CredentialSettings, RefreshSettings } from "./settings.ts";
import { sourceOf, type Source } from "./source.ts";

/** How a credential reaches an origin. */
export type Use =
  /** In place of its placeholder. */
  | "substitute"
  /** In its header on every request, with no placeholder. */
  | "attach"
  /** It is one of the AWS keys, which only ever sign. */
  | "sign"
  /** Never: an origin would answer it with new secrets. */
  | "withhold";

/** An OAuth2 grant: a refresh-token one if there is a refresh token, and otherwise a client-credentials one. */
export interface Grant {
  readonly url: URL;
  readonly scope: string;
  readonly refreshBeforeMs: number;
  readonly maxLifetimeMs: number;
  readonly clientId: string | Source;
  readonly clientSecret: Source | undefined;
  readonly refreshToken: Source | undefined;
}

/** Everything about one secret but its value. */
export interface Credential {
  readonly name: string;
  /** The variables in which the agent gets the placeholder. */
  readonly keys: readonly string[];
  readonly prefix: string | undefined;
  readonly use: Use;
  readonly places: readonly Place[];
  readonly bindings: readonly Binding[];
  readonly gitHosts: readonly string[];
  /** Unused if there is a grant. */
  readonly source: Source;
  readonly grant: Grant | undefined;
  /** Where this credential's tokens come from. The agent's requests there get nothing. */
  readonly tokenUrl: URL | undefined;
  /** In epoch milliseconds, or 0 for never. */
  readonly expiresAt: number;
  /** Whether start-up stops without a value. */
  readonly required: boolean;
  /** Whether it only names an account, and so is not scrubbed. */
  readonly identifier: boolean;
  /** How the profile would have obtained the value, where Sallyport cannot. */
  readonly unsupported: string | undefined;
  /** Reports against the settings that describe this credential. */
  readonly problem: (message: string) => Problem;
}

export const AWS_KEYS = {
  id: "AWS_ACCESS_KEY_ID",
  secret: "AWS_SECRET_ACCESS_KEY",
  session: "AWS_SESSION_TOKEN",
} as const;

const IDENTIFIER = /(?:(?:ACCESS_KEY|ACCOUNT|CLIENT|ORG|PROJECT|TENANT)_ID|_REGION)$/;
const UNSUPPORTED: Readonly<Record<string, string>> = {
  google_service_account_jwt: "Google's JWT grant",
  aws_sts_assume_role: "AWS STS",
};
const REFRESH_BEFORE_SECONDS = 300;
const MAX_LIFETIME_SECONDS = 3600;

export interface CredentialContext {
  readonly baseDir: string;
  readonly bindings: readonly Binding[];
  readonly problem: (path: Path, message: string) => Problem;
  readonly problems: Problem[];
}

/** The operator's settings win over what the profile declares. */
export function makeCredential(
  declared: ProfileCredential,
  settings: CredentialSettings,
  context: CredentialContext,
): Credential {
  const keys = settings.key === undefined ? declared.env_vars : [settings.key];
  const use = useOf(declared, settings);
  const grant = settings.refresh && makeGrant(declared, settings.refresh, context);
  if (settings.refresh && settings.secret) {
    context.problems.push(context.problem(["secret"], "has both secret and refresh; keep one"));
  }
  const declaredUrl = declared.refresh?.token_url;
  // Long-lived AWS keys have no session token, though profiles that are written for STS ask for one.
  const dispensable = use === "withhold" || keys.includes(AWS_KEYS.session);
  return {
    name: declared.name,
    keys,
    prefix: settings.placeholder_prefix ?? declared.placeholder_prefix,
    use,
    places: use === "substitute" || use === "attach" ? placesOf(declared, settings) : [],
    bindings: context.bindings,
    gitHosts: settings.git_hosts ?? declared.git_hosts ?? [],
    source: settings.secret ? sourceOf(settings.secret, context.baseDir) : { store: { kind: "env", names: keys } },
    grant,
    tokenUrl: grant?.url ?? (declaredUrl === undefined ? undefined : new URL(declaredUrl)),
    expiresAt: new Date(settings.expires_at ?? 0).getTime(),
    required: Boolean(settings.secret ?? settings.refresh ?? settings.key) || (declared.required && !dispensable),
    identifier: declared.env_vars.some((key) => IDENTIFIER.test(key)),
    unsupported: declared.token_grant ? "SPIFFE" : UNSUPPORTED[declared.refresh?.strategy ?? ""],
    problem: (message) => context.problem(settings.secret ? ["secret"] : settings.refresh ? ["refresh"] : [], message),
  };
}

function useOf({ env_vars, token_grant }: ProfileCredential, { key }: CredentialSettings): Use {
  if (token_grant) return "attach";
  if (Object.values(AWS_KEYS).some((name) => name === key || env_vars.includes(name))) return "sign";
  return env_vars.some((name) => name.endsWith("REFRESH_TOKEN")) ? "withhold" : "substitute";
}

function placesOf(declared: ProfileCredential, settings: CredentialSettings): Place[] {
  const chosen = (["header", "query", "path"] as const).flatMap((kind) =>
    [settings[kind] ?? []].flat().map((name) => ({ kind, name })),
  );
  if (chosen.length > 0) return chosen;
  if (declared.auth_style === "query") return [{ kind: "query", name: declared.query_param as string }];
  if (declared.auth_style === "path") return [{ kind: "path", name: declared.path_template as string }];
  const headers = [declared.header_name ?? "authorization", ...(declared.other_headers ?? [])];
  return headers.map((name) => ({ kind: "header", name }));
}

function makeGrant(
  { refresh: declared }: ProfileCredential,
  settings: RefreshSettings,
  { baseDir, problem, problems }: CredentialContext,
): Grant | undefined {
  const { tenant_id, client_id, client_secret, refresh_token } = settings;
  const fail = (message: string): undefined => void problems.push(problem(["refresh"], `refresh ${message}`));

  const tenantUrl = tenant_id && `https://login.microsoftonline.com/${tenant_id}/oauth2/v2.0/token`;
  const url = tenantUrl ?? declared?.token_url ?? settings.token_url;
  if (url === undefined) return fail("needs a token_url");
  if (settings.token_url !== undefined && settings.token_url !== url)
    return fail(`cannot change the token URL, ${url}`);
  if (declared?.strategy === "oauth2_refresh_token" && !refresh_token) return fail("needs a refresh_token");
  if (!refresh_token && !client_secret) return fail("needs a refresh_token, or a client_secret for client credentials");

  const before = declared?.refresh_before ?? (declared?.refresh_before_seconds || REFRESH_BEFORE_SECONDS);
  const lifetime = declared?.max_lifetime ?? (declared?.max_lifetime_seconds || MAX_LIFETIME_SECONDS);
  return {
    url: new URL(url),
    scope: (settings.scopes ?? declared?.scopes ?? []).join(" "),
    refreshBeforeMs: (settings.refresh_before_seconds ?? before) * 1000,
    maxLifetimeMs: (settings.max_lifetime_seconds ?? lifetime) * 1000,
    clientId: typeof client_id === "string" ? client_id : sourceOf(client_id, baseDir),
    clientSecret: client_secret && sourceOf(client_secret, baseDir),
    refreshToken: refresh_token && sourceOf(refresh_token, baseDir),
  };
}

/** Every source that is read for this credential. */
export function sourcesOf({ source, grant }: Credential): Source[] {
  if (!grant) return [source];
  return [grant.clientId, grant.clientSecret, grant.refreshToken].filter((item) => typeof item === "object");
}
