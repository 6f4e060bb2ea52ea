import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const PEERS = join(ROOT, ".cache/bench");

export const KIB = 1024;
export const MIB = 1024 * KIB;

/** Every proxy has one core to itself. The load, the origin and the services share the other. */
export const PROXY_CORE = 1;
export const LOAD_CORE = 0;

export const DOMAIN = "bench.example";
/** The origin answers 401 unless the proxy has put the secret in the request. */
export const API_HOST = `api.${DOMAIN}`;
/** The one host that takes no credential. */
export const OPEN_HOST = `open.${DOMAIN}`;
export const NEW_HOSTS_DOMAIN = `hosts.${DOMAIN}`;
export const SECRET = "tok_9fQ2xVb7LmZ4rT8cKd1WsY6uHn3JeA5gPo0XiR";

/** Fixed ports are safe, since a run has a network namespace of its own. */
export const PORTS = { http1: 8443, http2: 8444, webSocket: 8445 };

/** What the built-in `openshell/regex` looks for. The peers that can run code are given the same. */
export const KEY_PATTERN = "sk-[A-Za-z0-9_-]{16,}";

export function newHosts(count: number): string[] {
  return Array.from({ length: count }, (_, index) => `h${index}.${NEW_HOSTS_DOMAIN}`);
}
