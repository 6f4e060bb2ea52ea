import * as z from "zod";
import { HOP_BY_HOP, isToken } from "../http/headers.ts";
import { parseBinding } from "./binding.ts";
import { SLOT } from "./place.ts";

const word = z.string().min(1);

export const keySchema = z
  .string()
  .regex(/^[A-Za-z_]\w*$/, "must be the name of an environment variable, such as SHOP_TOKEN")
  .refine(
    (key) => !/^(?:v\d+|s[0-9a-f]{64})_./.test(key),
    "this name is reserved, because it reads as part of a placeholder",
  );

export const headerSchema = z
  .string()
  .toLowerCase()
  .refine(isToken, "this is not the name of a header")
  .refine(
    (name) => !HOP_BY_HOP.has(name) && name !== "host" && name !== "content-length",
    "this header cannot carry a credential",
  );

export const pathTemplateSchema = z
  .string()
  .refine(
    (path) => path.startsWith("/") && path.split(SLOT).length === 2,
    `a path template must start with / and hold ${SLOT} once`,
  );

export const prefixSchema = z
  .string()
  .regex(/^[\w.~:-]*[\w.~-]$/, "may hold letters, digits and _ . ~ - : and may not end in a colon");

export const gitHostsSchema = z.array(z.string().regex(/^[\w.-]+(?::\d+)?$/, "must be a host, with or without a port"));

export const bindingsSchema = z.array(
  z.string().superRefine((text, context) => {
    try {
      parseBinding(text);
    } catch (error) {
      context.addIssue({ code: "custom", message: (error as Error).message });
    }
  }),
);

export const tokenUrlSchema = z.string().refine((text) => {
  if (!URL.canParse(text)) return false;
  const { protocol, hostname, username, password } = new URL(text);
  const loopback = /^(?:localhost|127\.[\d.]+|\[::1\])$/.test(hostname);
  return (protocol === "https:" || (protocol === "http:" && loopback)) && !username && !password;
}, "a token URL must be an https:// URL (or http:// on loopback) with no user name or password");

export const OAUTH_STRATEGIES = ["oauth2_refresh_token", "oauth2_client_credentials"] as const;

const SOURCE_FORMS = 'must be { env = "NAME" }, { file = "PATH" } or { command = ["PROGRAM", "ARGUMENT"] }';

const sourceSchema = z
  .strictObject(
    {
      env: keySchema.optional(),
      file: word.optional(),
      command: z
        .array(z.string())
        .refine(([program]) => program, "a command must start with its program")
        .optional(),
      field: word.optional(),
      every_seconds: z.number().min(1).max(86_400).optional(),
    },
    {
      error: (issue) => (issue.code === "invalid_type" ? `${SOURCE_FORMS}; a secret is never written here` : undefined),
    },
  )
  .refine(({ env, file, command }) => [env, file, command].filter(Boolean).length === 1, `a source ${SOURCE_FORMS}`)
  .refine(({ command, every_seconds }) => command || !every_seconds, "every_seconds is only for a command");

const refreshSchema = z.strictObject({
  token_url: tokenUrlSchema.optional(),
  scopes: z.array(word).optional(),
  refresh_before_seconds: z.number().positive().optional(),
  max_lifetime_seconds: z.number().positive().optional(),
  tenant_id: z
    .string()
    .regex(/^\w[\w.-]*$/, "must be a tenant's id or domain")
    .optional(),
  client_id: z.union([word, sourceSchema]),
  client_secret: sourceSchema.optional(),
  refresh_token: sourceSchema.optional(),
});

const credentialSchema = z.strictObject({
  key: keySchema.optional(),
  secret: sourceSchema.optional(),
  refresh: refreshSchema.optional(),
  expires_at: z.union([z.date(), z.iso.datetime({ offset: true }), z.number().nonnegative()]).optional(),
  header: z.union([headerSchema, z.array(headerSchema).min(1)]).optional(),
  query: word.optional(),
  path: pathTemplateSchema.optional(),
  placeholder_prefix: prefixSchema.optional(),
  git_hosts: gitHostsSchema.optional(),
});

/** One `[providers.NAME]` table. It describes one credential itself, and others of its profile under `credentials`. */
export const providerSchema = credentialSchema.extend({
  profile: word.optional(),
  endpoints: bindingsSchema.min(1).optional(),
  credentials: z.record(z.string(), credentialSchema).optional(),
  require_credential: z.boolean().optional(),
  allow_anonymous: z.boolean().optional(),
  allow_cleartext: z.boolean().optional(),
});

export type ProviderSettings = z.output<typeof providerSchema>;
export type CredentialSettings = z.output<typeof credentialSchema>;
export type RefreshSettings = z.output<typeof refreshSchema>;
export type SourceSettings = z.output<typeof sourceSchema>;
