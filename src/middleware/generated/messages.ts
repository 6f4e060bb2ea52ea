// Generated from proto/ by scripts/generate-proto.ts. Do not edit.
import type { Codec, Int64 } from "../wire/codec.ts";
import untyped from "./codecs.ts";

const root: any = untyped;

export interface HttpRequestHookEvent {
  preflight?: HttpRequestHookPreflight | null;
  begin?: HttpBegin | null;
  wholeBody?: HttpWholeBody | null;
  inputChunk?: HttpInputChunk | null;
  inputEnd?: HttpInputEnd | null;
  sessionEnd?: MiddlewareSessionEnd | null;
  readonly event?: "preflight" | "begin" | "wholeBody" | "inputChunk" | "inputEnd" | "sessionEnd";
}
export const HttpRequestHookEvent: Codec<HttpRequestHookEvent> = root.openshell.middleware.v1.HttpRequestHookEvent;

export interface HttpRequestHookResult {
  preflightResult?: HttpPreflightResult | null;
  wholeBodyResult?: HttpWholeBodyResult | null;
  outputStart?: HttpOutputStart | null;
  outputChunk?: HttpOutputChunk | null;
  finish?: HttpFinish | null;
  deny?: HttpDenial | null;
  readonly result?: "preflightResult" | "wholeBodyResult" | "outputStart" | "outputChunk" | "finish" | "deny";
}
export const HttpRequestHookResult: Codec<HttpRequestHookResult> = root.openshell.middleware.v1.HttpRequestHookResult;

export interface HttpRequestHookPreflight {
  request?: HttpRequestPreflightHead | null;
  phase: number;
  context?: RequestContext | null;
  middlewareName: string;
  config?: Struct | null;
  permittedBodyModes: number[];
  unavailableBodyModes: HttpBodyModeUnavailable[];
  limits?: HttpBodyLimits | null;
  declaredBodyBytes?: Int64 | null;
}
export const HttpRequestHookPreflight: Codec<HttpRequestHookPreflight> = root.openshell.middleware.v1.HttpRequestHookPreflight;

export interface HttpResponseHookEvent {
  preflight?: HttpResponseHookPreflight | null;
  begin?: HttpBegin | null;
  wholeBody?: HttpWholeBody | null;
  inputChunk?: HttpInputChunk | null;
  inputEnd?: HttpInputEnd | null;
  sessionEnd?: MiddlewareSessionEnd | null;
  readonly event?: "preflight" | "begin" | "wholeBody" | "inputChunk" | "inputEnd" | "sessionEnd";
}
export const HttpResponseHookEvent: Codec<HttpResponseHookEvent> = root.openshell.middleware.v1.HttpResponseHookEvent;

export interface HttpResponseHookResult {
  preflightResult?: HttpPreflightResult | null;
  wholeBodyResult?: HttpWholeBodyResult | null;
  outputStart?: HttpOutputStart | null;
  outputChunk?: HttpOutputChunk | null;
  finish?: HttpFinish | null;
  blockDelivery?: HttpDenial | null;
  readonly result?: "preflightResult" | "wholeBodyResult" | "outputStart" | "outputChunk" | "finish" | "blockDelivery";
}
export const HttpResponseHookResult: Codec<HttpResponseHookResult> = root.openshell.middleware.v1.HttpResponseHookResult;

export interface HttpResponseHookPreflight {
  response?: HttpResponsePreflightHead | null;
  phase: number;
  context?: RequestContext | null;
  middlewareName: string;
  config?: Struct | null;
  permittedBodyModes: number[];
  unavailableBodyModes: HttpBodyModeUnavailable[];
  limits?: HttpBodyLimits | null;
  declaredBodyBytes?: Int64 | null;
}
export const HttpResponseHookPreflight: Codec<HttpResponseHookPreflight> = root.openshell.middleware.v1.HttpResponseHookPreflight;

export interface HttpRequestPreflightHead {
  target?: HttpRequestTarget | null;
  headers: HttpHeader[];
}
export const HttpRequestPreflightHead: Codec<HttpRequestPreflightHead> = root.openshell.middleware.v1.HttpRequestPreflightHead;

