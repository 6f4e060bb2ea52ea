import * as z from "zod";

/** A key with no value, an empty string and zero all mean the same as leaving the key out. */
function optional<T extends z.ZodType>(
  schema: T,
  description: string,
): z.ZodOptional<z.ZodType<z.output<T> | undefined>> {
  const dropBlank = (value: unknown): unknown => (value === null || value === "" || value === 0 ? undefined : value);
  return z.preprocess(dropBlank, schema.optional()).optional().describe(description);
}

/** A key that is written with no value is an empty list. */
function list<T extends z.ZodType>(item: T, description: string): z.ZodOptional<z.ZodType<z.output<T>[]>> {
  return z
    .preprocess((value) => value ?? [], z.array(item))
    .optional()
    .describe(description);
}

export const MCP_REVISIONS = ["2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"] as const;
export const OPERATION_TYPES = ["query", "mutation", "subscription"] as const;

const text = z.string();
const word = z.string().min(1);
const flag = z.boolean();
const port = z.int().min(1).max(65_535);
const size = z.int().min(0).max(0xff_ff_ff_ff);

const valueMatcher = z
  .union([word, z.strictObject({ any: z.array(word).min(1) })])
  .meta({ id: "valueMatcher", description: "A glob, or { any: [glob, ...] }." });

const matcher = z
  .strictObject({
    method: optional(text, 'An HTTP method, WEBSOCKET_TEXT, a JSON-RPC or MCP method, or "*".'),
    path: optional(text, "A glob over the canonical path. * stays in one segment; /** takes everything below."),
    query: optional(z.record(text, valueMatcher), "Query parameters that must be present, and their values."),
    operation_type: optional(text, "GraphQL: query, mutation or subscription."),
    operation_name: optional(text, "GraphQL: a glob over the operation's name."),
    fields: list(word, "GraphQL: globs over the root fields."),
    // Left blank, these would widen the rule to every tool.
    tool: valueMatcher.optional().describe("MCP: the tools that tools/call may name."),
    params: z.strictObject({ name: valueMatcher }).optional().describe("MCP: params.name is the same as tool."),
    command: optional(text, "Not supported."),
  })
  .meta({ id: "matcher" });

const persistedQuery = z.strictObject({
  operation_type: z.enum(OPERATION_TYPES),
  operation_name: optional(text, "The stored operation's name."),
  fields: list(word, "The stored operation's root fields."),
});

const protocol = z.enum(["rest", "websocket", "graphql", "json-rpc", "mcp", "tcp", "sql"]);
const maxBodyBytes = optional(size, "The largest body that is read for inspection. Default: 65536.");

export const endpointSchema = z.strictObject({
  host: optional(text, "A name, an IP address, or a wildcard such as *.api.example."),
  port: optional(port, "The TCP port."),
  ports: list(port, "Several ports, instead of port."),
  path: optional(text, "Chooses among endpoints on one host and port. Default: every path."),
  protocol: optional(
    z.preprocess((value) => (typeof value === "string" ? value.toLowerCase() : value), protocol),
    "How requests are inspected.",
  ),
  tls: optional(z.enum(["skip", "terminate", "passthrough"]), "skip relays the tunnel untouched."),
  enforcement: optional(z.enum(["enforce", "audit"]), "audit logs what the rules refuse and lets it pass."),
  access: optional(z.enum(["read-only", "read-write", "full"]), "A preset, instead of rules."),
  rules: list(z.strictObject({ allow: matcher }), "What is allowed."),
  deny_rules: list(matcher, "What is refused, whatever any allow rule says."),
  allowed_ips: list(text, "The addresses or CIDR blocks that the host may resolve to."),
  allow_encoded_slash: optional(flag, "Lets %2F through where rules look at the path."),
  graphql_max_body_bytes: maxBodyBytes,
  persisted_queries: optional(z.enum(["deny", "allow_registered"]), "GraphQL requests that carry only a hash or id."),
  graphql_persisted_queries: optional(z.record(text, persistedQuery), "What each hash or id stands for."),
  json_rpc: optional(z.strictObject({ max_body_bytes: maxBodyBytes }), "Options for protocol: json-rpc."),
  mcp: optional(
    z.strictObject({
      max_body_bytes: maxBodyBytes,
      strict_tool_names: optional(flag, "Tool names are 1 to 128 of A-Z a-z 0-9 _ . -. Default: true."),
      allow_all_known_mcp_methods: optional(flag, "Allows every method that MCP defines."),
      versions: optional(z.array(z.enum(MCP_REVISIONS)).min(1), "The revisions allowed. Default: 2025-11-25."),
    }),
    "Options for protocol: mcp.",
  ),
  request_body_credential_rewrite: optional(flag, "Replaces placeholders in request bodies."),
  websocket_credential_rewrite: optional(flag, "Replaces placeholders in WebSocket text messages."),
  allow_uninspected_credentials: optional(flag, "Lets a host with credentials carry traffic that is not inspected."),
  credential_signing: optional(z.enum(["sigv4", "sigv4:body", "sigv4:no_body"]), "Signs requests for AWS."),
  signing_service: optional(text, "The AWS service to sign for."),
  signing_region: optional(text, "The AWS region to sign for. Default: read from the host."),
  credential_binding: optional(
    z.strictObject({ provider: text.regex(/^\S(?:.*\S)?$/, "must be a name without spaces around it") }),
    "Binds a provider's credentials to this endpoint.",
  ),
});

