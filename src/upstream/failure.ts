import { formatAuthority, type Authority } from "../http/authority.ts";
import { limitHint, type Limits } from "../http/limits.ts";
import { Refused, refuse, type Refusal } from "../http/refusal.ts";

/** Node's code for an error. The message is never used: an origin can put its own text there. */
export function codeOf(error: unknown): string {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === "string" ? code : "unknown error";
}

export function upstreamFailure(error: string, detail: string, hint: string, status = 502): Refusal {
  return refuse({ cause: "upstream", status, error, detail, hint, closeCode: 1014 });
}

export function unresolved(host: string, error: unknown): Refusal {
  return upstreamFailure(
    "upstream_dns_failure",
    `the name ${host} could not be resolved (${codeOf(error)})`,
    `The policy allows this host. Check the name and the proxy's resolver, or pin it with --resolve ${host}=ADDRESS.`,
  );
}

export function unreachable(authority: Authority, error: unknown): Refusal {
  if (error instanceof Refused) return error.refusal;
  return upstreamFailure(
    "upstream_unreachable",
    `connection to ${formatAuthority(authority)} failed (${codeOf(error)})`,
    "The policy allows this destination. Check that it is up and that the proxy's machine can reach it.",
  );
}

export function timedOut(authority: Authority, limits: Limits): Refusal {
  const detail = `connection to ${formatAuthority(authority)} timed out`;
  return upstreamFailure("upstream_timeout", detail, limitHint(limits, "connect_timeout_ms"), 504);
}

export function untrusted(authority: Authority, error: unknown): Refusal {
  return upstreamFailure(
    "upstream_tls_failure",
    `TLS with ${formatAuthority(authority)} failed (${codeOf(error)})`,
    "Nothing was sent. If the server's certificate comes from a private CA, give that CA with --upstream-ca FILE.",
  );
}

export function brokeOff(authority: Authority, error: unknown): Refusal {
  return upstreamFailure(
    "upstream_failure",
    `${formatAuthority(authority)} gave no valid response (${codeOf(error)})`,
    "The origin may have received the request, so repeating it may repeat its effects.",
  );
}

export const TRUNCATED: Refusal = upstreamFailure(
  "upstream_failure",
  "the origin broke off in the middle of its response",
  "The origin received the request, so repeating it may repeat its effects.",
);

/** A connection died before any of the response came, as one does when the origin closes it while idle. */
export class NoAnswer extends Refused {
  /** None of the request was sent, or the origin has said that it did not act on it. */
  readonly unprocessed: boolean;

  constructor(refusal: Refusal, unprocessed: boolean) {
    super(refusal);
    this.unprocessed = unprocessed;
  }
}
