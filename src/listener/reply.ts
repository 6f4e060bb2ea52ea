import { STATUS_CODES } from "node:http";
import { HeaderList, isToken } from "../http/headers.ts";
import { isFailure, type Refusal } from "../http/refusal.ts";
import type { Trace } from "../http/trace.ts";

export const REQUEST_ID_HEADER = "X-OpenShell-Request-Id";

const MAX_STATUS_TEXT = 300;

/** gRPC's nearest status for each of ours. Any other is INTERNAL. */
const GRPC_STATUS: Readonly<Record<number, number>> = {
  400: 3,
  403: 7,
  407: 16,
  408: 4,
  413: 8,
  414: 8,
  429: 8,
  431: 8,
  502: 14,
  503: 14,
  504: 4,
};

export interface Reply {
  readonly status: number;
  readonly statusText: string;
  readonly headers: HeaderList;
  readonly body: Buffer;
}

/** The one place where a refusal becomes an HTTP reply. */
export function replyTo(refusal: Refusal, trace: Trace): Reply {
  const { status, error, detail, hint } = refusal;
  const policy = refusal.policy ?? trace.policy;
  const members = {
    error,
    detail,
    hint,
    request_id: trace.id,
    policy,
    layer: trace.path === undefined || isFailure(refusal) ? undefined : "l7",
    method: trace.method,
    path: trace.path,
    host: trace.authority?.host,
    port: trace.authority?.port,
    binary: trace.caller?.kind === "program" ? trace.caller.executable : undefined,
    ...refusal.fields,
  };
  const body = Buffer.from(`${JSON.stringify(members, undefined, 2)}\n`);

  const lines = ["Content-Type", "application/json", "Content-Length", String(body.length)];
  lines.push("X-Content-Type-Options", "nosniff", REQUEST_ID_HEADER, trace.id);
  if (policy) lines.push("X-OpenShell-Policy", isToken(policy) ? policy : encodeURIComponent(policy.toWellFormed()));
  if (status === 407) lines.push("Proxy-Authenticate", 'Basic realm="sallyport"');

  // Of a refused CONNECT, most clients show the status line and nothing else.
  const usual = STATUS_CODES[status] ?? "Refused";
  const explained = `${usual}: ${detail.replace(/[^ -~]/g, "?")}`.slice(0, MAX_STATUS_TEXT);
  return { status, statusText: trace.method === "CONNECT" ? explained : usual, headers: new HeaderList(lines), body };
}

/** The same refusal for a gRPC client, which reads nothing but these two fields. */
export function grpcStatusOf({ status, error, detail, hint }: Refusal): HeaderList {
  const message = `${error}: ${detail}\n${hint}`.toWellFormed();
  const encoded = message.replace(/[^ -$&-~]+/g, (run) => encodeURIComponent(run)).trimEnd();
  return new HeaderList(["grpc-status", String(GRPC_STATUS[status] ?? 13), "grpc-message", encoded]);
}
