import { DEFAULT_PORT, type Authority } from "../http/authority.ts";
import type { Target } from "../http/target.ts";
import { compileEndpointHost, endpointHostProblem, type HostPattern } from "../policy/host-pattern.ts";
import { compileSelector } from "../policy/selector.ts";

/** Somewhere that a secret may be sent. It allows no traffic by itself. */
export interface Binding {
  readonly text: string;
  readonly host: HostPattern;
  readonly ports: readonly number[];
  readonly coversPath: (canonicalPath: string) => boolean;
}

const HOST_PORT_PATH = /^(?:\[([\da-f:.]+)\]|([^:/]+))(?::(\d{1,5}))?(\/.*)?$/i;

export function makeBinding(host: HostPattern, ports: readonly number[], path = ""): Binding {
  return { text: `${host.text}:${ports.join()}${path}`, host, ports, coversPath: compileSelector(path || "**") };
}

/** Reads `host[:port][/path]`, and throws an error that says what is wrong with anything else. */
export function parseBinding(text: string, allowCleartext = false): Binding {
  const [, address, name, port, path] = HOST_PORT_PATH.exec(text) ?? [];
  const host = address ?? name;
  if (host === undefined) throw new Error('write host[:port][/path] with no scheme, such as "api.shop.example/v2/**"');
  if (port !== undefined && (Number(port) < 1 || Number(port) > 65535)) throw new Error("a port is from 1 to 65535");
  const problem = endpointHostProblem(host);
  if (problem) throw new Error(problem);

  const usualPorts = allowCleartext ? [DEFAULT_PORT.https, DEFAULT_PORT.http] : [DEFAULT_PORT.https];
  return makeBinding(compileEndpointHost(host), port === undefined ? usualPorts : [Number(port)], path);
}

export function reaches(binding: Binding, { host, port }: Authority): boolean {
  return binding.ports.includes(port) && binding.host.matches(host);
}

/** Whether the binding holds however the origin reads the path. */
export function covers({ coversPath }: Binding, target: Target): boolean {
  return coversPath(target.canonical) && target.readings.every(coversPath) && target.splitReadings.every(coversPath);
}
