import { isUtf8 } from "node:buffer";
import { DEFAULT_PORT, formatAuthority, parseAuthority, sameAuthority } from "../http/authority.ts";
import type { Authority, Scheme } from "../http/authority.ts";
import { Body } from "../http/body.ts";
import { endToEnd, isToken, type HeaderList } from "../http/headers.ts";
import type { Limits } from "../http/limits.ts";
import type { HttpVersion, Request } from "../http/message.ts";
import { refuse, type Refusal } from "../http/refusal.ts";
import { parseTarget } from "../http/target.ts";
import type { Trace } from "../http/trace.ts";
import { malformed, misdirected, overLimit } from "./refusals.ts";

/** A request as its listener's parser gave it. */
export interface RawRequest {
  readonly method: string;
  readonly target: string;
  readonly version: HttpVersion;
  readonly headers: HeaderList;
  /** Every value that claims to be the authority: `Host` lines, and `:authority`. */
  readonly hosts: readonly string[];
  readonly body: Body;
}

/** Where the requests inside a tunnel must be going. */
export class Tunnel {
  readonly scheme: Scheme;
  readonly authority: Authority;
  /** The TLS handshake named another host. */
  readonly misdirected: boolean;
  readonly #usualHost: string;

  constructor(scheme: Scheme, authority: Authority, serverName?: string) {
    this.scheme = scheme;
    this.authority = authority;
    this.#usualHost = formatAuthority(authority, scheme);
    this.misdirected = serverName !== undefined && parseAuthority(serverName, authority.port)?.host !== authority.host;
  }

