import type { RequestHead } from "../http/message.ts";
import type { Attempt, Refusal } from "../http/refusal.ts";
import { checkAddresses } from "./check-addresses.ts";
import type { CompiledEndpoint } from "./endpoint.ts";
import type { Scope } from "./hearing.ts";
import { judgeAttempt } from "./judge-attempt.ts";
import { judgeRequest } from "./judge.ts";
import type { Admission, Allowed, Verdict, Visit } from "./policy.ts";
import { Pool } from "./pool.ts";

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

  constructor(visit: Visit, endpoints: readonly [CompiledEndpoint, ...CompiledEndpoint[]], pool = new Pool(endpoints)) {
    // Endpoints that can meet here were made to agree on `tls`, `tcp` and `allowed_ips` when the policy loaded.
    const [first] = endpoints;
    const { inspecting } = pool;
    this.policy = first.entry;
    this.endpoints = endpoints;
    this.skipTls = first.skipTls;
    this.inspected = inspecting.length > 0 && !first.skipTls;
    this.tcp = first.protocol === "tcp";
    this.named = endpoints.some((endpoint) => endpoint.host);
    this.restrictsAddresses = first.allowedIps.length > 0;
    this.#scope = { visit, entry: first.entry, pool };
    const rule = { entry: first.entry, file: first.place.file, line: first.place.line };
    this.#unjudged = inspecting.length > 0 ? undefined : { kind: "allow", endpoint: first, rule };
  }

  get fingerprint(): string {
    return this.#scope.pool.fingerprint;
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
