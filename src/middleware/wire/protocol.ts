export const PROTOCOL_VERSION = { major: 1, minor: 0 } as const;

export const CAPABILITY = {
  contract: "openshell.supervisor-middleware.contract",
  httpHooks: "openshell.supervisor-middleware.http-hooks",
  webSocketReturn: "openshell.sallyport.websocket-return",
  webSocketBinary: "openshell.sallyport.websocket-binary",
} as const;

/** The largest body, unit or WebSocket message that a service can be given or give back. */
export const MAX_PAYLOAD_BYTES = 4 * 1024 * 1024;

/** The largest gRPC message: a full payload and its envelope. It is above the default limit of grpc-js. */
export const MAX_MESSAGE_BYTES = 4_493_376;

/** The largest piece of a streamed body. */
export const MAX_CHUNK_BYTES = 64 * 1024;

/** The `typ` header of the tokens that callers send. */
export const TOKEN_TYPE = "openshell-ext+jwt";

export function defaultAudience(registrationName: string): string {
  return `urn:openshell:extension:middleware:${registrationName}`;
}

/** As the `reason` of a generation 1 body result: the service keeps bytes back, so it must not be bypassed. */
export const HOLDING_REASON = "holding_bytes";