  check(host: string): Refusal | undefined {
    if (host === this.#usualHost) return undefined;
    const named = parseAuthority(host, DEFAULT_PORT[this.scheme]);
    if (!named) return BAD_HOST;
    return sameAuthority(named, this.authority) ? undefined : misdirected("request's Host", this.authority);
  }
}

interface Address {
  readonly kind: "address";
  readonly scheme: Scheme;
  readonly authority: Authority;
  /** In origin form. */
  readonly target: string;
}

export const BAD_HOST: Refusal = malformed(
  "the request does not name exactly one valid host and port",
  "A host is a DNS name in ASCII, an IPv4 address or an IPv6 address in brackets, with no user name or escapes.",
);

const NOT_A_PROXY_REQUEST = malformed(
  "this is a proxy, and the request does not name an absolute URL",
  'Point the client at the proxy instead of at its port: eval "$(sallyport env)".',
);

const OTHER_SCHEME = refuse({
  cause: "malformed",
  status: 400,
  error: "unsupported_proxy_scheme",
  detail: "only http:// and https:// URLs can be forwarded",
  hint: "For another protocol, use CONNECT.",
});

const ABSOLUTE_URL = /^([a-z][a-z0-9+.-]*):\/\/([^/?#]*)(.*)$/is;
const NEVER_HOP_BY_HOP = ["host", "content-length", "transfer-encoding"];
const WEBSOCKET_KEY = /^[A-Za-z0-9+/]{22}==$/;

/** Checks a request of any HTTP version and builds the value that the pipeline takes. Fills in the trace as it goes. */
export function readRequest(
  raw: RawRequest,
  tunnel: Tunnel | undefined,
  trace: Trace,
  limits: Limits,
): Request | Refusal {
  const { method, version, headers, body } = raw;
  trace.method = method;
  trace.scheme = tunnel?.scheme;
  trace.authority = tunnel?.authority;

  const address = tunnel ? addressInTunnel(raw, tunnel) : parseUrl(raw.target);
  if (address.kind === "refusal") return address;
  const { scheme, authority } = address;
  trace.scheme = scheme;
  trace.authority = authority;

  const target = parseTarget(address.target, limits);
  if (target.kind === "refusal") return target;
  trace.path = target.canonical;

  const connection = headers.items("connection");
  const problem = checkHeaders(raw, connection, limits);
  if (problem) return problem;

  let upgrade: Request["upgrade"];
  if (headers.has("upgrade"))
    upgrade = isWebSocketHandshake(method, headers) && body === Body.none ? "websocket" : "other";
  // The proxy answers `Expect` itself, and states the host and the length afresh.
  let forwarded = endToEnd(headers, connection).filter(
    (name) => name !== "host" && name !== "content-length" && name !== "expect",
  );
  if (!tunnel && !forwarded.has("via")) forwarded = forwarded.append("Via", `${version} sallyport`);
  return { kind: "request", scheme, authority, method, target, headers: forwarded, connection, version, upgrade, body };
}

export function isWebSocketHandshake(method: string, headers: HeaderList): boolean {
  return (
    method === "GET" &&
    headers.items("upgrade").join() === "websocket" &&
    headers.items("connection").includes("upgrade") &&
    WEBSOCKET_KEY.test(headers.all("sec-websocket-key").join()) &&
    headers.all("sec-websocket-version").join() === "13" &&
    !headers.has("transfer-encoding") &&
    Number(headers.get("content-length") ?? 0) === 0
  );
}

function parseUrl(url: string): Address | Refusal {
  const [, schemeText, host = "", rest = ""] = ABSOLUTE_URL.exec(url) ?? [];
  if (schemeText === undefined) return NOT_A_PROXY_REQUEST;
  const scheme = schemeText.toLowerCase();
  if (scheme !== "http" && scheme !== "https") return OTHER_SCHEME;
  const authority = parseAuthority(host, DEFAULT_PORT[scheme]);
  if (!authority) return BAD_HOST;
  return { kind: "address", scheme, authority, target: rest.startsWith("/") ? rest : `/${rest}` };
}

function addressInTunnel({ target, hosts, version }: RawRequest, tunnel: Tunnel): Address | Refusal {
  const { scheme, authority } = tunnel;
  if (tunnel.misdirected) return misdirected("TLS server name", authority);
  if (hosts.length === 0 && version !== "1.0") return BAD_HOST;
  for (const host of hosts) {
    const mismatch = tunnel.check(host);
    if (mismatch) return mismatch;
  }
  if (target.startsWith("/") || !ABSOLUTE_URL.test(target)) return { kind: "address", scheme, authority, target };

  const url = parseUrl(target);
  if (url.kind === "refusal") return url;
  return url.scheme === scheme && sameAuthority(url.authority, authority)
    ? url
    : misdirected("request's URL", authority);
}

function checkHeaders({ headers, version }: RawRequest, connection: string[], limits: Limits): Refusal | undefined {
  if (headers.size > limits.header_count) {
    return overLimit(431, "request_head_too_large", "the request has too many headers", limits, "header_count");
  }
  if (headers.names.indexOf("host") !== headers.names.lastIndexOf("host")) return BAD_HOST;
  if (connection.some((item) => !isToken(item) || NEVER_HOP_BY_HOP.includes(item))) {
    return malformed("the Connection header has an item that it may not have");
  }
  if (headers.has("transfer-encoding")) {
    const plainlyChunked = headers.items("transfer-encoding").join() === "chunked" && !headers.has("content-length");
    if (!plainlyChunked || version !== "1.1") {
      return malformed("the body's framing is ambiguous", "Send one Content-Length, or Transfer-Encoding: chunked.");
    }
  }
  for (let at = 1; at < headers.raw.length; at += 2) {
    const value = headers.raw[at] as string;
    if (/[^\t -~]/.test(value) && (/[\0-\b\n-\x1f\x7f]/.test(value) || !isUtf8(Buffer.from(value, "latin1")))) {
      return malformed("a header value holds a control character or is not UTF-8");
    }
  }
  return undefined;
}

/** Trailers come after the request was judged, so they may not carry what the head was judged by. */
export function checkTrailers(trailers: HeaderList, limits: Limits): Refusal | undefined {
  if (trailers.size > limits.header_count) {
    return overLimit(431, "request_head_too_large", "the request has too many trailers", limits, "header_count");
  }
  const misplaced = trailers.names.find((name) => HEAD_ONLY.has(name));
  return misplaced === undefined ? undefined : malformed(`${misplaced} may not be sent as a trailer`);
}

const HEAD_ONLY: ReadonlySet<string> = new Set([
  "authorization",
  "content-encoding",
  "content-length",
  "content-type",
  "cookie",
  "expect",
  "host",
  "trailer",
]);
