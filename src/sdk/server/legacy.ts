import { status } from "@grpc/grpc-js";
import { INTEGRITY_HEADERS } from "../../http/coding.ts";
import * as wire from "../../middleware/generated/messages.ts";
import type { Answer, BodyOffer, Denial } from "../../middleware/stage.ts";
import { toNumber, type Init } from "../../middleware/wire/codec.ts";
import { HOLDING_REASON } from "../../middleware/wire/protocol.ts";
import type { Call, Stream } from "./calls.ts";
import { CallError } from "./errors.ts";
import { bodyUnit, diagnosticsOf, headOf, mergeReports, mutationsOf } from "./translate.ts";

const { ALLOW, DENY } = wire.Decision;
const { HEADERS_ONLY, WHOLE_BODY_BYTES, STREAM_BYTES } = wire.HttpResponseBodyMode;
const HANDLER_FAILED: Denial = { action: "deny", reasonCode: "handler_failed" };

export async function evaluateRequest(
  request: wire.HttpRequestEvaluation,
  call: Call,
): Promise<Init<wire.HttpRequestResult>> {
  const { body } = request;
  const stage = await call.open(
    request,
    headOf("request", request, request, { length: body.length, noStream: "heads_only" }),
  );
  const { opening } = stage;
  if (opening.action === "deny") return { decision: DENY, ...diagnosticsOf(opening) };

  const answer = opening.action === "whole" ? await stage.unit(bodyUnit(1, body, true)) : undefined;
  const diagnostics = diagnosticsOf(mergeReports(opening, answer ?? {}));
  if (answer?.action === "deny") return { decision: DENY, ...diagnostics };
  const headerMutations = [...mutationsOf(opening.headers), ...mutationsOf(answer?.headers)];
  return { decision: ALLOW, body: answer?.data, hasBody: answer?.data !== undefined, headerMutations, ...diagnostics };
}

export async function evaluateResponse(
  stream: Stream<wire.HttpResponseEvent, wire.HttpResponseEventResult>,
): Promise<void> {
  const preflight = await stream.expect("preflight");
  const stage = await stream.open(preflight, headOf("response", preflight, preflight, offerOf(preflight)));
  const { opening } = stage;
  if (opening.action === "deny")
    return stream.send({ preflightResult: { blockDelivery: {}, ...diagnosticsOf(opening) } });

  const bodyMode =
    opening.action === "whole" ? WHOLE_BODY_BYTES : opening.action === "stream" ? STREAM_BYTES : HEADERS_ONLY;
  const inspect = { bodyMode, headerMutations: mutationsOf(opening.headers) };
  await stream.send({ preflightResult: { inspect, ...diagnosticsOf(opening) } });
  if (bodyMode === HEADERS_ONLY) return;

  let holding = false;
  for (let sequence = 1, last = false; !last; sequence++) {
    const unit = await stream.expect("body");
    last = unit.endOfStream;
    if (!unit.data || toNumber(unit.sequence) !== sequence || (bodyMode === WHOLE_BODY_BYTES && !last)) {
      throw new CallError(status.INVALID_ARGUMENT, "a body unit is out of sequence or has no data");
    }
    // After a failure a `fail_open` caller would send the rest on, without the bytes that are held here.
    const answer: Answer = await stage
      .unit(bodyUnit(sequence, unit.data, last))
      .catch((error: unknown) => (holding ? HANDLER_FAILED : Promise.reject(error)));
    const result = { sequence, ...diagnosticsOf(answer) };
    if (answer.action === "deny") return stream.send({ bodyResult: { ...result, blockDelivery: {} } });
    // In this generation the caller drops the validators of a changed body by itself.
    if (answer.headers?.some(({ action, name }) => action !== "remove" || !INTEGRITY_HEADERS.has(name))) {
      throw new CallError(
        status.FAILED_PRECONDITION,
        "without HTTP hooks, response headers cannot change after the body was read",
      );
    }
    const action = answer.data ? { transform: { data: answer.data } } : { passThrough: {} };
    holding = answer.holding === true;
    await stream.send({ bodyResult: { ...result, ...action, reason: holding ? HOLDING_REASON : undefined } });
  }
  await stream.expect("trailers");
  await stream.send({ trailersResult: {} });
}

/** This generation does not say why a mode is missing. */
function offerOf({
  permittedBodyModes: modes,
  statusCode,
  target,
  headers,
}: wire.HttpResponsePreflight): Partial<BodyOffer> {
  const reason = target?.method === "HEAD" || statusCode === 204 || statusCode === 304 ? "bodyless" : "heads_only";
  const length = headers.find((header) => header.name === "content-length")?.value ?? "";
  return {
    length: /^\d+$/.test(length) ? Number(length) : undefined,
    noWhole: modes.includes(WHOLE_BODY_BYTES) ? undefined : modes.includes(STREAM_BYTES) ? "open_ended" : reason,
    noStream: modes.includes(STREAM_BYTES) ? undefined : reason,
  };
}
