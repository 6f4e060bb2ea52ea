import { isIP } from "node:net";

/** A destination in its one canonical spelling: the value that is matched, resolved, certified and logged. */
export interface Authority {
  /** Lower case, without brackets or a trailing dot. An IP address is in its shortest standard form. */
  readonly host: string;
  readonly port: number;
}

export type Scheme = "http" | "https";

export const DEFAULT_PORT: Readonly<Record<Scheme, number>> = { http: 80, https: 443 };

const NAME = /^[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*$/;
const ENDS_IN_NUMBER = /(?:^|\.)(?:\d+|0x[0-9a-f]*)$/;
const IPV4_MAPPED = /^::ffff:([0-9a-f]{1,4}):([0-9a-f]{1,4})$/;
const HOST_AND_PORT = /^(?:\[([^\]]*:[^\]]*)\]|([^:]+))(?::(\d{1,5}))?$/;

/** The canonical form of a name or an unbracketed address, or undefined if it is neither. */
export function canonicalHost(text: string): string | undefined {
  // Checked before lower-casing, which would fold some non-ASCII letters into ASCII ones.
  if (!/^[\w.:-]{1,254}$/.test(text)) return undefined;
  if (text.includes(":")) return canonicalIpv6(text);

  const name = (text.endsWith(".") ? text.slice(0, -1) : text).toLowerCase();
  if (name.length > 253 || !NAME.test(name)) return undefined;
  // Resolvers read `0x7f.1` and `2130706433` as addresses, so they must be judged as addresses.
  return ENDS_IN_NUMBER.test(name) ? urlHostname(name) : name;
}

function canonicalIpv6(text: string): string | undefined {
  const address = urlHostname(`[${text}]`)?.slice(1, -1);
  const mapped = address === undefined ? null : IPV4_MAPPED.exec(address);
  return mapped ? urlHostname(`0x${mapped[1]}${mapped[2]?.padStart(4, "0")}`) : address;
}

function urlHostname(host: string): string | undefined {
  const url = `http://${host}`;
  return URL.canParse(url) ? new URL(url).hostname : undefined;
}

/** Reads `host`, `host:port` or `[v6]:port`. Without a default, the port is required. */
export function parseAuthority(text: string, defaultPort?: number): Authority | undefined {
  const parts = HOST_AND_PORT.exec(text);
  if (!parts) return undefined;
  const host = canonicalHost(parts[1] ?? parts[2] ?? "");
  const port = parts[3] === undefined ? defaultPort : Number(parts[3]);
  return host !== undefined && port !== undefined && port >= 1 && port <= 65535 ? { host, port } : undefined;
}

/** `host:port`. With a scheme, its default port is left out, as in a URL or a `Host` header. */
export function formatAuthority({ host, port }: Authority, scheme?: Scheme): string {
  const name = host.includes(":") ? `[${host}]` : host;
  return scheme !== undefined && port === DEFAULT_PORT[scheme] ? name : `${name}:${port}`;
}

export function sameAuthority(a: Authority, b: Authority): boolean {
  return a.host === b.host && a.port === b.port;
}

export function isAddress(host: string): boolean {
  return isIP(host) !== 0;
}

/** For a canonical host. */
export function isLoopback(host: string): boolean {
  return host === "::1" || (host.startsWith("127.") && isAddress(host));
}

/** For a canonical host: whether a listener on it takes connections on every interface. */
export function isUnspecified(host: string): boolean {
  return host === "0.0.0.0" || host === "::";
}
