const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });

const CAUSES = {
  host: "host not in the policy",
  port: "port not in the policy",
  binary: "program not allowed",
  address: "address not allowed",
  rule: "no rule allows it",
  deny_rule: "a deny rule matches",
  protocol: "protocol not allowed",
  authority: "names another host",
  client: "client not authorised",
  malformed: "malformed",
  limit: "past a limit",
  middleware_denial: "denied by middleware",
  middleware_failure: "middleware failed",
  credential: "credential refused",
  reload: "revoked by a reload",
  upstream: "origin failed",
  disconnect: "client hung up",
  unavailable: "proxy unavailable",
  internal: "fault in the proxy",
};

export function cause(code) {
  return CAUSES[code] ?? code;
}

export function clock(time) {
  return CLOCK.format(time);
}

export function count(number) {
  return number.toLocaleString();
}

export function size(bytes) {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1);
  const value = bytes / 1000 ** power;
  return `${value.toFixed(power > 0 && value < 10 ? 1 : 0)} ${units[power]}`;
}

export function duration(milliseconds) {
  if (milliseconds < 10) return `${milliseconds.toFixed(1)} ms`;
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  if (milliseconds < 60_000) return `${(milliseconds / 1000).toFixed(1)} s`;
  return `${Math.round(milliseconds / 60_000)} min`;
}

export function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}
