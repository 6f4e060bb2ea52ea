// Events as OCSF JSON. Every request writes two, so lines are spliced from parts that are serialised once.
import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { isAddress } from "../http/authority.ts";
import type { Caller, Client } from "../http/caller.ts";
import type { Refusal } from "../http/refusal.ts";
import type { Trace } from "../http/trace.ts";
import { type AuditEvent, type CredentialNote, type Format, policyName } from "./event.ts";
import { OCSF_VERSION, TYPE } from "./ocsf.ts";
import { asciiJson, escapeJson, members } from "./text.ts";

const PROFILES = ["security_control", "container", "host"];

export class JsonFormat implements Format {
  readonly #sandboxId: string;
  readonly #hostname = hostname();
  readonly #app: string;
  readonly #metadata: string;
  readonly #networkMetadata: string;
  readonly #clients = new WeakMap<Client, string>();
  readonly #callers = new WeakMap<Caller, string>();
  #proxyEndpoint = "";
  #sequence = 0;
  #time = 0;
  #opening = "";

  constructor(sandboxId: string, version: string) {
    const product = { name: "Sallyport", vendor_name: "Sallyport", version };
    // An event's id is this run's id and a count, so a reader can tell that no line is missing.
    const run = randomUUID();
    const openMetadata = (profiles: string[]): string =>
      members({ metadata: { version: OCSF_VERSION, product, profiles, uid: `${run}:` } }).slice(0, -'"}'.length);
    this.#sandboxId = sandboxId;
    this.#app = members({ app: product });
    this.#metadata = openMetadata(PROFILES);
    this.#networkMetadata = openMetadata([...PROFILES, "network_proxy"]);
  }

  /** Names the listener in the network events that follow. The first one stays. */
  listening(ip: string, port: number): void {
    this.#proxyEndpoint ||= members({ proxy_endpoint: { ip, port } });
  }

  line(event: AuditEvent): string {
    const { type, trace, refusal } = event;
    const network = type.family === "HTTP" || type.family === "NET";

    let line = `${this.#now()}${type.json}${event.outcome.json},"message":"${escapeJson(event.message)}"`;
    line += `${network ? this.#networkMetadata : this.#metadata}${++this.#sequence}","event_code":"${event.code}`;
    line += trace ? `","correlation_uid":"${trace.id}"}` : '"}';

    const client = trace?.client ?? event.client;
    line += network && client ? this.#source(client) : members(this.#device(client));
    if (network) line += this.#proxyEndpoint;
    if (trace?.caller) line += this.#actor(trace.caller);
    if (trace && network) line += traffic(event, trace);
    if (refusal) line += members({ status_code: refusal.error, status_detail: refusal.reason ?? refusal.detail });

    if (type.family === "LIFECYCLE") line += this.#app;
    if (event.finding) line += members({ finding_info: event.finding });
    if (event.state) line += members({ state_id: event.state.id, state: event.state.label });
    if (event.attributes) line += members(event.attributes);
    return line + unmapped(event);
  }

  #now(): string {
    const time = Date.now();
    if (time !== this.#time) {
      this.#time = time;
      this.#opening = `{"time":${time}`;
    }
    return this.#opening;
  }

  #device(client: Client | undefined): object {
    const container = { uid: client?.sandboxId ?? this.#sandboxId };
    return { device: { type_id: 1, hostname: this.#hostname, container } };
  }

  #source(client: Client): string {
    let json = this.#clients.get(client);
    if (json === undefined) {
      // A socket that closed at once has no address left to report.
      const source = isAddress(client.address) ? { ip: client.address, port: client.port } : { name: "unknown" };
      json = members({ ...this.#device(client), src_endpoint: source });
      this.#clients.set(client, json);
    }
    return json;
  }

  #actor(caller: Caller): string {
    if (caller.kind !== "program") return "";
    let json = this.#callers.get(caller);
    if (json === undefined) {
      // The schema requires a process id, and those of ancestors are not known.
      const parent = caller.ancestors.reduceRight<object | undefined>(
        (above, name) => ({ name, pid: 0, parent_process: above }),
        undefined,
      );
      json = members({ actor: { process: { name: caller.executable, pid: caller.pid, parent_process: parent } } });
      this.#callers.set(caller, json);
    }
    return json;
  }
}

/** Where the traffic went, what decided on it and, at its end, how much there was. */
function traffic(event: AuditEvent, trace: Trace): string {
  const { authority, path } = trace;
  const http = event.type.family === "HTTP";
  let json = "";
  let place = "";
  if (authority) {
    // A name lookup has no port.
    place =
      authority.port > 0
        ? `${escapeJson(authority.host)}","port":${authority.port}}`
        : `${escapeJson(authority.host)}"}`;
    json = `,"dst_endpoint":{"domain":"${place}`;
  }
  if (http) {
    const method = event.type === TYPE.otherMethod ? "" : `"http_method":"${trace.method}"`;
    if (authority && path !== undefined) {
      const url = `"url":{"scheme":"${trace.scheme ?? "http"}","path":"${escapeJson(path)}","hostname":"${place}`;
      json += `,"http_request":{${method}${method ? "," : ""}${url}}`;
    } else {
      json += `,"http_request":{${method}}`;
    }
  }
  if (event.engine !== undefined) {
    json += `,"firewall_rule":{"name":"${escapeJson(policyName(trace, event.refusal))}","type":"${event.engine}`;
    json += trace.rule ? `","uid":"${escapeJson(trace.rule.file)}:${trace.rule.line}"}` : '"}';
  }
  if (event.code === "end") {
    if (http && trace.status !== undefined) json += `,"http_response":{"code":${trace.status}}`;
    json += `,"traffic":{"bytes_out":${trace.bytesOut},"bytes_in":${trace.bytesIn}},"duration":${Math.round(trace.milliseconds)}`;
  }
  return json;
}

/** The last member of an event, and the end of its line. */
function unmapped(event: AuditEvent): string {
  const { trace } = event;
  if (!trace) return event.unmapped ? `,"unmapped":${asciiJson(event.unmapped)}}\n` : "}\n";

  let json = `,"unmapped":{"trace_kind":"${trace.kind}"`;
  if (event.type === TYPE.otherMethod) json += members({ http_method: trace.method });
  if (trace.operations !== undefined) json += `,"operations":"${escapeJson(trace.operations)}"`;
  if (event.credentials) json += credentialUses(event.credentials);
  if (event.refusal) json += refusalFacts(event.refusal, trace.caller);
  if (event.unmapped) json += members(event.unmapped);
  return `${json}}}\n`;
}

function credentialUses(notes: readonly CredentialNote[]): string {
  let json = "";
  for (const { provider, action, place, count } of notes) {
    json += json ? "," : ',"credentials":[';
    json += `{"provider":"${escapeJson(provider)}","action":"${action}","place":"${place}","count":${count}}`;
  }
  return `${json}]`;
}

function refusalFacts(refusal: Refusal, caller: Caller | undefined): string {
  return members({
    cause: refusal.cause,
    attempts: refusal.attempts,
    unidentified: caller?.kind === "unknown" ? caller.reason : undefined,
    changed_binary: caller?.kind === "changed" ? caller.path : undefined,
  });
}
