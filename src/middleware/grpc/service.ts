import type { Limits } from "../../http/limits.ts";
import type { Notify } from "../../http/notice.ts";
import type { Operation } from "../../http/trace.ts";
import * as wire from "../generated/messages.ts";
import type { Registration } from "../registration.ts";
import type { TokenSigner } from "../signer.ts";
import { type Dialect, type Middleware, type StageFactory, StageFailure } from "../stage.ts";
import { encodedSize, type Init } from "../wire/codec.ts";
import { type Method, METHODS } from "../wire/methods.ts";
import { toStruct } from "../wire/values.ts";
import { Channel, type SystemRoots } from "./channel.ts";
import type { Peer } from "./envelope.ts";
import { requestHooks, responseHooks } from "./hooks.ts";
import { legacyRequests } from "./legacy-request.ts";
import { legacyResponses } from "./legacy-response.ts";
import { introduction, readManifest } from "./manifest.ts";
import { webSocketSessions } from "./websocket.ts";

const MAX_CONFIG_BYTES = 64 * 1024;

export interface ServiceOptions {
  readonly signer: TokenSigner;
  readonly sandboxId: string;
  readonly version: string;
  readonly limits: Limits;
  readonly notify: Notify;
  readonly systemRoots?: SystemRoots;
}

/** A registered gRPC service, of either generation. */
export class Service implements Middleware {
  readonly name: string;
  readonly endpoint: string;
  readonly dialect: Dialect;
  readonly bindings: Middleware["bindings"];

  readonly #channel: Channel;
  readonly #timeoutMs: number;
  readonly #idleMs: number;

  private constructor(channel: Channel, registration: Registration, manifest: wire.MiddlewareManifest, limits: Limits) {
    ({ dialect: this.dialect, bindings: this.bindings } = readManifest(manifest, registration));
    this.name = registration.name;
    this.endpoint = registration.grpc_endpoint;
    this.#channel = channel;
    this.#timeoutMs = registration.timeout;
    this.#idleMs = limits.middleware_idle_timeout_ms;
  }

  /** Connects and reads the manifest. Throws an error that tells the operator what is wrong. */
  static async connect(registration: Registration, options: ServiceOptions): Promise<Service> {
    const { signer, limits, notify } = options;
    const { name, audience } = registration;
    if (audience === signer.issuer) throw new Error(`its audience must differ from the issuer, ${signer.issuer}`);
    const tokens = registration.allow_insecure_transport ? undefined : signer.tokens(audience);
    // Made now, so that loading the signer is not taken out of a call's time.
    await Promise.all([tokens?.(undefined), tokens?.(options.sandboxId)]);

    const channel = await Channel.open(registration, tokens, options.systemRoots);
    try {
      await channel.connect(limits.middleware_connect_timeout_ms);
      const request = { gateway: introduction(options.version) };
      const manifest = await ask(channel, METHODS.describe, request, registration.timeout);
      const service = new Service(channel, registration, manifest, limits);
      if (tokens) {
        // As OpenShell's supervisor does. A refusal is only a sign of trouble: the service may still take traffic.
        await ask(channel, METHODS.describe, request, registration.timeout, options.sandboxId).catch(() => {
          const message = `middleware service ${name} failed Describe with the token that traffic will carry`;
          notify({ kind: "warning", message });
        });
      }
      for (const message of warnings(registration, service)) notify({ kind: "warning", message });
      notify({ kind: "service", name, up: true });
      channel.watch((up) => notify({ kind: "service", name, up }));
      return service;
    } catch (error) {
      await channel.close();
      throw error;
    }
  }

  get up(): boolean {
    return this.#channel.up;
  }

  async configure(settings: Readonly<Record<string, unknown>>): Promise<StageFactory> {
    const config = toStruct(settings);
    if (encodedSize(wire.Struct, config) > MAX_CONFIG_BYTES) throw new Error("it is over 64 KiB when encoded");
    const request = { config, middlewareName: this.name };
    const { valid, reason } = await ask(this.#channel, METHODS.validateConfig, request, this.#timeoutMs);
    if (!valid) throw new Error(reason.replace(/[^\w :-]/g, "").slice(0, 160) || "it gave no reason");

    const factories = this.#factories({ channel: this.#channel, name: this.name, config });
    return (head) => factories[head.operation](head);
  }

  close(): Promise<void> {
    return this.#channel.close();
  }

  #factories(peer: Peer): Record<Operation, StageFactory> {
    const hooks = this.dialect === "hooks";
    const requestLimit = this.bindings.request?.limit ?? 0;
    const responseLimit = this.bindings.response?.limit ?? 0;
    const sessions = webSocketSessions(peer);
    return {
      request: hooks ? requestHooks(peer, requestLimit, this.#idleMs) : legacyRequests(peer),
      response: hooks ? responseHooks(peer, responseLimit, this.#idleMs) : legacyResponses(peer, responseLimit),
      websocket: sessions,
      "websocket-return": sessions,
    };
  }
}

/** A set-up call. No traffic is involved, so the operator may see why it failed. */
async function ask<Request, Reply>(
  channel: Channel,
  method: Method<Request, Reply>,
  request: Init<Request>,
  timeoutMs: number,
  sandboxId?: string,
): Promise<Reply> {
  const name = method.path.slice(method.path.lastIndexOf("/") + 1);
  const call = channel.call(method, sandboxId);
  let late = false;
  const timer = setTimeout(() => {
    late = true;
    call.cancel();
  }, timeoutMs);
  try {
    return await call.exchange(request);
  } catch (cause) {
    if (late) throw new Error(`${name} got no answer within the registration's timeout of ${timeoutMs} ms`, { cause });
    const why = String(cause instanceof StageFailure ? cause.cause : cause).replace(/\.? Resolution note:.*/s, "");
    const shown = why.replace(/[^ -~]+/g, " ").slice(0, 300);
    throw new Error(`${name} failed with ${shown.trim()}`, { cause });
  } finally {
    clearTimeout(timer);
  }
}

function* warnings(registration: Registration, { bindings }: Service): Generator<string> {
  const subject = `middleware service ${registration.name}`;
  if (registration.allow_insecure_transport) {
    yield `${subject} has allow_insecure_transport, so it is sent no token and cannot tell who is calling`;
  }
  if (registration.binding_policy === "dynamic") {
    const operations = Object.keys(bindings).join(", ");
    yield `${subject} chooses what it sees (now: ${operations}); set binding_policy and bindings to fix that`;
  }
}
