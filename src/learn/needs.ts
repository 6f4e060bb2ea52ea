import { formatAuthority, type Authority } from "../http/authority.ts";
import { isLasting, type Caller } from "../http/caller.ts";
import type { Attempt } from "../http/refusal.ts";
import { whyUngrantable } from "../policy/grant.ts";
import { LOCAL_NAMES } from "../policy/hints.ts";
import type { Admission, Policy, Visit } from "../policy/policy.ts";
import { foldPath } from "./fold.ts";
import type { Denial } from "./log.ts";
import type { Omissions } from "./omissions.ts";
import { admissionOf, namesHost, refusingEncodedSlash } from "./standing.ts";

/** An agent writes the log, so one round takes only so much from it. The next round takes more. */
const MOST_NEEDS = 2000;
const MOST_ATTEMPTS_EACH = 1000;
const MOST_ATTEMPT_CHARACTERS = 512 * 1024;
const MOST_STOPPED = 10_000;
export const LEFT_FOR_LATER = "more than one round can take; learn again once this one is saved";

/** A name lookup does not say which port it was for. */
const LIKELY_PORT = 443;
const METADATA_NAMES = /^(?:metadata(?:\.google\.internal|\.goog)?|instance-data(?:\..*\.internal)?)$/;

const NEVER_LEARNED: Readonly<Record<string, string>> = {
  address: "it leads to an address that the policy does not reach",
  deny_rule: "a deny rule refused it",
  middleware_denial: "middleware refused it",
  middleware_failure: "middleware failed",
  credential: "a credential could not be used there",
  authority: "the request named another host than its tunnel",
  protocol: "the request did not keep to the endpoint's protocol",
  limit: "it was past a limit",
};

/** What one program still lacks at one destination. With no attempts, it lacks the connection itself. */
export interface Need {
  readonly authority: Authority;
  readonly caller: Caller | undefined;
  /** One for each rule that is missing. */
  readonly attempts: readonly Attempt[];
  /** Paths that were refused for holding `%2F`. */
  readonly encodedSlashes: readonly string[];
}

interface Tally {
  readonly visit: Visit;
  /** Undefined if the program may not connect yet. */
  readonly admission: Admission | undefined;
  /** As if the program were in every entry, so that a deny rule for one program is not learned away for another. */
  readonly everyEntry: Admission | undefined;
  readonly attempts: Map<string, Attempt>;
  readonly encodedSlashes: Map<string, string>;
  /** The connection itself was refused, and still would be. */
  connects: boolean;
}

export interface Surroundings {
  /** The names given to `--resolve`. */
  readonly pinned: Iterable<string>;
}

/** Boils a stream of denials down to what the policy lacks today. Its memory does not grow with the log. */
export class Needs {
  readonly #policy: Policy;
  readonly #pinned: ReadonlySet<string>;
  readonly #omissions: Omissions;
  readonly #tallies = new Map<string, Tally>();
  readonly #lookups = new Set<string>();
  readonly #stoppedByAddress = new Set<string>();
  readonly #stoppedByMiddleware = new Set<string>();
  #characters = 0;

  constructor(policy: Policy, { pinned }: Surroundings, omissions: Omissions) {
    this.#policy = policy;
    this.#pinned = new Set(pinned);
    this.#omissions = omissions;
  }

