import type { HostCredentials } from "../credentials/host.ts";
import { sameAuthority, type Authority } from "../http/authority.ts";
import type { Soon } from "../http/body.ts";
import type { Caller } from "../http/caller.ts";
import type { RequestHead } from "../http/message.ts";
import type { Refusal } from "../http/refusal.ts";
import type { Identifier } from "../identity/identifier.ts";
import type { Chain } from "../middleware/chain.ts";
import type { Admission, Policy } from "../policy/policy.ts";
import type { Route, Router } from "../upstream/router.ts";
import type { Exchange, Link } from "./exchange.ts";
import type { Snapshot } from "./snapshot.ts";

/** What one snapshot says about one program's traffic to one host and port. */
export interface Destination {
  readonly kind: "destination";
  readonly snapshot: Snapshot;
  readonly authority: Authority;
  readonly caller: Caller | undefined;
  readonly admission: Admission;
  readonly chain: Chain | undefined;
  readonly credentials: HostCredentials;
  /** Found only once something has been allowed, so that a refused name is never looked up. */
  route: Route | undefined;
}

export interface GateOptions {
  readonly identifier: Identifier;
  readonly router: Router;
  readonly ignoreBinaries: boolean;
  /** Someone is watching which program sends what, so every caller is identified. */
  readonly showsCallers: boolean;
}

/** Decides where a connection may go: by host, port and program first, and then by address. */
export class Gate {
  snapshot: Snapshot;
  readonly #options: GateOptions;

  constructor(snapshot: Snapshot, options: GateOptions) {
    this.snapshot = snapshot;
    this.#options = options;
  }

  /** `request` only makes the hint of a refusal more exact. */
  admit({ link, trace }: Exchange, authority: Authority, request?: RequestHead): Soon<Destination | Refusal> {
    const known = link.destination;
    if (known?.snapshot === this.snapshot && sameAuthority(known.authority, authority)) {
      trace.caller = known.caller;
      trace.policy = known.admission.policy;
      return known;
    }
    return this.#admitAfresh(link, authority, request).then(({ caller, outcome }) => {
      trace.caller = caller;
      if (outcome.kind === "refusal") return outcome;
      trace.policy = outcome.admission.policy;
      return (link.destination = outcome);
    });
  }

  route(destination: Destination): Soon<Route | Refusal> {
    const { route, authority, admission } = destination;
    if (route && Date.now() < route.expires) return route;
    return this.#options.router
      .route(authority, admission)
      .then((found) => (found.kind === "route" ? (destination.route = found) : found));
  }

  /** Whether traffic that was let through to `before` meets the same middleware, credentials and address rules. */
  sameTreatment(before: Destination, next: Destination, route: Route | undefined): boolean {
    return (
      before.chain?.fingerprint === next.chain?.fingerprint &&
      before.credentials.fingerprint === next.credentials.fingerprint &&
      !(route && this.#options.router.check(next.authority, route.addresses, next.admission))
    );
  }

  async #admitAfresh(
    link: Link,
    authority: Authority,
    request: RequestHead | undefined,
  ): Promise<{ caller: Caller | undefined; outcome: Destination | Refusal }> {
    let caller = link.caller && (await link.caller);
    for (;;) {
      const { snapshot } = this;
      const chain = snapshot.chains.select(authority.host);
      if (!caller && this.#wantsCaller(snapshot.policy, authority, chain)) {
        caller = await (link.caller ??= this.#options.identifier.identify(link.socket));
        continue;
      }
      const admission = snapshot.policy.admit(authority, caller, request);
      if (admission.kind === "refusal") return { caller, outcome: admission };
      const credentials = snapshot.bindings.select(authority);
      return {
        caller,
        outcome: { kind: "destination", snapshot, authority, caller, admission, chain, credentials, route: undefined },
      };
    }
  }

  #wantsCaller(policy: Policy, authority: Authority, chain: Chain | undefined): boolean {
    const { ignoreBinaries, showsCallers } = this.#options;
    if (policy.needsCaller(authority) || (showsCallers && !ignoreBinaries)) return true;
    // A refusal names the program too, so that its hint and `learn` can grant no more than is needed.
    if (policy.endpointsFor(authority, undefined).length === 0) return !ignoreBinaries;
    return chain?.needsCaller ?? false;
  }
}
