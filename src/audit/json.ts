// Events as OCSF JSON. Every request writes two, so lines are spliced from parts that are serialised once.
import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { type Authority, isAddress } from "../http/authority.ts";
import type { Caller, Client } from "../http/caller.ts";
import type { Refusal } from "../http/refusal.ts";
import type { Trace } from "../http/trace.ts";
import { type AuditEvent, type CredentialNote, type Format, policyName } from "./event.ts";
import { OCSF_VERSION, TYPE } from "./ocsf.ts";
import { asciiJson, escapeJson, members } from "./text.ts";

export class JsonFormat implements Format {
  readonly #sandboxId: string;
  readonly #hostname = hostname();
  readonly #app: string;
  readonly #leanMetadata: string;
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
    this.#leanMetadata = openMetadata(["host", "container"]);
    this.#metadata = openMetadata(["host", "container", "security_control"]);
    this.#networkMetadata = openMetadata(["host", "container", "security_control", "network_proxy"]);
  }

  /** Names the listener in the network events that follow. The first one stays. */
  listening(ip: string, port: number): void {
    this.#proxyEndpoint ||= members({ proxy_endpoint: { ip, port } });
  }

  line(event: AuditEvent): string {
    const { type, trace, refusal } = event;
    if (trace && event.code === "end" && !refusal) return this.#cleanEnd(event, trace);
    const network = type.family === "HTTP" || type.family === "NET";

    let line = this.#head(event, network ? this.#networkMetadata : this.#metadata);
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

  /** Half of all events. It repeats only who and where, and leaves the rest to the decision of the same id. */
  #cleanEnd(event: AuditEvent, trace: Trace): string {
    let line = this.#head(event, this.#leanMetadata) + this.#source(trace.client);
    if (trace.authority) line += `,"dst_endpoint":{"domain":"${hostAndPort(trace.authority)}`;
    if (event.type.family === "HTTP" && trace.status === undefined) line += ',"http_request":{}';
    return `${line}${totals(event, trace)}}\n`;
  }

  #head({ type, outcome, message, code, trace }: AuditEvent, metadata: string): string {
    const head = `${this.#now()}${type.json}${outcome.json},"message":"${escapeJson(message)}"${metadata}`;
    const ids = `${++this.#sequence}","event_code":"${code}`;
    return trace ? `${head}${ids}","correlation_uid":"${trace.id}"}` : `${head}${ids}"}`;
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

/** The end of an object that names a host. A name lookup has no port. */
function hostAndPort({ host, port }: Authority): string {
  return port > 0 ? `${escapeJson(host)}","port":${port}}` : `${escapeJson(host)}"}`;
}

/** Where the traffic went, and what decided on it. */
function traffic(event: AuditEvent, trace: Trace): string {
  const { authority, path } = trace;
  const place = authority ? hostAndPort(authority) : "";
  let json = authority ? `,"dst_endpoint":{"domain":"${place}` : "";
  if (event.type.family === "HTTP") {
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
  return event.code === "end" ? json + totals(event, trace) : json;
}

function totals({ type }: AuditEvent, { status, bytesOut, bytesIn, milliseconds }: Trace): string {
  const response = type.family === "HTTP" && status !== undefined ? `,"http_response":{"code":${status}}` : "";
  return `${response},"traffic":{"bytes_out":${bytesOut},"bytes_in":${bytesIn}},"duration":${Math.round(milliseconds)}`;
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
