import { formatAuthority, type Authority } from "../http/authority.ts";
import { limitHint, type LimitName, type Limits } from "../http/limits.ts";
import { refuse, type Refusal } from "../http/refusal.ts";

export function malformed(detail: string, hint = "Send a well-formed HTTP request (RFC 9112)."): Refusal {
  return refuse({ cause: "malformed", status: 400, error: "invalid_request", detail, hint, closeCode: 1002 });
}

export function overLimit(status: number, error: string, detail: string, limits: Limits, name: LimitName): Refusal {
  return refuse({ cause: "limit", status, error, detail, hint: limitHint(limits, name), closeCode: 1001 });
}

export function headTooLarge(limits: Limits): Refusal {
  return overLimit(431, "request_head_too_large", "the request head is too large", limits, "head_bytes");
}

export function misdirected(by: string, tunnel: Authority): Refusal {
  return refuse({
    cause: "authority",
    status: 403,
    error: "request_authority_mismatch",
    detail: `the ${by} does not name ${formatAuthority(tunnel)}, which this tunnel was opened for`,
    hint: "Open a tunnel of its own for each host and port.",
  });
}

/** For an error of Node's HTTP/1 parser. */
export function unparsable(code: string, limits: Limits): Refusal {
  if (code === "HPE_HEADER_OVERFLOW") {
    // The parser does not say which of its two bounds was passed.
    const refusal = headTooLarge(limits);
    return { ...refusal, hint: `${refusal.hint} If the head has very many lines, raise header_count instead.` };
  }
  return malformed(`the request is not valid HTTP/1.1 (${code})`, PARSE_HINTS[code]);
}

const PARSE_HINTS: Readonly<Record<string, string>> = {
  HPE_INVALID_METHOD:
    "Use a standard HTTP method, and http:// in the proxy's URL. Another protocol over TLS needs tls: skip on its endpoint.",
};

export function handshakeFailed(code: string): Refusal {
  return refuse({
    cause: "disconnect",
    status: 499,
    error: "client_tls_failure",
    detail: `the client's TLS handshake with the proxy failed (${code})`,
    hint: "The client probably does not trust the proxy's CA: see `sallyport env`. One that pins its server needs tls: skip.",
  });
}

export const STOPPING = refuse({
  cause: "unavailable",
  status: 503,
  error: "proxy_stopping",
  detail: "the proxy is shutting down",
  hint: "Try again. To give open requests longer, set shutdown_timeout_ms under [limits] in the settings file.",
  closeCode: 1001,
});

export const NOT_REACHED = refuse({
  cause: "disconnect",
  status: 499,
  error: "connection_closed",
  detail: "the connection was closed after an earlier request, and this one was not sent",
  hint: "Send it again on a new connection.",
});