  add(denial: Denial): void {
    const { cause, host, port, caller, method, path, attempts } = denial;
    const authority = { host, port: port ?? LIKELY_PORT };
    const encodedSlash = cause === "protocol" && path?.includes("%2F");

    const obstacle = this.#obstacle(authority, caller) ?? (encodedSlash ? undefined : NEVER_LEARNED[cause]);
    if (obstacle) {
      this.#omissions.add(authority, obstacle);
      if (cause === "address" && this.#stoppedByAddress.size < MOST_STOPPED) this.#stoppedByAddress.add(host);
      if (cause === "middleware_denial" && method && path && this.#stoppedByMiddleware.size < MOST_STOPPED) {
        this.#stoppedByMiddleware.add(requestKey(authority, method, path));
      }
    } else if (port === undefined) {
      if (cause === "host") this.#addLookup(authority);
    } else if (caller?.kind === "unknown" && !isLasting(caller.reason) && !this.#policy.ignoreBinaries) {
      // A job that fails drops its other connections, and those must not earn a rule for every program.
      this.#omissions.add(authority, "the program could not be identified that time; run the job again");
    } else if (attempts || encodedSlash) {
      this.#addDenial({ policy: this.#policy, authority, caller }, attempts, encodedSlash ? path : undefined);
    }
  }

  list(): Need[] {
    const needs: Need[] = [];
    for (const { visit, connects, ...tally } of this.#tallies.values()) {
      const { authority, caller } = visit;
      // Naming the host exactly would let it reach a private address that a wildcard kept it from.
      if (this.#stoppedByAddress.has(authority.host) && !namesHost(visit)) continue;
      const attempts = [...tally.attempts.values()].filter((attempt) => {
        return (
          attempt.protocol !== "rest" ||
          !this.#stoppedByMiddleware.has(requestKey(authority, attempt.method, attempt.path))
        );
      });
      const encodedSlashes = [...tally.encodedSlashes.values()];
      if (attempts.length + encodedSlashes.length > 0 || connects) {
        needs.push({ authority, caller, attempts, encodedSlashes });
      }
    }

    const dialled = new Set(needs.map(({ authority }) => authority.host));
    for (const host of this.#lookups) {
      if (dialled.has(host) || this.#stoppedByAddress.has(host)) continue;
      needs.push({ authority: { host, port: LIKELY_PORT }, caller: undefined, attempts: [], encodedSlashes: [] });
    }
    // Parents first, since what a program is given also covers its children.
    return needs.sort((a, b) => depthOf(a.caller) - depthOf(b.caller));
  }

  #obstacle(authority: Authority, caller: Caller | undefined): string | undefined {
    const { host } = authority;
    if (caller?.kind === "changed") return "the program changed while the proxy ran";
    if (whyUngrantable(authority) || METADATA_NAMES.test(host)) return "no policy may allow this address or port";
    const isLocal = LOCAL_NAMES.has(host) || host.endsWith(".localhost");
    return isLocal && !this.#pinned.has(host) ? "it names this machine, which needs --resolve" : undefined;
  }

  #addLookup(authority: Authority): void {
    const { host } = authority;
    // Programs look up their own machine's name, and other such bare words, without meaning to connect.
    if (!host.includes(".") || this.#lookups.has(host) || this.#policy.portsFor(host).length > 0) return;
    if (this.#lookups.size < MOST_NEEDS) this.#lookups.add(host);
    else this.#omissions.add(authority, LEFT_FOR_LATER);
  }

  #addDenial(visit: Visit, attempts: readonly Attempt[] | undefined, slashedPath: string | undefined): void {
    const { policy, authority, caller } = visit;
    const programs =
      caller?.kind === "program" && !policy.ignoreBinaries ? [caller.executable, ...caller.ancestors] : [];
    const key = [formatAuthority(authority), ...programs].join("\0");
    const known = this.#tallies.get(key);
    if (!known && this.#tallies.size === MOST_NEEDS) return this.#omissions.add(authority, LEFT_FOR_LATER);

    const tally = known ?? {
      visit,
      admission: admissionOf(visit),
      everyEntry: admissionOf(visit, policy.poolAt(authority)),
      attempts: new Map(),
      encodedSlashes: new Map(),
      connects: false,
    };
    tally.connects ||= attempts?.length === 0 && !tally.admission;
    for (const attempt of attempts ?? []) this.#addAttempt(tally, attempt);
    if (slashedPath && refusingEncodedSlash(visit, slashedPath).length > 0) {
      this.#keep(tally, tally.encodedSlashes, foldPath(slashedPath), slashedPath);
    }
    // What an earlier round has met takes no room, so the next one gets further through the same log.
    if (tally.connects || tally.attempts.size + tally.encodedSlashes.size > 0) this.#tallies.set(key, tally);
  }

  #addAttempt(tally: Tally, attempt: Attempt): void {
    const key = JSON.stringify({ ...attempt, path: foldPath(attempt.path) });
    if (tally.attempts.has(key) || tally.admission?.judgeAttempt(attempt) === "allowed") return;
    if (tally.everyEntry?.judgeAttempt(attempt) === "denied") {
      this.#omissions.add(tally.visit.authority, NEVER_LEARNED.deny_rule as string);
    } else {
      this.#keep(tally, tally.attempts, key, attempt);
    }
  }

  #keep<T>(tally: Tally, kept: Map<string, T>, key: string, value: T): void {
    if (kept.has(key)) return;
    if (kept.size === MOST_ATTEMPTS_EACH || this.#characters + key.length > MOST_ATTEMPT_CHARACTERS) {
      return this.#omissions.add(tally.visit.authority, LEFT_FOR_LATER);
    }
    this.#characters += key.length;
    kept.set(key, value);
  }
}

function requestKey(authority: Authority, method: string, path: string): string {
  return `${formatAuthority(authority)} ${method} ${foldPath(path)}`;
}

function depthOf(caller: Caller | undefined): number {
  return caller?.kind === "program" ? caller.ancestors.length : 0;
}
