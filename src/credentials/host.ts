import { Body, type Soon } from "../http/body.ts";
import { INTEGRITY_HEADERS } from "../http/coding.ts";
import type { HeaderList } from "../http/headers.ts";
import type { Limits } from "../http/limits.ts";
import type { Message, MessageFilter, MessageFilters, Request } from "../http/message.ts";
import { Refused, type Refusal } from "../http/refusal.ts";
import type { Trace } from "../http/trace.ts";
import type { Admission, Endpoint } from "../policy/policy.ts";
import type { Bound } from "./held.ts";
import { allowanceOf, injectPayload, type Allowance, type Payload } from "./inject-body.ts";
import { injectHeaders, injectTarget } from "./inject-head.ts";
import * as refusals from "./refusals.ts";
import { Requirement } from "./requirement.ts";
import { Resolver, type Directory } from "./resolver.ts";
import { Scrubber } from "./scrubber.ts";
import { sign, signedWith, withoutSignature } from "./sigv4.ts";
import type { Watchlist } from "./watchlist.ts";

export interface CredentialFilters extends MessageFilters {
  /** Sees each client message before middleware does. `fromClient` replaces no placeholder that this did not see. */
  readonly beforeMiddleware?: MessageFilter | undefined;
  /** For what the origin sends outside messages: pings, pongs and the close reason. It keeps the length. */
  readonly mask: (bytes: Buffer) => Buffer;
}

export interface HostSetup {
  readonly directory: Directory;
  /** The credentials that are bound to this host and port. */
  readonly bound: readonly Bound[];
  /** Unset if the host is sent no secret that it could echo. */
  readonly watchlist: Watchlist | undefined;
  readonly limits: Limits;
}

/** All that credentials do to the traffic of one host and port. */
export class HostCredentials {
  /** Equal across reloads if the same credentials are bound here in the same way. */
  readonly fingerprint: string;
  readonly #setup: HostSetup;
  readonly #required: readonly Bound[];
  readonly #requirement: Requirement | undefined;
  readonly #attached: readonly Bound[];
  readonly #allowances = new WeakMap<Body, Allowance>();

  constructor(setup: HostSetup) {
    const { bound, watchlist } = setup;
    this.#setup = setup;
    this.#required = bound.filter(({ provider }) => provider.requireCredential);
    this.#requirement = this.#required.length > 0 ? new Requirement(bound) : undefined;
    this.#attached = bound.filter(({ credential, slot }) => credential.use === "attach" && slot.recent.length > 0);
    this.fingerprint = JSON.stringify([
      watchlist !== undefined,
      bound.map(({ provider, credential, bindings }) => [
        provider.name,
        credential.name,
        bindings.map(({ text }) => text),
      ]),
    ]);
  }

  /** Runs before middleware, to learn which placeholders the agent itself put in a body that is to be rewritten. */
  prepare(request: Request, endpoint: Endpoint | undefined): Soon<Request | Refusal> {
    if (!endpoint?.credentials.rewriteBody || request.body === Body.none) return request;
    return this.#collect(request)
      .then(({ payload, body }) => {
        this.#allowances.set(body, allowanceOf(payload, new Resolver(this.#setup.directory, request)));
        return { ...request, body };
      })
      .catch(refusalThrown);
  }

