import { createHash } from "node:crypto";
import type { RequestHead } from "../http/message.ts";
import type { Attempt, Refusal } from "../http/refusal.ts";
import { checkAddresses } from "./check-addresses.ts";
import { bySpecificity, type CompiledEndpoint } from "./endpoint.ts";
import type { Scope } from "./hearing.ts";
import { judgeAttempt } from "./judge-attempt.ts";
import { judgeRequest } from "./judge.ts";
import type { Admission, Allowed, Verdict, Visit } from "./policy.ts";

/** An admission: whatever can be worked out once for all the requests of a connection. */
export class Connection implements Admission {
  readonly kind = "admission";
  readonly policy: string;
  readonly endpoints: readonly [CompiledEndpoint, ...CompiledEndpoint[]];
  readonly skipTls: boolean;
  readonly inspected: boolean;
  readonly tcp: boolean;
  readonly named: boolean;
  readonly restrictsAddresses: boolean;
  readonly #scope: Scope;
  /** The verdict on every request, where no endpoint has rules. */
  readonly #unjudged: Allowed | undefined;
  #fingerprint: string | undefined;

  constructor(visit: Visit, endpoints: readonly [CompiledEndpoint, ...CompiledEndpoint[]]) {
    // Endpoints that can meet here were made to agree on `tls`, `tcp` and `allowed_ips` when the policy loaded.
    const [first] = endpoints;
    const inspecting = bySpecificity(endpoints);
    this.policy = first.entry;
    this.endpoints = endpoints;
    this.skipTls = first.skipTls;
    this.inspected = inspecting.length > 0 && !first.skipTls;
    this.tcp = first.protocol === "tcp";
    this.named = endpoints.some((endpoint) => endpoint.host);
    this.restrictsAddresses = first.allowedIps.length > 0;
    this.#scope = {
      visit,
      entry: first.entry,
      endpoints: inspecting,
      denying: inspecting.filter(({ spec }) => spec.deny_rules?.length),
      readsQuery: inspecting.some(({ allow, deny }) => allow.http.some(hasQuery) || deny.http.some(hasQuery)),
    };
    const rule = { entry: first.entry, file: first.place.file, line: first.place.line };
    this.#unjudged = inspecting.length > 0 ? undefined : { kind: "allow", endpoint: first, rule };
  }

  get fingerprint(): string {
    return (this.#fingerprint ??= createHash("sha256")
      .update([...new Set(this.endpoints.map(meaning))].sort().join())
      .digest("base64"));
  }

  checkAddresses(addresses: readonly string[]): Refusal | undefined {
    return checkAddresses(this.#scope.visit, this.endpoints, addresses);
  }

  judge(request: RequestHead): Verdict {
    return this.#unjudged ?? judgeRequest(this.#scope, request);
  }

  judgeAttempt(attempt: Attempt): "allowed" | "missing" | "denied" {
    return this.#unjudged ? "allowed" : judgeAttempt(this.#scope, attempt);
  }
}

function hasQuery(rule: { query: readonly unknown[] }): boolean {
  return rule.query.length > 0;
}

/** Leaves out how the destination is written, and spells out the defaults that files often state. */
function meaning({ spec, host, protocol, enforced, skipTls }: CompiledEndpoint): string {
  const { host: _host, port: _port, ports: _ports, protocol: _protocol, enforcement: _mode, tls: _tls, ...rest } = spec;
  return JSON.stringify([host?.literal, protocol, enforced, skipTls, rest]);
}