export const binarySchema = z.strictObject({
  path: word.describe('The real path of an executable, or a glob. "/**" is every program.'),
  harness: optional(flag, "Ignored."),
});

const entrySchema = z.strictObject({
  name: optional(text, "For display only."),
  endpoints: list(endpointSchema, "Where the programs may connect."),
  binaries: list(binarySchema, "The programs that this entry is for, and whatever they start."),
});

export const middlewareSchema = z.strictObject({
  middleware: word.describe("A built-in, or the name of a service registered in the settings."),
  name: optional(text, "For display only."),
  order: optional(z.int32(), "Lower runs first. Unique in the policy. Default: 0."),
  config: optional(z.record(text, z.unknown()), "Given to the middleware, which validates it."),
  on_error: optional(z.enum(["fail_closed", "fail_open"]), "What a failure does. Default: fail_closed."),
  endpoints: z.strictObject({
    include: z.array(text).min(1).describe('Host patterns. "**" is every host.'),
    exclude: list(text, "Host patterns that beat include."),
  }),
});

const sandboxPath = text.max(4096).regex(/^(?!.*\/\.\.(?:\/|$))\//, 'must be an absolute path without ".."');
const account = optional(
  text
    .regex(/^(?:sandbox|[1-9]\d{0,9})$/, { error: 'must be "sandbox" or a number other than 0', abort: true })
    .refine((id) => !(Number(id) > 4_294_967_294), "a user or group id must be at most 4294967294"),
  "Not enforced.",
);

export const policySchema = z.strictObject({
  version: z.literal(1),
  network_policies: optional(z.record(word, entrySchema.nullable()), "What may leave. Everything else is refused."),
  network_middlewares: optional(z.record(word, middlewareSchema), "The middleware that traffic passes, by host."),
  filesystem_policy: optional(
    z
      .strictObject({
        include_workdir: optional(flag, "Not enforced."),
        read_only: list(sandboxPath, "Not enforced."),
        read_write: list(sandboxPath.regex(/[^/]/, 'cannot be "/"'), "Not enforced."),
      })
      .refine(
        ({ read_only = [], read_write = [] }) => read_only.length + read_write.length <= 256,
        '"filesystem_policy" may list at most 256 paths',
      ),
    "Accepted for OpenShell's sake, and not enforced.",
  ),
  landlock: optional(
    z.strictObject({ compatibility: optional(text, "best_effort or hard_requirement.") }),
    "Accepted for OpenShell's sake, and not enforced.",
  ),
  process: optional(
    z.strictObject({ run_as_user: account, run_as_group: account }),
    "Accepted for OpenShell's sake, and not enforced.",
  ),
});

/** A provider profile writes one key differently, and may give a program as a bare path. */
export const profileEndpointSchema = endpointSchema
  .extend({ json_rpc_max_body_bytes: maxBodyBytes })
  .transform(({ json_rpc_max_body_bytes: max_body_bytes, ...spec }): EndpointSpec => {
    return max_body_bytes === undefined ? spec : { ...spec, json_rpc: { max_body_bytes } };
  });
export const profileBinarySchema = z.union([word.transform((path) => ({ path })), binarySchema]);
export const profileEntrySchema = z.object({
  endpoints: list(profileEndpointSchema, "Where the programs may connect."),
  binaries: list(profileBinarySchema, "The programs that the profile is for."),
});

export type EndpointSpec = z.output<typeof endpointSchema>;
export type MatcherSpec = z.output<typeof matcher>;
export type ValueMatcherSpec = z.output<typeof valueMatcher>;
export type BinarySpec = z.output<typeof binarySchema>;
export type MiddlewareSpec = z.output<typeof middlewareSchema>;
export type McpRevision = (typeof MCP_REVISIONS)[number];
