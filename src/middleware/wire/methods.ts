import * as wire from "../generated/messages.ts";
import type { Codec, Init } from "./codec.ts";

/** One gRPC method, in the shape that both the client and the server of grpc-js take. */
export interface Method<Request, Reply> {
  readonly path: string;
  readonly requestStream: boolean;
  readonly responseStream: boolean;
  readonly requestSerialize: (message: Init<Request>) => Buffer;
  readonly requestDeserialize: (bytes: Buffer) => Request;
  readonly responseSerialize: (message: Init<Reply>) => Buffer;
  readonly responseDeserialize: (bytes: Buffer) => Reply;
}

function method<Request, Reply>(
  kind: "unary" | "stream",
  name: string,
  request: Codec<Request>,
  reply: Codec<Reply>,
): Method<Request, Reply> {
  return {
    path: `/openshell.middleware.v1.${name}`,
    requestStream: kind === "stream",
    responseStream: kind === "stream",
    requestSerialize: (message) => request.encode(message).finish(),
    requestDeserialize: (bytes) => request.decode(bytes),
    responseSerialize: (message) => reply.encode(message).finish(),
    responseDeserialize: (bytes) => reply.decode(bytes),
  };
}

/** Every method of the protocol. The whole table can be given to `Server.addService`. */
export const METHODS = {
  describe: method("unary", "SupervisorMiddleware/Describe", wire.MiddlewareDescribeRequest, wire.MiddlewareManifest),
  validateConfig: method(
    "unary",
    "SupervisorMiddleware/ValidateConfig",
    wire.ValidateConfigRequest,
    wire.ValidateConfigResponse,
  ),
  request: method(
    "unary",
    "SupervisorMiddleware/EvaluateHttpRequest",
    wire.HttpRequestEvaluation,
    wire.HttpRequestResult,
  ),
  response: method("stream", "HttpResponsePreReturn/Evaluate", wire.HttpResponseEvent, wire.HttpResponseEventResult),
  webSocket: method(
    "stream",
    "SupervisorMiddleware/EvaluateWebSocketSession",
    wire.WebSocketSessionEvent,
    wire.WebSocketSessionEventResult,
  ),
  requestHook: method(
    "stream",
    "HttpHooks/EvaluateHttpRequestHook",
    wire.HttpRequestHookEvent,
    wire.HttpRequestHookResult,
  ),
  responseHook: method(
    "stream",
    "HttpHooks/EvaluateHttpResponseHook",
    wire.HttpResponseHookEvent,
    wire.HttpResponseHookResult,
  ),
} as const;