export interface HttpResponsePreflightHead {
  target?: HttpRequestTarget | null;
  statusCode: number;
  headers: HttpHeader[];
  requestHeaders: HttpHeader[];
}
export const HttpResponsePreflightHead: Codec<HttpResponsePreflightHead> = root.openshell.middleware.v1.HttpResponsePreflightHead;

export const HttpBodyMode = {
  UNSPECIFIED: 0,
  WHOLE_BODY: 1,
  DUPLEX: 2,
} as const;

export interface HttpBodyModeUnavailable {
  mode: number;
  reason: number;
}
export const HttpBodyModeUnavailable: Codec<HttpBodyModeUnavailable> = root.openshell.middleware.v1.HttpBodyModeUnavailable;

export const HttpBodyUnavailableReason = {
  UNSPECIFIED: 0,
  BODYLESS: 1,
  PARTIAL: 2,
  NO_TRANSFORM: 3,
  ENCODED: 4,
  OVER_LIMIT: 5,
  OPEN_ENDED: 6,
  TRUNCATION_UNDETECTABLE: 7,
} as const;

export interface HttpBodyLimits {
  maxChunkBytes: Int64;
  maxWholeBodyBytes: Int64;
  idleTimeout?: Duration | null;
  maxOutputBodyBytes?: Int64 | null;
}
export const HttpBodyLimits: Codec<HttpBodyLimits> = root.openshell.middleware.v1.HttpBodyLimits;

export interface HttpPreflightResult {
  continueWithoutBody?: HttpContinue | null;
  inspect?: HttpInspect | null;
  headerMutations: HeaderMutation[];
  diagnostics?: MiddlewareDiagnostics | null;
  readonly decision?: "continueWithoutBody" | "inspect";
}
export const HttpPreflightResult: Codec<HttpPreflightResult> = root.openshell.middleware.v1.HttpPreflightResult;

export interface HttpContinue {
}
export const HttpContinue: Codec<HttpContinue> = root.openshell.middleware.v1.HttpContinue;

export interface HttpInspect {
  wholeBody?: HttpWholeBodyMode | null;
  duplex?: HttpDuplexMode | null;
  readonly mode?: "wholeBody" | "duplex";
}
export const HttpInspect: Codec<HttpInspect> = root.openshell.middleware.v1.HttpInspect;

export interface HttpWholeBodyMode {
  maxBodyBytes: Int64;
}
export const HttpWholeBodyMode: Codec<HttpWholeBodyMode> = root.openshell.middleware.v1.HttpWholeBodyMode;

export interface HttpDuplexMode {
}
export const HttpDuplexMode: Codec<HttpDuplexMode> = root.openshell.middleware.v1.HttpDuplexMode;

export interface HttpBegin {
  headers: HttpHeader[];
}
export const HttpBegin: Codec<HttpBegin> = root.openshell.middleware.v1.HttpBegin;

export interface HttpWholeBody {
  data: Buffer;
  trailers: HttpHeader[];
}
export const HttpWholeBody: Codec<HttpWholeBody> = root.openshell.middleware.v1.HttpWholeBody;

export interface HttpWholeBodyResult {
  unchanged?: HttpUnchanged | null;
  replacement?: Buffer | null;
  headerMutations: HeaderMutation[];
  trailerMutations: HeaderMutation[];
  diagnostics?: MiddlewareDiagnostics | null;
  readonly body?: "unchanged" | "replacement";
}
export const HttpWholeBodyResult: Codec<HttpWholeBodyResult> = root.openshell.middleware.v1.HttpWholeBodyResult;

export interface HttpUnchanged {
}
export const HttpUnchanged: Codec<HttpUnchanged> = root.openshell.middleware.v1.HttpUnchanged;

export interface HttpInputChunk {
  data: Buffer;
}
export const HttpInputChunk: Codec<HttpInputChunk> = root.openshell.middleware.v1.HttpInputChunk;

export interface HttpInputEnd {
  trailers: HttpHeader[];
}
export const HttpInputEnd: Codec<HttpInputEnd> = root.openshell.middleware.v1.HttpInputEnd;

