import type { Operation } from "../../http/trace.ts";
import * as wire from "../generated/messages.ts";
import { BINDING_NAMES, MAX_TIMEOUT_MS, MIN_TIMEOUT_MS, type Registration } from "../registration.ts";
import type { Binding, Middleware } from "../stage.ts";
import { toNumber } from "../wire/codec.ts";
import { CAPABILITY, MAX_PAYLOAD_BYTES, PROTOCOL_VERSION } from "../wire/protocol.ts";
import { fromDuration } from "../wire/values.ts";

const SUPPORTED: readonly string[] = Object.values(CAPABILITY);

const { HTTP_REQUEST, HTTP_RESPONSE, WEBSOCKET_MESSAGE } = wire.SupervisorMiddlewareOperation;
const { PRE_CREDENTIALS, PRE_RETURN } = wire.SupervisorMiddlewarePhase;
const OPERATIONS: ReadonlyMap<string, Operation> = new Map([
  [`${HTTP_REQUEST}/${PRE_CREDENTIALS}`, "request"],
  [`${HTTP_RESPONSE}/${PRE_RETURN}`, "response"],
  [`${WEBSOCKET_MESSAGE}/${PRE_CREDENTIALS}`, "websocket"],
  [`${WEBSOCKET_MESSAGE}/${PRE_RETURN}`, "websocket-return"],
]);

/** What the proxy says of itself in `Describe`. */
export function introduction(version: string): wire.PeerMetadata {
  return {
    protocolVersion: PROTOCOL_VERSION,
    implementationName: "sallyport",
    implementationVersion: version,
    supportedCapabilities: [...SUPPORTED],
    requiredCapabilities: [CAPABILITY.contract],
  };
}

/** How a service is to be used. Throws an error that tells the operator why it cannot be. */
export function readManifest(
  manifest: wire.MiddlewareManifest,
  registration: Registration,
): Pick<Middleware, "dialect" | "bindings"> {
  const peer = negotiate(manifest.extension);
  const { expectedAudience } = manifest;
  if (!registration.allow_insecure_transport && expectedAudience && expectedAudience !== registration.audience) {
    throw new Error(`it expects the audience ${quote(expectedAudience)}, not ${quote(registration.audience)}`);
  }

  const hooks = peer.requiredCapabilities.includes(CAPABILITY.httpHooks);
  const binary = [...peer.supportedCapabilities, ...peer.requiredCapabilities].includes(CAPABILITY.webSocketBinary);
  const offered = new Set<string>();
  const bindings: Partial<Record<Operation, Binding>> = {};
  for (const binding of manifest.bindings) {
    const operation = OPERATIONS.get(`${binding.operation}/${binding.phase}`);
    if (!operation)
      throw new Error(`it binds operation ${binding.operation} at phase ${binding.phase}, which is unknown`);
    const name = BINDING_NAMES[operation];
    if (offered.has(name)) throw new Error(`it binds ${name} twice`);
    offered.add(name);

    if (registration.binding_policy === "dynamic" || registration.bindings.includes(name)) {
      const mayBeZero = hooks && binding.operation !== WEBSOCKET_MESSAGE;
      const limit = stageLimit(binding, name, registration, mayBeZero);
      bindings[operation] = { limit, timeoutMs: stageTimeout(binding, name, registration), binary };
    } else if (registration.binding_policy === "exact") {
      throw new Error(`it binds ${name}, which is not among the registration's bindings`);
    }
  }
  if (offered.size === 0) throw new Error("its manifest has no bindings");
  const missing = registration.bindings.find((name) => !offered.has(name));
  if (missing) throw new Error(`it does not bind ${missing}, which the registration lists`);
  return { dialect: hooks ? "hooks" : "legacy", bindings };
}

function negotiate(peer: wire.PeerMetadata | null | undefined): wire.PeerMetadata {
  if (!peer) {
    throw new Error(
      "it speaks generation 0 of the protocol (OpenShell 0.0.x), which has no negotiation; update it to 0.1",
    );
  }
  if (peer.protocolVersion?.major !== PROTOCOL_VERSION.major) {
    throw new Error(
      `its protocol version is ${peer.protocolVersion?.major ?? "missing"}, not ${PROTOCOL_VERSION.major}`,
    );
  }
  for (const text of [peer.implementationName, peer.implementationVersion]) {
    if (text.trim() === "" || Buffer.byteLength(text) > 128 || /\p{Cc}/u.test(text)) {
      throw new Error("its implementation name and version must each be 1 to 128 bytes, without control characters");
    }
  }
  const { supportedCapabilities: supported, requiredCapabilities: required } = peer;
  for (const list of [supported, required]) {
    if (list.length > 128 || new Set(list).size < list.length)
      throw new Error("it repeats a capability, or lists over 128");
    const malformed = list.find((name) => name.length > 128 || !/^openshell(\.[a-z0-9-]+){2,}$/.test(name));
    if (malformed !== undefined) throw new Error(`its capability ${quote(malformed)} is malformed`);
  }

  if (!supported.includes(CAPABILITY.contract)) throw new Error(`it does not support ${CAPABILITY.contract}`);
  const unknown = required.find((name) => !SUPPORTED.includes(name));
  if (unknown) throw new Error(`it requires ${unknown}, which this proxy does not support`);
  if (supported.includes(CAPABILITY.httpHooks) && !required.includes(CAPABILITY.httpHooks)) {
    throw new Error(`it supports ${CAPABILITY.httpHooks} without requiring it, so its generation is unclear`);
  }
  return peer;
}

function stageLimit(
  binding: wire.MiddlewareBinding,
  name: string,
  registration: Registration,
  mayBeZero: boolean,
): number {
  const declared = toNumber(binding.maxPayloadBytes);
  if (declared === 0 && mayBeZero) return 0;
  if (declared < 1 || declared > MAX_PAYLOAD_BYTES) {
    throw new Error(`its limit for ${name} must be from 1 to ${MAX_PAYLOAD_BYTES} bytes, and is ${declared}`);
  }
  const limit = registration.max_payload_bytes;
  if (limit < 1 || limit > declared) {
    throw new Error(`max_payload_bytes is ${limit}, and must be from 1 to ${declared}, its limit for ${name}`);
  }
  return limit;
}

function stageTimeout(binding: wire.MiddlewareBinding, name: string, registration: Registration): number {
  if (!binding.requestTimeout) return registration.timeout;
  const wanted = fromDuration(binding.requestTimeout);
  if (wanted < MIN_TIMEOUT_MS || wanted > MAX_TIMEOUT_MS) {
    throw new Error(`its timeout for ${name} must be from 10 ms to 30 s, and is ${wanted} ms`);
  }
  return Math.min(wanted, registration.timeout);
}

function quote(text: string): string {
  return JSON.stringify(text.slice(0, 160));
}
