import { limitHint, type LimitName, type Limits } from "../../http/limits.ts";
import { type Refusal, refuse, Refused } from "../../http/refusal.ts";
import type { Operation } from "../../http/trace.ts";
import type { EndReason } from "../stage.ts";
import type { Link, Scope } from "./link.ts";

const RESPONSE_LAYER = "http_response_pre_return";

export function denied(link: Link, reasonCode: string | undefined, scope: Scope): Refusal {
  const response = link.operation === "response";
  const key = link.entry.replace(/[^\w-]/gu, "_").slice(0, 128);
  return refuse({
    cause: "middleware_denial",
    status: 403,
    error: "middleware_denied",
    detail: response ? "Response blocked by configured middleware" : "Request rejected by configured middleware",
    hint: `The content was refused by ${describe(link)}. Change the content, or that entry's config or endpoints.`,
    policy: scope.exchange.trace.policy,
    reason: reasonCode ? `middleware_denied:${key}:${reasonCode}` : `middleware_denied:${key}`,
    fields: { layer: response ? RESPONSE_LAYER : "l7", middleware: link.entry, reason_code: reasonCode || undefined },
  });
}

export function failed(link: Link, code: string, scope: Scope): Refusal {
  const hint = `Stopped because ${describe(link)} gave no valid answer (${code}). ${remedy(code, link, scope.limits)}`;
  const refusal = failure(link.operation, code, hint, scope);
  if (link.dialect === "legacy") return refusal;
  return { ...refusal, fields: { ...refusal.fields, middleware: link.entry, failure_code: failureCode(code) } };
}

/** Refused whatever `on_error` says, or an agent could get past a `fail_open` stage by keeping it busy. */
export function overCapacity(operation: Operation, limit: LimitName, scope: Scope): Refusal {
  const refusal = failure(operation, "middleware_admission_exhausted", limitHint(scope.limits, limit), scope);
  // A 503 invites a retry, which is not safe once the origin has acted.
  return operation === "response" ? refusal : { ...refusal, status: 503 };
}

export function uploadStalled(limits: Limits): Refusal {
  return refuse({
    cause: "limit",
    status: 408,
    error: "request_timeout",
    detail: "the upload paused for too long while middleware was waiting for it",
    hint: limitHint(limits, "middleware_idle_timeout_ms"),
  });
}

/** The policy's refusal of a body that a stage changed. More allow rules are not what is missing, so none is offered. */
export function changeRefused(link: Link, refusal: Refusal, scope: Scope): Refusal {
  const hint = `The policy refuses the body as ${describe(link)} changed it: ${refusal.detail}`;
  const reason = `transformed_body_denied: ${refusal.reason ?? refusal.detail}`;
  return { ...failure("request", reason, hint, scope), cause: refusal.cause };
}

export function failure(operation: Operation, code: string, hint: string, scope: Scope): Refusal {
  const response = operation === "response";
  return refuse({
    cause: "middleware_failure",
    status: response ? 502 : 403,
    error: response ? "response_delivery_failed" : "middleware_failed",
    detail: response
      ? "The upstream request may have completed, but Sallyport could not deliver its response. Retrying may repeat upstream side effects."
      : "Request could not be processed by configured middleware",
    hint,
    policy: scope.exchange.trace.policy,
    reason: `middleware_failed: ${code}`,
    fields: { layer: response ? RESPONSE_LAYER : "l7" },
  });
}

/** For work that finds its exchange already over. Nobody is left to receive it. */
export function abandoned(scope: Scope): Refusal {
  const detail = "the exchange ended while middleware was at work";
  return (
    scope.exchange.lifetime.refusal ??
    refuse({ cause: "disconnect", status: 502, error: "exchange_ended", detail, hint: "Send the request again." })
  );
}

/** Anything unexpected is thrown on, so that the pipeline can report it. */
export function refusalIn(error: unknown): Refusal {
  if (error instanceof Refused) return error.refusal;
  throw error;
}

/** Why a stage is ended when its exchange is cut short. `flowing`: the origin had answered. */
export function endReason(refusal: Refusal, flowing: boolean): EndReason {
  switch (refusal.cause) {
    case "middleware_denial":
    case "middleware_failure":
      return refusal.cause;
    case "reload":
      return "policy_reload";
    case "disconnect":
      return "downstream_disconnect";
    case "upstream":
      return flowing ? "upstream_disconnect" : "upstream_failure";
    case "malformed":
    case "limit":
      return "protocol_error";
    case "unavailable":
    case "internal":
      return "cancellation";
    default:
      return "policy_denial";
  }
}

function describe(link: Link): string {
  return `network_middlewares.${link.entry} (${link.middleware})`;
}

const TOO_LARGE = /(body|message|replacement|output)_over_capacity$/;

/** The protocol's coarser name for a failure. */
function failureCode(code: string): string {
  if (code.includes("_mutation_") || code === "stream_idle_timeout") return code;
  if (code.endsWith("_timeout")) return "middleware_timeout";
  if (TOO_LARGE.test(code) || code === "decompression_limit") return "body_over_limit";
  if (/^(external_service_error|middleware_error|middleware_session_capacity_exhausted)$/.test(code)) {
    return "middleware_unavailable";
  }
  const unreadable = /^(request_(header|target|context)_|response_input_|body_|corrupt_content_coding)/;
  return unreadable.test(code) ? "middleware_cannot_inspect" : "middleware_lifecycle_violation";
}

function remedy(code: string, link: Link, limits: Limits): string {
  if (TOO_LARGE.test(code)) return `Its limit is at most ${link.limit} bytes; a service's is its max_payload_bytes.`;
  switch (code) {
    case "middleware_timeout":
      return `It has ${link.timeoutMs} ms; a service's time is the timeout of its registration.`;
    case "middleware_chain_timeout":
      return limitHint(limits, "middleware_chain_timeout_ms");
    case "stream_idle_timeout":
      return limitHint(limits, "middleware_idle_timeout_ms");
    case "whole_body_accumulation_timeout":
      return limitHint(limits, "middleware_body_timeout_ms");
    case "middleware_session_capacity_exhausted":
      return limitHint(limits, "middleware_streams");
    case "decompression_limit":
      return limitHint(limits, "decompression_ratio");
    case "body_partial":
      return "A part of a body cannot be inspected: ask for all of it, without a Range header.";
    case "body_undecodable":
    case "corrupt_content_coding":
      return "The body must be uncompressed, or valid gzip, deflate or br.";
    case "body_open_ended":
      return "It needs a whole body, and this is an open stream: exclude the host, or use middleware that streams.";
    default:
      return "Check that it is running and look at its own log; `sallyport middleware test` shows where it goes wrong.";
  }
}