export interface HttpOutputStart {
  headerMutations: HeaderMutation[];
  outputBodyBytes?: Int64 | null;
}
export const HttpOutputStart: Codec<HttpOutputStart> = root.openshell.middleware.v1.HttpOutputStart;

export interface HttpOutputChunk {
  data: Buffer;
}
export const HttpOutputChunk: Codec<HttpOutputChunk> = root.openshell.middleware.v1.HttpOutputChunk;

export interface HttpFinish {
  trailerMutations: HeaderMutation[];
  diagnostics?: MiddlewareDiagnostics | null;
}
export const HttpFinish: Codec<HttpFinish> = root.openshell.middleware.v1.HttpFinish;

export interface HttpDenial {
  diagnostics?: MiddlewareDiagnostics | null;
}
export const HttpDenial: Codec<HttpDenial> = root.openshell.middleware.v1.HttpDenial;

export interface MiddlewareDiagnostics {
  reason: string;
  reasonCode: string;
  findings: Finding[];
  metadata: Record<string, string>;
}
export const MiddlewareDiagnostics: Codec<MiddlewareDiagnostics> = root.openshell.middleware.v1.MiddlewareDiagnostics;

export interface MiddlewareDescribeRequest {
  gateway?: PeerMetadata | null;
}
export const MiddlewareDescribeRequest: Codec<MiddlewareDescribeRequest> = root.openshell.middleware.v1.MiddlewareDescribeRequest;

export interface MiddlewareManifest {
  name: string;
  serviceVersion: string;
  bindings: MiddlewareBinding[];
  expectedAudience: string;
  extension?: PeerMetadata | null;
}
export const MiddlewareManifest: Codec<MiddlewareManifest> = root.openshell.middleware.v1.MiddlewareManifest;

export interface MiddlewareBinding {
  operation: number;
  phase: number;
  maxPayloadBytes: Int64;
  requestTimeout?: Duration | null;
}
export const MiddlewareBinding: Codec<MiddlewareBinding> = root.openshell.middleware.v1.MiddlewareBinding;

export const SupervisorMiddlewareOperation = {
  UNSPECIFIED: 0,
  HTTP_REQUEST: 1,
  WEBSOCKET_MESSAGE: 2,
  HTTP_RESPONSE: 3,
} as const;

export const SupervisorMiddlewarePhase = {
  UNSPECIFIED: 0,
  PRE_CREDENTIALS: 1,
  PRE_RETURN: 2,
} as const;

export interface ValidateConfigRequest {
  config?: Struct | null;
  middlewareName: string;
}
export const ValidateConfigRequest: Codec<ValidateConfigRequest> = root.openshell.middleware.v1.ValidateConfigRequest;

export interface ValidateConfigResponse {
  valid: boolean;
  reason: string;
}
export const ValidateConfigResponse: Codec<ValidateConfigResponse> = root.openshell.middleware.v1.ValidateConfigResponse;

export interface RequestContext {
  requestId: string;
  sandboxId: string;
  originatingProcess?: Process | null;
  sandbox: string;
  workspace: string;
}
export const RequestContext: Codec<RequestContext> = root.openshell.middleware.v1.RequestContext;

export interface Process {
  binary: string;
  pid: number;
  ancestors: string[];
}
export const Process: Codec<Process> = root.openshell.middleware.v1.Process;

export interface HttpRequestTarget {
  scheme: string;
  host: string;
  port: number;
  method: string;
  path: string;
  query: string;
}
export const HttpRequestTarget: Codec<HttpRequestTarget> = root.openshell.middleware.v1.HttpRequestTarget;

export interface HttpHeader {
  name: string;
  value: string;
}
export const HttpHeader: Codec<HttpHeader> = root.openshell.middleware.v1.HttpHeader;

export interface HeaderMutation {
  write?: WriteHeader | null;
  remove?: RemoveHeader | null;
  readonly operation?: "write" | "remove";
}
export const HeaderMutation: Codec<HeaderMutation> = root.openshell.middleware.v1.HeaderMutation;

export interface WriteHeader {
  name: string;
  value: string;
  onExisting: number;
}
export const WriteHeader: Codec<WriteHeader> = root.openshell.middleware.v1.WriteHeader;

