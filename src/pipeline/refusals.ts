import { refuse, type Refusal } from "../http/refusal.ts";
import type { Admission } from "../policy/policy.ts";

export const UNAUDITED = refuse({
  cause: "unavailable",
  status: 503,
  error: "audit_unavailable",
  detail: "the audit log cannot be written, so no new traffic is let through",
  hint: "Free space on the audit log's disk, or get its reader going again. The proxy then recovers by itself.",
});

export const WITHDRAWN = refuse({
  cause: "reload",
  status: 403,
  error: "policy_denied",
  detail: "the policy changed while this was open, and no longer treats it in the same way",
  hint: "Try again: the new policy will judge it afresh.",
  closeCode: 1012,
});

export const CLIENT_LEFT = refuse({
  cause: "disconnect",
  status: 499,
  error: "client_disconnected",
  detail: "the client went away before the exchange was over",
  hint: "The origin may have received the request.",
  closeCode: 1001,
});

export const ORIGIN_LEFT = refuse({
  cause: "upstream",
  status: 502,
  error: "upstream_failure",
  detail: "the connection to the origin broke",
  hint: "Connect again.",
  closeCode: 1014,
});

/** The refusal of raw bytes where the policy has rules to apply. */
export function uninspectable(admission: Admission): Refusal | undefined {
  if (admission.skipTls || !admission.inspected) return undefined;
  return refuse({
    cause: "protocol",
    status: 403,
    error: "unsupported_l7_protocol",
    detail: "this endpoint has HTTP rules, and the traffic in the tunnel is not HTTP",
    hint: "For another protocol, give the host and port an endpoint of their own with protocol: tcp or tls: skip.",
    policy: admission.policy,
  });
}
