import type { HeaderList } from "../../http/headers.ts";
import { headerText } from "../engine/header-rules.ts";
import * as wire from "../generated/messages.ts";
import { type EndReason, StageFailure, type StageHead } from "../stage.ts";
import { type Codec, encodedSize, type Init } from "../wire/codec.ts";
import type { Channel } from "./channel.ts";

const MAX_CONTEXT_BYTES = 4 * 1024;
const MAX_TARGET_BYTES = 32 * 1024;
const MAX_HEADER_LINES = 128;
const MAX_HEADER_BYTES = 64 * 1024;

/** A service as one policy entry uses it. */
export interface Peer {
  readonly channel: Channel;
  readonly name: string;
  readonly config: wire.Struct;
}

/**
 * The entry's name and config, encoded once for all messages of this type. Spread it into a message: protobufjs writes
 * `$unknowns` as they are, and a reader takes fields in any order.
 */
export function entryFields<T extends { middlewareName: string; config?: wire.Struct | null }>(
  codec: Codec<T>,
  { name, config }: Peer,
): { $unknowns: Buffer[] } {
  return { $unknowns: [codec.encode({ middlewareName: name, config } as Init<T>).finish()] };
}

/** Encoding only to measure is costly, so it is skipped where even three bytes a character would fit. */
function mayExceed(limit: number, characters: number, fields: number): boolean {
  return 3 * characters + 8 * fields > limit;
}

export function toContext({ requestId, sandboxId, caller }: StageHead): Init<wire.RequestContext> {
  if (caller?.kind !== "program") return { requestId, sandboxId };
  const { executable: binary, pid } = caller;
  let characters = requestId.length + sandboxId.length + binary.length;
  for (const ancestor of caller.ancestors) characters += ancestor.length;
  const measure = mayExceed(MAX_CONTEXT_BYTES, characters, caller.ancestors.length + 5);

  for (let kept = caller.ancestors.length; kept >= 0; kept--) {
    const ancestors = caller.ancestors.slice(0, kept);
    const context = { requestId, sandboxId, originatingProcess: { binary, pid, ancestors } };
    if (!measure || encodedSize(wire.RequestContext, context) <= MAX_CONTEXT_BYTES) return context;
  }
  return { requestId, sandboxId };
}

export function toTarget(head: StageHead): wire.HttpRequestTarget {
  const { scheme, authority, method, path, query = "" } = head;
  const target = { scheme, host: authority.host, port: authority.port, method, path, query };
  if (
    mayExceed(MAX_TARGET_BYTES, path.length + query.length + 300, 6) &&
    encodedSize(wire.HttpRequestTarget, target) > MAX_TARGET_BYTES
  ) {
    throw new StageFailure("request_target_over_capacity");
  }
  return target;
}

/** Too many headers is a failure: a stage must not approve a head of which it saw only a part. */
export function toHeaders({ names, raw }: HeaderList, head: StageHead): wire.HttpHeader[] {
  const request = head.operation === "request";
  if (names.length > MAX_HEADER_LINES) {
    throw new StageFailure(request ? "request_header_count_over_capacity" : "response_input_over_capacity");
  }
  let characters = 0;
  const headers = names.map((name, line) => {
    const value = headerText(raw[2 * line + 1] as string);
    if (value === undefined)
      throw new StageFailure(request ? "request_header_not_utf8" : "response_input_unrepresentable");
    characters += name.length + value.length;
    return { name, value };
  });
  if (
    mayExceed(MAX_HEADER_BYTES, characters, headers.length) &&
    listSize(wire.HttpHeader, headers) > MAX_HEADER_BYTES
  ) {
    throw new StageFailure(request ? "request_header_bytes_over_capacity" : "response_input_over_capacity");
  }
  return headers;
}

export function listSize<T>(codec: Codec<T>, items: readonly Init<T>[]): number {
  return items.reduce((sum, item) => sum + encodedSize(codec, item), 0);
}

export function sessionEnd(reason: EndReason): { sessionEnd: wire.MiddlewareSessionEnd } {
  return { sessionEnd: { reason: wire.MiddlewareSessionEndReason[reason.toUpperCase() as Uppercase<EndReason>] } };
}
