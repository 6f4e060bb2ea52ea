import { status } from "@grpc/grpc-js";
import type { Operation } from "../../http/trace.ts";
import * as wire from "../../middleware/generated/messages.ts";
import type { Init } from "../../middleware/wire/codec.ts";
import { CAPABILITY, PROTOCOL_VERSION } from "../../middleware/wire/protocol.ts";
import { toDuration } from "../../middleware/wire/values.ts";
import type { KitMiddleware } from "../define.ts";
import { CallError } from "./errors.ts";

const { HTTP_REQUEST, HTTP_RESPONSE, WEBSOCKET_MESSAGE } = wire.SupervisorMiddlewareOperation;
const { PRE_CREDENTIALS, PRE_RETURN } = wire.SupervisorMiddlewarePhase;

const BINDINGS: readonly (readonly [Operation, operation: number, phase: number])[] = [
  ["request", HTTP_REQUEST, PRE_CREDENTIALS],
  ["response", HTTP_RESPONSE, PRE_RETURN],
  ["websocket", WEBSOCKET_MESSAGE, PRE_CREDENTIALS],
  ["websocket-return", WEBSOCKET_MESSAGE, PRE_RETURN],
];

export interface ManifestOptions {
  readonly legacy: boolean;
  readonly audience: string | undefined;
  log(line: string): void;
}

/** The manifest for one caller. It uses no capability that the caller did not offer, so any caller can accept it. */
export function describe(
  middleware: KitMiddleware,
  caller: wire.PeerMetadata | null | undefined,
  options: ManifestOptions,
): Init<wire.MiddlewareManifest> {
  const offered = caller?.supportedCapabilities ?? [];
  if (caller?.protocolVersion?.major !== PROTOCOL_VERSION.major || !offered.includes(CAPABILITY.contract)) {
    throw new CallError(status.FAILED_PRECONDITION, `the caller must speak version 1 of ${CAPABILITY.contract}`);
  }
  const known: readonly string[] = Object.values(CAPABILITY);
  if (!caller.requiredCapabilities.every((capability) => known.includes(capability))) {
    throw new CallError(status.FAILED_PRECONDITION, "the caller requires a capability that this service lacks");
  }

  const { bindings } = middleware;
  const use = (capability: string, wanted: unknown, otherwise?: string): string[] => {
    if (wanted && offered.includes(capability)) return [capability];
    if (wanted && otherwise) options.log(`a caller does not offer ${capability}, so ${otherwise} will pass unseen`);
    return [];
  };
  const required = [
    CAPABILITY.contract,
    ...use(CAPABILITY.httpHooks, !options.legacy && (bindings.request ?? bindings.response)),
  ];
  const supported = [
    ...required,
    ...use(CAPABILITY.webSocketReturn, bindings["websocket-return"], "WebSocket messages from origins"),
    ...use(CAPABILITY.webSocketBinary, (bindings.websocket ?? bindings["websocket-return"])?.binary, "binary messages"),
  ];

  return {
    name: middleware.name,
    serviceVersion: middleware.version,
    expectedAudience: options.audience,
    bindings: BINDINGS.flatMap(([name, operation, phase]) => {
      const binding = bindings[name];
      if (!binding || (name === "websocket-return" && !supported.includes(CAPABILITY.webSocketReturn))) return [];
      return { operation, phase, maxPayloadBytes: binding.limit, requestTimeout: toDuration(binding.timeoutMs) };
    }),
    extension: {
      protocolVersion: PROTOCOL_VERSION,
      implementationName: middleware.name,
      implementationVersion: middleware.version,
      supportedCapabilities: supported,
      requiredCapabilities: required,
    },
  };
}
