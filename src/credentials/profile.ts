import { readdir } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import * as z from "zod";
import { problemAt, validate, type Path, type SourceDocument } from "../source/document.ts";
import { ProblemsError, type Problem } from "../source/problem.ts";
import { readText } from "../source/text.ts";
import { parseYaml } from "../source/yaml.ts";
import {
  bindingsSchema,
  gitHostsSchema,
  headerSchema,
  keySchema,
  OAUTH_STRATEGIES,
  pathTemplateSchema,
  prefixSchema,
  tokenUrlSchema,
} from "./settings.ts";

const BUNDLED_FOLDER = fileURLToPath(new URL("../../profiles", import.meta.url));

/** Exported profiles write an absent value as an empty string. */
function optional<T>(schema: z.ZodType<T>): z.ZodOptional<z.ZodType<T | undefined>> {
  return z.preprocess((value) => (value === "" || value === null ? undefined : value), schema.optional()).optional();
}

const duration = z
  .string()
  .regex(/^\d+(?:\.\d+)?s$/, 'must be a number of seconds, such as "300s"')
  .transform(Number.parseFloat);

const refreshSchema = z.object({
  strategy: z.enum(["static", "external", ...OAUTH_STRATEGIES, "google_service_account_jwt", "aws_sts_assume_role"]),
  token_url: optional(tokenUrlSchema),
  scopes: z.array(z.string()).optional(),
  refresh_before_seconds: z.number().nonnegative().optional(),
  max_lifetime_seconds: z.number().nonnegative().optional(),
  refresh_before: optional(duration),
  max_lifetime: optional(duration.refine((seconds) => seconds > 0, "max_lifetime must be more than 0s")),
});

const STYLE_NEEDS = {
  bearer: "header_name",
  header: "header_name",
  query: "query_param",
  path: "path_template",
} as const;

const credentialSchema = z
  .object({
    name: z.string().min(1),
    env_vars: z.array(keySchema).default([]),
    required: z.boolean().default(false),
    auth_style: optional(z.enum(["basic", "bearer", "header", "query", "path"])),
    header_name: optional(headerSchema),
    query_param: optional(z.string()),
    path_template: optional(pathTemplateSchema),
    refresh: optional(refreshSchema),
    token_grant: optional(z.object({ token_endpoint: z.string().min(1) })),
    // The rest are Sallyport's own.
    endpoints: bindingsSchema.min(1).optional(),
    other_headers: z.array(headerSchema).optional(),
    placeholder_prefix: prefixSchema.optional(),
    git_hosts: gitHostsSchema.optional(),
  })
  .superRefine((credential, context) => {
    const style = credential.auth_style;
    if (style === undefined || style === "basic" || credential[STYLE_NEEDS[style]] !== undefined) return;
    context.addIssue({
      code: "custom",
      path: ["auth_style"],
      message: `auth_style ${style} needs ${STYLE_NEEDS[style]}`,
    });
  });

/** OpenShell ignores fields that it does not know. The policy loader checks the rest of `endpoints`, and `binaries`. */
const profileSchema = z.object({
  id: z.string().regex(/^[a-z0-9]+(?:-[a-z0-9]+)*$/, "must be lower-case words joined by hyphens"),
  display_name: z.string().min(1),
  credentials: z.array(credentialSchema).default([]),
  discovery: optional(z.object({ credentials: z.array(z.string()).default([]) })),
  endpoints: z
    .array(
      z.object({
        host: optional(z.string()),
        port: z.number().optional(),
        ports: z.array(z.number()).optional(),
        path: optional(z.string()),
      }),
    )
    .default([]),
  // The rest are Sallyport's own.
  require_credential: z.boolean().default(false),
  allow_anonymous: z.boolean().default(false),
  allow_credential_binding: z.boolean().default(false),
});

export type ProfileCredential = z.output<typeof credentialSchema>;
export type Profile = z.output<typeof profileSchema> & { readonly document: SourceDocument; readonly bundled: boolean };

/** A bare word names a bundled profile, so that no file in the working directory can stand in for one. */
function isBundledName(reference: string): boolean {
  return !/[./]/.test(reference);
}

/** Throws `ProblemsError`. `problem` reports against the place that names the profile. */
export async function loadProfile(
  reference: string,
  baseDir: string,
  problem: (message: string) => Problem,
): Promise<Profile> {
  const bundled = isBundledName(reference);
  if (bundled) {
    const names = (await readdir(BUNDLED_FOLDER)).map((file) => basename(file, ".yaml"));
    if (!names.includes(reference)) {
      const choices = `Choose from ${names.join(", ")}, or give the path of a profile file`;
      throw new ProblemsError([problem(`there is no bundled profile named "${reference}". ${choices}`)]);
    }
  }
  const file = bundled ? join(BUNDLED_FOLDER, `${reference}.yaml`) : resolve(baseDir, reference);
  const { document, problems: syntaxProblems } = parseYaml(await readText(file), file);
  if (!document) throw new ProblemsError(syntaxProblems);
  const { value, problems } = validate(document, profileSchema);
  if (!value) throw new ProblemsError(problems);

  const profile = { ...value, document, bundled };
  const clashes = nameProblems(profile);
  if (clashes.length > 0) throw new ProblemsError(clashes);
  return profile;
}

function nameProblems({ credentials, discovery, document }: Profile): Problem[] {
  const problems: Problem[] = [];
  const seen = new Set<string>();
  const once = (what: string, path: Path): void => {
    if (seen.has(what)) problems.push(problemAt(document, path, `${what} appears twice in this profile`));
    seen.add(what);
  };
  credentials.forEach(({ name, env_vars }, index) => {
    once(`the credential "${name}"`, ["credentials", index, "name"]);
    env_vars.forEach((key, at) => once(`the variable ${key}`, ["credentials", index, "env_vars", at]));
  });
  discovery?.credentials.forEach((name, index) => {
    const path = ["discovery", "credentials", index];
    if (credentials.some((credential) => credential.name === name)) once(`the discovery of "${name}"`, path);
    else problems.push(problemAt(document, path, `"${name}" is not one of this profile's credentials`));
  });
  return problems;
}
