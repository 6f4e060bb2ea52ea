import type { HeaderList } from "../../http/headers.ts";
import * as wire from "../generated/messages.ts";
import {
  type Answer,
  type EndReason,
  type Opening,
  type Stage,
  type StageFactory,
  StageFailure,
  type StageHead,
  type Unit,
} from "../stage.ts";
import { toNumber } from "../wire/codec.ts";
import { METHODS } from "../wire/methods.ts";
import { HOLDING_REASON } from "../wire/protocol.ts";
import type { Call } from "./call.ts";
import { entryFields, type Peer, sessionEnd, toContext, toHeaders, toTarget } from "./envelope.ts";
import { toBuffer, toDenial, toEdits, toReport } from "./results.ts";

const { HEADERS_ONLY, WHOLE_BODY_BYTES, STREAM_BYTES } = wire.HttpResponseBodyMode;
const MODES: Readonly<Record<number, "head" | "whole" | "stream">> = {
  [HEADERS_ONLY]: "head",
  [WHOLE_BODY_BYTES]: "whole",
  [STREAM_BYTES]: "stream",
};

/** Generation 1 responses: a stream on which every event is answered before the next. */
export function legacyResponses(peer: Peer, limit: number): StageFactory {
  const fields = { maxPayloadBytes: limit, ...entryFields(wire.HttpResponsePreflight, peer) };
  return (head) => new LegacyResponse(peer, fields, head);
}

class LegacyResponse implements Stage {
  readonly #name: string;
  readonly #head: StageHead;
  readonly #call: Call<wire.HttpResponseEvent, wire.HttpResponseEventResult>;

  constructor({ channel, name }: Peer, fields: object, head: StageHead) {
    const permittedBodyModes: number[] = [HEADERS_ONLY];
    if (!head.body.noWhole) permittedBodyModes.push(WHOLE_BODY_BYTES);
    if (!head.body.noStream) permittedBodyModes.push(STREAM_BYTES);
    const preflight = {
      context: toContext(head),
      target: toTarget(head),
      statusCode: head.response?.status,
      headers: toHeaders(head.headers, head),
      permittedBodyModes,
      ...fields,
    };
    this.#name = name;
    this.#head = head;
    this.#call = channel.call(METHODS.response, head.sandboxId);
    this.#call.send({ preflight });
  }

  async open(): Promise<Opening> {
    const { preflightResult: result } = await this.#call.receive();
    if (!result?.action) throw new StageFailure("unexpected_response_result");
    if (result.blockDelivery) return toDenial(result, this.#name);
    const report = toReport(result, this.#name);
    if (!result.inspect) return { action: "skip", ...report };
    const action = MODES[result.inspect.bodyMode];
    if (!action) throw new StageFailure("invalid_response_body_mode");
    return { action, headers: toEdits(result.inspect.headerMutations), ...report };
  }

  async unit({ sequence, data, last }: Unit): Promise<Answer> {
    const { bodyResult: result } = await this.#call.exchange({ body: { sequence, data, endOfStream: last } });
    if (!result) throw new StageFailure("unexpected_response_result");
    if (result.blockDelivery) return toDenial(result, this.#name);
    if (toNumber(result.sequence) !== sequence) throw new StageFailure("response_body_sequence_mismatch");

    const done = Boolean(result.skipRemaining);
    const common = { ...toReport(result, this.#name), done, holding: result.reason === HOLDING_REASON };
    const { passThrough, transform } = result.skipRemaining ?? result;
    if (passThrough) return { action: "allow", ...common };
    if (!transform) {
      throw new StageFailure(done ? "invalid_response_body_skip_remaining_action" : "invalid_response_body_decision");
    }
    if (!transform.data) throw new StageFailure("response_body_replacement_missing");
    return { action: "allow", data: toBuffer(transform.data), ...common };
  }

  async trailers(trailers: HeaderList): Promise<Answer> {
    const headers = toHeaders(trailers, this.#head);
    const { trailersResult: result } = await this.#call.exchange({ trailers: { headers } });
    if (!result) throw new StageFailure("unexpected_response_result");
    return { action: "allow", ...toReport(result, this.#name), trailers: toEdits(result.trailerMutations) };
  }

  end(reason: EndReason): void {
    this.#call.close(sessionEnd(reason));
  }
}
