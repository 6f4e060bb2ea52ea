import { existsSync, readFileSync } from "node:fs";
import { hostname } from "node:os";

export const RESOLVER_ADDRESS = "127.0.0.53";

/** The files under `/etc` that differ inside, so that every name but the machine's own comes to the proxy's resolver. */
export function systemFiles(): Map<string, string> {
  const files = new Map([
    ["/etc/resolv.conf", `nameserver ${RESOLVER_ADDRESS}\n`],
    ["/etc/hosts", `127.0.0.1 localhost ${hostname()}\n::1 localhost\n`],
  ]);
  const services = "/etc/nsswitch.conf";
  if (existsSync(services)) {
    files.set(services, readFileSync(services, "utf8").replace(/^hosts:.*$/m, "hosts: files dns"));
  }
  return files;
}
