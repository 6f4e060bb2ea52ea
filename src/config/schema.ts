import * as z from "zod";
import { providerSchema } from "../credentials/settings.ts";
import { canonicalHost, isAddress, parseAuthority, type Authority } from "../http/authority.ts";
import { DEFAULT_LIMITS, type LimitName } from "../http/limits.ts";
import { gatewayJwtSchema, registrationSchema } from "../middleware/registration.ts";
import { parseRange } from "../policy/addresses.ts";
import { parseBypass } from "../upstream/bypass.ts";

/** Text that `parse` turns into a value. */
function parsed<T>(parse: (text: string) => T | undefined, form: string): z.ZodType<T, string> {
  return z.string().transform((text, context) => {
    const value = parse(text);
    if (value !== undefined) return value;
    context.addIssue({ code: "invalid_format", format: "custom", input: text, message: `must be ${form}` });
    return z.NEVER;
  });
}

/** A list, or for brevity its one item. */
function list<T>(item: z.ZodType<T, string>): z.ZodType<T[]> {
  return z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(item));
}

function parseListener(text: string): Authority | undefined {
  const anyPort = text.endsWith(":0");
  const authority = parseAuthority(anyPort ? `${text.slice(0, -1)}1` : text);
  const host = authority?.host === "localhost" ? "127.0.0.1" : authority?.host;
  return authority && host && isAddress(host) ? { host, port: anyPort ? 0 : authority.port } : undefined;
}

function parsePin(text: string): { name: string; address: string } | undefined {
  const [, left = "", right = ""] = /^([^=]+)=\[?([^\]]+)\]?$/.exec(text) ?? [];
  const name = canonicalHost(left);
  const address = canonicalHost(right);
  return name && address && isAddress(address) ? { name, address } : undefined;
}

function parseParent(text: string): { authority: Authority; tls: boolean } | undefined {
  const [, scheme, rest = ""] = /^(https?):\/\/([^/]+)\/?$/.exec(text) ?? [];
  const authority = parseAuthority(rest);
  return authority && { authority, tls: scheme === "https" };
}

const path = z.string().min(1);
const listener = parsed(parseListener, "an IP address and a port, such as 127.0.0.1:3128 or [::1]:3128");
const sandboxId = z.string().regex(/^[A-Za-z0-9][\w.-]{0,127}$/, "must be 1 to 128 letters, digits or any of . _ -");
const bypass = parsed((text) => {
  const entries = text.split(",").map((entry) => parseBypass(entry.trim()));
  return entries.every((entry) => entry !== undefined) ? entries : undefined;
}, "*, or domains, addresses and CIDR blocks, each with an optional :port");

/** The `[proxy]` table. The flags are the same keys, with hyphens. */
export const proxySchema = z
  .strictObject({
    policy: path,
    listen: listener,
    state_dir: path,
    audit_log: path,
    sandbox_id: sandboxId,
    resolve: list(parsed(parsePin, "NAME=ADDRESS, such as api.shop.example=127.0.0.1")),
    upstream_ca: list(path),
    provider: list(z.string().min(1)),
    ignore_binaries: z.boolean(),
    admin: listener,
    trusted_clients: list(parsed(parseRange, "an address or a CIDR block")),
    upstream_proxy: parsed(parseParent, "http://HOST:PORT or https://HOST:PORT; a password goes in the auth file"),
    upstream_no_proxy: list(bypass),
    upstream_proxy_auth_file: path,
    upstream_proxy_auth_allow_insecure: z.boolean(),
    upstream_proxy_connect_by_hostname: z.boolean(),
  })
  .partial();

export type ProxyTable = z.output<typeof proxySchema>;

/** Timers and Node's own options hold no more than this. */
const limit = z
  .int()
  .min(1)
  .max(2 ** 31 - 1);

export const limitsSchema = z
  .strictObject(
    Object.fromEntries(Object.keys(DEFAULT_LIMITS).map((name) => [name, limit])) as Record<LimitName, typeof limit>,
  )
  .partial();

export const settingsSchema = z.strictObject({
  proxy: proxySchema.default({}),
  limits: limitsSchema.default({}),
  clients: z.record(sandboxId, z.strictObject({ token_file: path.optional() })).default({}),
  providers: z.record(z.string().min(1), providerSchema).default({}),
  // A gateway's own file has many more keys here, none of which concerns a proxy.
  openshell: z
    .looseObject({
      supervisor: z.looseObject({ middleware: z.array(registrationSchema).optional() }).optional(),
      gateway: z.looseObject({ gateway_jwt: gatewayJwtSchema.optional() }).optional(),
    })
    .default({}),
});

export type SettingsFile = z.output<typeof settingsSchema>;