  /** `original` is what `prepare` returned, and `screened` is what middleware made of that. */
  inject(original: Request, screened: Request, endpoint: Endpoint | undefined, trace: Trace): Soon<Request | Refusal> {
    const resolver = new Resolver(this.#setup.directory, screened);
    const finish = (request: Request): Request | Refusal => {
      const refusal = this.#unmetRequirement(original, resolver);
      if (refusal) return refusal;
      resolver.report(trace);
      return request;
    };
    try {
      const request = this.#inject(original, screened, endpoint, resolver);
      return request instanceof Promise ? request.then(finish, refusalThrown) : finish(request);
    } catch (error) {
      return refusalThrown(error);
    }
  }

  /** For all that comes back in one exchange. Make it right after `inject`: it remembers the secrets of that moment. */
  scrubber(trace: Trace): Scrubber | undefined {
    const { watchlist, limits } = this.#setup;
    return watchlist && new Scrubber(watchlist, trace, limits);
  }

  webSocket(request: Request, endpoint: Endpoint | undefined, trace: Trace): CredentialFilters {
    const scrubber = this.scrubber(trace);
    const fromOrigin: MessageFilter | undefined =
      scrubber && ((message) => withData(message, scrubber.message(message.data)));
    const mask = (bytes: Buffer): Buffer => scrubber?.message(bytes) ?? bytes;
    const rewrites = endpoint?.credentials.rewriteWebSocket;
    const guarded = endpoint?.credentials.allowUninspected ? undefined : this.#setup.bound[0];
    if (!rewrites && !guarded) return { fromOrigin, mask };

    let allowance: Allowance | undefined;
    const onText =
      (step: (payload: Payload, resolver: Resolver) => Buffer): MessageFilter =>
      (message) => {
        if (message.kind === "binary")
          return guarded ? refusals.uninspected(guarded.provider, "a binary message") : message;
        if (!rewrites) return message;
        try {
          const resolver = new Resolver(this.#setup.directory, request);
          const data = step({ place: "message", bytes: message.data }, resolver);
          resolver.report(trace);
          return withData(message, data);
        } catch (error) {
          return refusalThrown(error);
        }
      };
    return {
      beforeMiddleware: onText((payload, resolver) => {
        allowance = allowanceOf(payload, resolver);
        return payload.bytes;
      }),
      fromClient: onText((payload, resolver) => injectPayload(payload, allowance, resolver)),
      fromOrigin,
      mask,
    };
  }

  /** The verdict on a raw tunnel to this host. */
  opaque(admission: Admission): Refusal | undefined {
    const [bound] = this.#setup.bound;
    if (!bound || admission.endpoints.some(({ credentials }) => credentials.allowUninspected)) return undefined;
    return refusals.uninspected(bound.provider, "a raw tunnel");
  }

  #inject(original: Request, screened: Request, endpoint: Endpoint | undefined, resolver: Resolver): Soon<Request> {
    const accessKey = signedWith(screened.headers);
    const unsigned = accessKey === undefined ? screened.headers : withoutSignature(screened.headers);
    const headers = this.#forOrigin(injectHeaders(unsigned, original.headers, resolver), resolver);
    const target = injectTarget(screened.target, original.target, resolver);
    const request =
      headers === screened.headers && target === screened.target ? screened : { ...screened, headers, target };

    if (accessKey !== undefined) {
      if (accessKey !== signedWith(original.headers)) throw new Refused(refusals.introduced());
      const job = {
        ...this.#setup,
        accessKey: resolver.whole(accessKey, "the authorization header"),
        signing: endpoint?.credentials.signing,
        claimedHash: screened.headers.get("x-amz-content-sha256"),
      };
      return sign(request, job, resolver);
    }
    if (!endpoint?.credentials.rewriteBody || request.body === Body.none) return request;
    return this.#injectBody(request, this.#allowances.get(original.body), resolver);
  }

  #forOrigin(injected: HeaderList, resolver: Resolver): HeaderList {
    let headers = injected;
    for (const bound of this.#attached) {
      if (!resolver.covers(bound)) continue;
      const name = bound.credential.places[0]?.name as string;
      headers = headers.set(name, `${name === "authorization" ? "Bearer " : ""}${resolver.secret(bound).bytes}`);
      resolver.record(bound, "header");
    }
    // A session cookie is someone's credential too. Clients return load balancers' cookies, so it is no reason to refuse.
    if (this.#requirement) headers = headers.without("cookie");
    return this.#setup.watchlist ? headers.set("Accept-Encoding", "identity") : headers;
  }

  async #injectBody(request: Request, allowance: Allowance | undefined, resolver: Resolver): Promise<Request> {
    const { payload, body } = await this.#collect(request);
    const bytes = injectPayload(payload, allowance, resolver);
    if (bytes === payload.bytes) return { ...request, body };
    const headers = request.headers.filter((name) => name !== "trailer" && !INTEGRITY_HEADERS.has(name));
    return { ...request, headers, body: Body.of(bytes) };
  }

  async #collect({ body, headers }: Request): Promise<{ payload: Payload; body: Body }> {
    const { limits } = this.#setup;
    const collected = await body.collect(limits.credential_body_bytes);
    if (collected.kind === "over") {
      throw new Refused(refusals.bodyTooLarge("search for placeholders", limits, "credential_body_bytes"));
    }
    return { payload: { place: "body", bytes: collected.bytes, mediaType: headers.mediaType }, body: collected.body };
  }

  #unmetRequirement(original: Request, resolver: Resolver): Refusal | undefined {
    const [first] = this.#required;
    if (!first) return undefined;
    const foreign = this.#requirement?.foreignPlace(original);
    if (foreign) return refusals.foreignCredential(first.provider, foreign);
    if (resolver.used) return undefined;
    const unmet = this.#required.find((bound) => !bound.provider.allowAnonymous && resolver.covers(bound));
    return unmet && refusals.missingCredential(unmet.provider);
  }
}

function withData(message: Message, data: Buffer): Message {
  return data === message.data ? message : { kind: message.kind, data };
}

function refusalThrown(error: unknown): Refusal {
  if (error instanceof Refused) return error.refusal;
  throw error;
}