export interface RemoveHeader {
  name: string;
}
export const RemoveHeader: Codec<RemoveHeader> = root.openshell.middleware.v1.RemoveHeader;

export const ExistingHeaderAction = {
  UNSPECIFIED: 0,
  APPEND: 1,
  OVERWRITE: 2,
  SKIP: 3,
} as const;

export const Decision = {
  UNSPECIFIED: 0,
  ALLOW: 1,
  DENY: 2,
} as const;

export interface Finding {
  type: string;
  label: string;
  count: number;
  confidence: string;
  severity: string;
}
export const Finding: Codec<Finding> = root.openshell.middleware.v1.Finding;

export interface MiddlewareSessionEnd {
  reason: number;
  protocolError?: MiddlewareSessionProtocolError | null;
}
export const MiddlewareSessionEnd: Codec<MiddlewareSessionEnd> = root.openshell.middleware.v1.MiddlewareSessionEnd;

export const MiddlewareSessionEndReason = {
  UNSPECIFIED: 0,
  NORMAL: 1,
  DOWNSTREAM_DISCONNECT: 2,
  POLICY_RELOAD: 3,
  MIDDLEWARE_DENIAL: 4,
  MIDDLEWARE_FAILURE: 5,
  PROTOCOL_ERROR: 6,
  CANCELLATION: 7,
  UPSTREAM_FAILURE: 8,
  POLICY_DENIAL: 9,
  STAGE_SKIPPED: 10,
  UPSTREAM_DISCONNECT: 11,
} as const;

export interface MiddlewareSessionProtocolError {
  webSocket?: WebSocketProtocolError | null;
  middlewareExchange?: MiddlewareExchangeProtocolError | null;
  readonly domain?: "webSocket" | "middlewareExchange";
}
export const MiddlewareSessionProtocolError: Codec<MiddlewareSessionProtocolError> = root.openshell.middleware.v1.MiddlewareSessionProtocolError;

export interface WebSocketProtocolError {
}
export const WebSocketProtocolError: Codec<WebSocketProtocolError> = root.openshell.middleware.v1.WebSocketProtocolError;

export interface MiddlewareExchangeProtocolError {
}
export const MiddlewareExchangeProtocolError: Codec<MiddlewareExchangeProtocolError> = root.openshell.middleware.v1.MiddlewareExchangeProtocolError;

export interface HttpRequestEvaluation {
  phase: number;
  context?: RequestContext | null;
  config?: Struct | null;
  target?: HttpRequestTarget | null;
  headers: HttpHeader[];
  body: Buffer;
  middlewareName: string;
}
export const HttpRequestEvaluation: Codec<HttpRequestEvaluation> = root.openshell.middleware.v1.HttpRequestEvaluation;

export interface HttpRequestResult {
  decision: number;
  reason: string;
  body: Buffer;
  hasBody: boolean;
  headerMutations: HeaderMutation[];
  findings: Finding[];
  metadata: Record<string, string>;
  reasonCode: string;
}
export const HttpRequestResult: Codec<HttpRequestResult> = root.openshell.middleware.v1.HttpRequestResult;

export interface HttpResponseEvent {
  preflight?: HttpResponsePreflight | null;
  body?: HttpResponseBodyUnit | null;
  sessionEnd?: MiddlewareSessionEnd | null;
  trailers?: HttpResponseTrailers | null;
  readonly event?: "preflight" | "body" | "sessionEnd" | "trailers";
}
export const HttpResponseEvent: Codec<HttpResponseEvent> = root.openshell.middleware.v1.HttpResponseEvent;

export interface HttpResponseEventResult {
  preflightResult?: HttpResponsePreflightResult | null;
  bodyResult?: HttpResponseBodyResult | null;
  trailersResult?: HttpResponseTrailersResult | null;
  readonly result?: "preflightResult" | "bodyResult" | "trailersResult";
}
export const HttpResponseEventResult: Codec<HttpResponseEventResult> = root.openshell.middleware.v1.HttpResponseEventResult;

