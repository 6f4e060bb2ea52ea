import { X509Certificate } from "node:crypto";
import { checkServerIdentity } from "node:tls";
import { Channel as GrpcChannel, connectivityState, credentials, Metadata } from "@grpc/grpc-js";
import { DEFAULT_PORT, isAddress } from "../../http/authority.ts";
import type { Soon } from "../../http/body.ts";
import { readText } from "../../source/text.ts";
import type { Registration } from "../registration.ts";
import type { Method } from "../wire/methods.ts";
import { MAX_MESSAGE_BYTES } from "../wire/protocol.ts";
import { Call } from "./call.ts";

/** A sandbox's token, or without a sandbox the proxy's own. */
export type Tokens = (sandboxId: string | undefined) => Soon<string>;

/** As PEM, for a registration that names no CA. Without it, the roots built into Node are used. */
export type SystemRoots = () => Promise<string>;

const OPTIONS = {
  "grpc.max_receive_message_length": MAX_MESSAGE_BYTES,
  "grpc.keepalive_time_ms": 10_000,
  "grpc.keepalive_timeout_ms": 20_000,
  "grpc.keepalive_permit_without_calls": 1,
  // Calls fail at once while a service is down, so the wait between attempts is how long its return goes unnoticed.
  "grpc.initial_reconnect_backoff_ms": 100,
  "grpc.max_reconnect_backoff_ms": 500,
  "grpc.dns_min_time_between_resolutions_ms": 1000,
  "grpc.client_idle_timeout_ms": 2 ** 31 - 1,
  // Left at 64 KiB, the window would cost a round trip for every unit of a stream.
  "grpc-node.flow_control_window": 1024 * 1024,
  // The proxy variables of this process may well point at this proxy.
  "grpc.enable_http_proxy": 0,
  // With no service config, the only call that is ever repeated is one that the service never received.
  "grpc.service_config_disable_resolution": 1,
  "grpc.use_local_subchannel_pool": 1,
  "grpc.enable_channelz": 0,
};

const CLOSE_GRACE_MS = 250;

/** The connection to one service. It is kept open, and made again whenever it is lost. */
export class Channel {
  up = false;

  readonly #channel: GrpcChannel;
  readonly #tokens: Tokens | undefined;
  readonly #anonymous = new Metadata();
  readonly #metadata = new Map<string | undefined, { token: string; metadata: Metadata }>();
  readonly #calls = new Set<{ cancel(): void }>();
  #onIdle: (() => void) | undefined;

  private constructor(channel: GrpcChannel, tokens: Tokens | undefined) {
    this.#channel = channel;
    this.#tokens = tokens;
  }

  static async open(
    registration: Registration,
    tokens: Tokens | undefined,
    systemRoots?: SystemRoots,
  ): Promise<Channel> {
    const { protocol, hostname, port } = new URL(registration.grpc_endpoint);
    const target = `dns:${hostname}:${port || DEFAULT_PORT[protocol === "https:" ? "https" : "http"]}`;
    if (protocol === "http:")
      return new Channel(new GrpcChannel(target, credentials.createInsecure(), OPTIONS), tokens);

    const file = registration.tls_ca_cert_path;
    const roots = file === undefined ? await systemRoots?.() : await readRoots(file);
    const host = hostname.replace(/^\[|\]$/g, "");
    const security = credentials.createSsl(roots === undefined ? null : Buffer.from(roots), null, null, {
      // Stated, so that NODE_TLS_REJECT_UNAUTHORIZED cannot turn it off.
      rejectUnauthorized: true,
      checkServerIdentity: (_name, certificate) => checkServerIdentity(host, certificate),
    });
    // grpc-js always sends a server name, and TLS forbids an address there. The check above still uses the address.
    const options = isAddress(host) ? { ...OPTIONS, "grpc.ssl_target_name_override": "unnamed.invalid" } : OPTIONS;
    return new Channel(new GrpcChannel(target, security, options), tokens);
  }

  /** Waits for the connection, so that a service that is starting beside the proxy is not missed. */
  async connect(timeoutMs: number): Promise<void> {
    const deadline = Date.now() + timeoutMs;
    for (let state = this.#state(); state !== connectivityState.READY; state = this.#state()) {
      const late = await new Promise((resolve) => this.#channel.watchConnectivityState(state, deadline, resolve));
      if (late) return;
    }
    this.up = true;
  }

  /** Reports each loss and return from now on. Asking for the state is also what reconnects an idle channel. */
  watch(onChange: (up: boolean) => void): void {
    const state = this.#state();
    if (state === connectivityState.SHUTDOWN) return;
    const settled = state === connectivityState.READY || state === connectivityState.TRANSIENT_FAILURE;
    const up = state === connectivityState.READY;
    if (settled && up !== this.up) onChange((this.up = up));
    this.#channel.watchConnectivityState(state, Infinity, () => this.watch(onChange));
  }

  call<Event, Result>(method: Method<Event, Result>, sandboxId: string | undefined): Call<Event, Result> {
    const raw = this.#channel.createCall(method.path, Infinity, null, null, null);
    const call = new Call(raw, method, this.#metadataFor(sandboxId), () => {
      this.#calls.delete(call);
      if (this.#calls.size === 0) this.#onIdle?.();
    });
    this.#calls.add(call);
    return call;
  }

  /** Lets streams that are closing deliver their last event first. */
  async close(): Promise<void> {
    if (this.#calls.size > 0) {
      await new Promise<void>((resolve) => {
        this.#onIdle = resolve;
        setTimeout(resolve, CLOSE_GRACE_MS).unref();
      });
    }
    for (const call of this.#calls) call.cancel();
    this.#channel.close();
  }

  #state(): connectivityState {
    const state = this.#channel.getConnectivityState(false);
    return state === connectivityState.IDLE ? this.#channel.getConnectivityState(true) : state;
  }

  #metadataFor(sandboxId: string | undefined): Soon<Metadata> {
    if (!this.#tokens) return this.#anonymous;
    const token = this.#tokens(sandboxId);
    if (token instanceof Promise) return token.then(bearer);
    let known = this.#metadata.get(sandboxId);
    if (known?.token !== token) this.#metadata.set(sandboxId, (known = { token, metadata: bearer(token) }));
    return known.metadata;
  }
}

function bearer(token: string): Metadata {
  const metadata = new Metadata();
  metadata.set("authorization", `Bearer ${token}`);
  return metadata;
}

async function readRoots(file: string): Promise<string> {
  const pem = await readText(file);
  const blocks = pem.split(/(?=-----BEGIN )/).filter((block) => block.startsWith("-----BEGIN "));
  if (blocks.length === 0 || !blocks.every((block) => block.startsWith("-----BEGIN CERTIFICATE-----"))) {
    throw new Error(`${file} must hold PEM certificates and nothing else`);
  }
  try {
    return blocks.map((block) => new X509Certificate(block).toString()).join("");
  } catch (cause) {
    throw new Error(`${file} holds a damaged certificate`, { cause });
  }
}
