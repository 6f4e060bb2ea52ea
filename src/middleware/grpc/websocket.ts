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
import type { Call } from "./call.ts";
import { entryFields, type Peer, sessionEnd, toContext, toTarget } from "./envelope.ts";
import { toBuffer, toDenial, toReport } from "./results.ts";

/** One direction of a WebSocket, in either generation. */
export function webSocketSessions(peer: Peer): StageFactory {
  const fields = entryFields(wire.WebSocketPreflight, peer);
  return (head) => new WebSocketSession(peer, fields, head);
}

class WebSocketSession implements Stage {
  readonly #name: string;
  readonly #call: Call<wire.WebSocketSessionEvent, wire.WebSocketSessionEventResult>;

  constructor({ channel, name }: Peer, fields: object, head: StageHead) {
    const { PRE_CREDENTIALS, PRE_RETURN } = wire.SupervisorMiddlewarePhase;
    const preflight = {
      sessionId: head.requestId,
      phase: head.operation === "websocket" ? PRE_CREDENTIALS : PRE_RETURN,
      context: toContext(head),
      target: toTarget(head),
      requestedSubprotocols: head.subprotocols,
      ...fields,
    };
    this.#name = name;
    this.#call = channel.call(METHODS.webSocket, head.sandboxId);
    this.#call.send({ preflight });
  }

  async open(): Promise<Opening> {
    const { preflightDecision: decision } = await this.#call.receive();
    if (!decision) throw new StageFailure("missing_preflight_decision");
    const { INSPECT, SKIP, DENY } = wire.WebSocketPreflightAction;
    if (decision.action === DENY) return toDenial(decision, this.#name);
    if (decision.action !== INSPECT && decision.action !== SKIP) throw new StageFailure("invalid_preflight_decision");
    return { action: decision.action === SKIP ? "skip" : "stream", ...toReport(decision, this.#name) };
  }

  begin({ subprotocol }: { subprotocol: string }): void {
    this.#call.send({ sessionStart: { selectedSubprotocol: subprotocol } });
  }

  async unit({ kind, sequence, data }: Unit): Promise<Answer> {
    const message = kind === "text" ? { sequence, text: data.toString() } : { sequence, binary: data };
    const { messageResult: result, preflightDecision } = await this.#call.exchange({ message });
    if (!result) throw new StageFailure(preflightDecision ? "unexpected_websocket_response" : "missing_message_result");
    if (result.decision === wire.Decision.DENY) return toDenial(result, this.#name);
    if (toNumber(result.sequence) !== sequence) throw new StageFailure("message_result_sequence_mismatch");
    const report = toReport(result, this.#name);
    if (result.decision !== wire.Decision.ALLOW) throw new StageFailure("invalid_response_decision");
    if (!result.replacement) return { action: "allow", ...report };
    if (result.replacement !== kind) throw new StageFailure("replacement_type_mismatch");
    return {
      action: "allow",
      data: result.binary ? toBuffer(result.binary) : Buffer.from(result.text ?? ""),
      ...report,
    };
  }

  end(reason: EndReason): void {
    this.#call.close(sessionEnd(reason));
  }
}