export interface HttpResponsePreflight {
  context?: RequestContext | null;
  target?: HttpRequestTarget | null;
  statusCode: number;
  headers: HttpHeader[];
  middlewareName: string;
  config?: Struct | null;
  maxPayloadBytes: Int64;
  permittedBodyModes: number[];
}
export const HttpResponsePreflight: Codec<HttpResponsePreflight> = root.openshell.middleware.v1.HttpResponsePreflight;

export const HttpResponseBodyMode = {
  UNSPECIFIED: 0,
  HEADERS_ONLY: 1,
  WHOLE_BODY_BYTES: 2,
  STREAM_BYTES: 3,
} as const;

export interface HttpResponsePreflightResult {
  skip?: HttpResponsePreflightSkip | null;
  inspect?: HttpResponsePreflightInspect | null;
  blockDelivery?: HttpResponseBlockDelivery | null;
  reason: string;
  reasonCode: string;
  findings: Finding[];
  metadata: Record<string, string>;
  readonly action?: "skip" | "inspect" | "blockDelivery";
}
export const HttpResponsePreflightResult: Codec<HttpResponsePreflightResult> = root.openshell.middleware.v1.HttpResponsePreflightResult;

export interface HttpResponsePreflightSkip {
}
export const HttpResponsePreflightSkip: Codec<HttpResponsePreflightSkip> = root.openshell.middleware.v1.HttpResponsePreflightSkip;

export interface HttpResponsePreflightInspect {
  bodyMode: number;
  headerMutations: HeaderMutation[];
}
export const HttpResponsePreflightInspect: Codec<HttpResponsePreflightInspect> = root.openshell.middleware.v1.HttpResponsePreflightInspect;

export interface HttpResponseBlockDelivery {
}
export const HttpResponseBlockDelivery: Codec<HttpResponseBlockDelivery> = root.openshell.middleware.v1.HttpResponseBlockDelivery;

export interface HttpResponseBodyUnit {
  sequence: Int64;
  data?: Buffer | null;
  endOfStream: boolean;
  readonly payload?: "data";
}
export const HttpResponseBodyUnit: Codec<HttpResponseBodyUnit> = root.openshell.middleware.v1.HttpResponseBodyUnit;

export interface HttpResponseBodyResult {
  sequence: Int64;
  passThrough?: HttpResponseBodyPassThrough | null;
  transform?: HttpResponseBodyTransform | null;
  blockDelivery?: HttpResponseBlockDelivery | null;
  skipRemaining?: HttpResponseBodySkipRemaining | null;
  reason: string;
  reasonCode: string;
  findings: Finding[];
  metadata: Record<string, string>;
  readonly action?: "passThrough" | "transform" | "blockDelivery" | "skipRemaining";
}
export const HttpResponseBodyResult: Codec<HttpResponseBodyResult> = root.openshell.middleware.v1.HttpResponseBodyResult;

export interface HttpResponseBodyPassThrough {
}
export const HttpResponseBodyPassThrough: Codec<HttpResponseBodyPassThrough> = root.openshell.middleware.v1.HttpResponseBodyPassThrough;

export interface HttpResponseBodyTransform {
  data?: Buffer | null;
  readonly replacement?: "data";
}
export const HttpResponseBodyTransform: Codec<HttpResponseBodyTransform> = root.openshell.middleware.v1.HttpResponseBodyTransform;

export interface HttpResponseBodySkipRemaining {
  passThrough?: HttpResponseBodyPassThrough | null;
  transform?: HttpResponseBodyTransform | null;
  readonly current?: "passThrough" | "transform";
}
export const HttpResponseBodySkipRemaining: Codec<HttpResponseBodySkipRemaining> = root.openshell.middleware.v1.HttpResponseBodySkipRemaining;

export interface HttpResponseTrailers {
  headers: HttpHeader[];
}
export const HttpResponseTrailers: Codec<HttpResponseTrailers> = root.openshell.middleware.v1.HttpResponseTrailers;

export interface HttpResponseTrailersResult {
  trailerMutations: HeaderMutation[];
  reason: string;
  reasonCode: string;
  findings: Finding[];
  metadata: Record<string, string>;
}
export const HttpResponseTrailersResult: Codec<HttpResponseTrailersResult> = root.openshell.middleware.v1.HttpResponseTrailersResult;

