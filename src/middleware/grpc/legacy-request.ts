import * as wire from "../generated/messages.ts";
import {
  type Answer,
  type Opening,
  type Stage,
  type StageFactory,
  StageFailure,
  type StageHead,
  type Unit,
} from "../stage.ts";
import { METHODS } from "../wire/methods.ts";
import type { Call } from "./call.ts";
import { entryFields, type Peer, toContext, toHeaders, toTarget } from "./envelope.ts";
import { toBuffer, toDenial, toEdits, toReport } from "./results.ts";

/** Generation 1 requests: one call, with the head and the whole body. */
export function legacyRequests(peer: Peer): StageFactory {
  const fields = entryFields(wire.HttpRequestEvaluation, peer);
  return (head) => new LegacyRequest(peer, fields, head);
}

class LegacyRequest implements Stage {
  readonly #peer: Peer;
  readonly #fields: object;
  readonly #head: StageHead;
  #call: Call<wire.HttpRequestEvaluation, wire.HttpRequestResult> | undefined;

  constructor(peer: Peer, fields: object, head: StageHead) {
    this.#peer = peer;
    this.#fields = fields;
    this.#head = head;
  }

  open(): Opening {
    return { action: "whole" };
  }

  async unit({ data, trailers }: Unit): Promise<Answer> {
    // The message has no place for trailers, and they would go on unseen.
    if (trailers.size > 0) throw new StageFailure("request_trailers_unsupported");
    const head = this.#head;
    const { channel, name } = this.#peer;
    const evaluation = {
      phase: wire.SupervisorMiddlewarePhase.PRE_CREDENTIALS,
      context: toContext(head),
      target: toTarget(head),
      headers: toHeaders(head.headers, head),
      body: data,
      ...this.#fields,
    };
    this.#call = channel.call(METHODS.request, head.sandboxId);
    const result = await this.#call.exchange(evaluation);

    if (result.decision === wire.Decision.DENY) return toDenial(result, name);
    const { reasonCode, findings } = toReport(result, name);
    if (result.decision !== wire.Decision.ALLOW) throw new StageFailure("invalid_response_decision");
    const replacement = result.hasBody ? toBuffer(result.body) : undefined;
    return { action: "allow", data: replacement, headers: toEdits(result.headerMutations), reasonCode, findings };
  }

  end(): void {
    this.#call?.cancel();
  }
}
