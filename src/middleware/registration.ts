import * as z from "zod";
import { defaultAudience, MAX_PAYLOAD_BYTES } from "./wire/protocol.ts";

/** Bounds that the protocol fixes. */
export const MIN_TIMEOUT_MS = 10;
export const MAX_TIMEOUT_MS = 30_000;
const DEFAULT_TIMEOUT_MS = 500;

export const BINDING_NAMES = {
  request: "http_request_pre_credentials",
  response: "http_response_pre_return",
  websocket: "websocket_message_pre_credentials",
  "websocket-return": "websocket_message_pre_return",
} as const;

const name = z
  .string()
  .regex(/^[\w./-]{1,128}$/, "name must be 1 to 128 letters, digits or any of . _ - /")
  .refine(
    (text) => !/^(openshell|sallyport)\//.test(text),
    "names under openshell/ and sallyport/ are kept for the built-ins",
  );

const endpoint = z.string().refine((text) => {
  if (!/^https?:\/\//.test(text) || !URL.canParse(text)) return false;
  const url = new URL(text);
  return url.href === `${url.origin}/`;
}, "grpc_endpoint must be http://HOST:PORT or https://HOST:PORT");

const TIMEOUT_FORM = 'timeout must be a whole number with ms or s, from 10ms to 30s, such as "500ms"';

/** Gives milliseconds. */
const timeout = z
  .string(TIMEOUT_FORM)
  .transform((text) => {
    if (text.trim() === "") return DEFAULT_TIMEOUT_MS;
    const [, amount, unit] = /^(\d+)(ms|s)$/.exec(text.trim()) ?? [];
    return Number(amount) * (unit === "s" ? 1000 : 1);
  })
  .refine((milliseconds) => milliseconds >= MIN_TIMEOUT_MS && milliseconds <= MAX_TIMEOUT_MS, TIMEOUT_FORM);

const audience = z
  .string()
  .refine(
    (text) => text === text.trim() && !/\p{Cc}/u.test(text),
    "audience must have no outer spaces or control characters",
  );

const payloadBytes = z.int().min(0).max(MAX_PAYLOAD_BYTES);

/** One `[[openshell.supervisor.middleware]]` table. */
export const registrationSchema = z
  .strictObject({
    name,
    grpc_endpoint: endpoint,
    max_payload_bytes: payloadBytes.optional(),
    /** The key's name before OpenShell 0.1. */
    max_body_bytes: payloadBytes.optional(),
    timeout: timeout.default(DEFAULT_TIMEOUT_MS),
    tls_ca_cert_path: z.string().min(1).optional(),
    audience: audience.optional(),
    allow_insecure_transport: z.boolean().default(false),
    binding_policy: z.enum(["dynamic", "allowlist", "exact"]).default("dynamic"),
    bindings: z.array(z.enum(Object.values(BINDING_NAMES))).default([]),
  })
  .superRefine((table, context) => {
    const problem = (key: string, message: string): void =>
      context.addIssue({ code: "custom", path: [key], message: `${key} ${message}` });
    if ((table.max_payload_bytes === undefined) === (table.max_body_bytes === undefined)) {
      problem("max_payload_bytes", "must be given, once: it is the largest body or message that the service is sent");
    }
    if (table.grpc_endpoint.startsWith("http://")) {
      if (table.tls_ca_cert_path !== undefined) problem("tls_ca_cert_path", "needs an https:// grpc_endpoint");
      if (!table.allow_insecure_transport) {
        problem("grpc_endpoint", "is not encrypted: use https://, or set allow_insecure_transport = true");
      }
    }
    if (new Set(table.bindings).size < table.bindings.length) problem("bindings", "lists a binding twice");
    if (table.binding_policy === "dynamic" && table.bindings.length > 0) {
      problem("bindings", 'needs binding_policy = "allowlist" or "exact"');
    } else if (table.binding_policy !== "dynamic" && table.bindings.length === 0) {
      problem("binding_policy", "needs a list of bindings");
    }
  })
  .transform(({ max_body_bytes, ...table }) => ({
    ...table,
    max_payload_bytes: table.max_payload_bytes ?? max_body_bytes ?? 0,
    audience: table.audience || defaultAudience(table.name),
  }));

export type Registration = z.output<typeof registrationSchema>;

/** `[openshell.gateway.gateway_jwt]`. */
export const gatewayJwtSchema = z.strictObject({
  signing_key_path: z.string().min(1),
  public_key_path: z.string().min(1),
  kid_path: z.string().min(1),
  gateway_id: z.string().min(1).default("openshell"),
  ttl_secs: z.int().min(1, "ttl_secs must be above 0; leave it out for the default of 900").optional(),
});

export type GatewayJwt = z.output<typeof gatewayJwtSchema>;