export interface WebSocketSessionEvent {
  preflight?: WebSocketPreflight | null;
  sessionStart?: WebSocketSessionStart | null;
  message?: WebSocketMessage | null;
  sessionEnd?: MiddlewareSessionEnd | null;
  readonly event?: "preflight" | "sessionStart" | "message" | "sessionEnd";
}
export const WebSocketSessionEvent: Codec<WebSocketSessionEvent> = root.openshell.middleware.v1.WebSocketSessionEvent;

export interface WebSocketSessionEventResult {
  preflightDecision?: WebSocketPreflightDecision | null;
  messageResult?: WebSocketMessageResult | null;
  readonly result?: "preflightDecision" | "messageResult";
}
export const WebSocketSessionEventResult: Codec<WebSocketSessionEventResult> = root.openshell.middleware.v1.WebSocketSessionEventResult;

export interface WebSocketPreflight {
  sessionId: string;
  phase: number;
  context?: RequestContext | null;
  target?: HttpRequestTarget | null;
  requestedSubprotocols: string[];
  middlewareName: string;
  config?: Struct | null;
}
export const WebSocketPreflight: Codec<WebSocketPreflight> = root.openshell.middleware.v1.WebSocketPreflight;

export interface WebSocketPreflightDecision {
  action: number;
  reason: string;
  reasonCode: string;
  findings: Finding[];
  metadata: Record<string, string>;
}
export const WebSocketPreflightDecision: Codec<WebSocketPreflightDecision> = root.openshell.middleware.v1.WebSocketPreflightDecision;

export const WebSocketPreflightAction = {
  UNSPECIFIED: 0,
  INSPECT: 1,
  SKIP: 2,
  DENY: 3,
} as const;

export interface WebSocketSessionStart {
  selectedSubprotocol: string;
}
export const WebSocketSessionStart: Codec<WebSocketSessionStart> = root.openshell.middleware.v1.WebSocketSessionStart;

export interface WebSocketMessage {
  sequence: Int64;
  text?: string | null;
  binary?: Buffer | null;
  readonly payload?: "text" | "binary";
}
export const WebSocketMessage: Codec<WebSocketMessage> = root.openshell.middleware.v1.WebSocketMessage;

export interface WebSocketMessageResult {
  sequence: Int64;
  decision: number;
  text?: string | null;
  binary?: Buffer | null;
  reason: string;
  reasonCode: string;
  findings: Finding[];
  metadata: Record<string, string>;
  readonly replacement?: "text" | "binary";
}
export const WebSocketMessageResult: Codec<WebSocketMessageResult> = root.openshell.middleware.v1.WebSocketMessageResult;

export interface ProtocolVersion {
  major: number;
  minor: number;
}
export const ProtocolVersion: Codec<ProtocolVersion> = root.openshell.extension.v1.ProtocolVersion;

export interface PeerMetadata {
  protocolVersion?: ProtocolVersion | null;
  implementationName: string;
  implementationVersion: string;
  supportedCapabilities: string[];
  requiredCapabilities: string[];
}
export const PeerMetadata: Codec<PeerMetadata> = root.openshell.extension.v1.PeerMetadata;

export interface Duration {
  seconds: Int64;
  nanos: number;
}
export const Duration: Codec<Duration> = root.google.protobuf.Duration;

export interface Struct {
  fields: Record<string, Value>;
}
export const Struct: Codec<Struct> = root.google.protobuf.Struct;

export interface Value {
  nullValue?: number | null;
  numberValue?: number | null;
  stringValue?: string | null;
  boolValue?: boolean | null;
  structValue?: Struct | null;
  listValue?: ListValue | null;
  readonly kind?: "nullValue" | "numberValue" | "stringValue" | "boolValue" | "structValue" | "listValue";
}
export const Value: Codec<Value> = root.google.protobuf.Value;

export const NullValue = {
  NULL_VALUE: 0,
} as const;

export interface ListValue {
  values: Value[];
}
export const ListValue: Codec<ListValue> = root.google.protobuf.ListValue;
