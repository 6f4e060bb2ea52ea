import { status } from "@grpc/grpc-js";
import { HeaderList } from "../../http/headers.ts";
import * as wire from "../../middleware/generated/messages.ts";
import { toNumber } from "../../middleware/wire/codec.ts";
import { strictText } from "../text.ts";
import type { Stream } from "./calls.ts";
import { CallError } from "./errors.ts";
import { diagnosticsOf, headOf } from "./translate.ts";

export async function evaluateWebSocket(
  stream: Stream<wire.WebSocketSessionEvent, wire.WebSocketSessionEventResult>,
): Promise<void> {
  const preflight = await stream.expect("preflight");
  const operation = preflight.phase === wire.SupervisorMiddlewarePhase.PRE_RETURN ? "websocket-return" : "websocket";
  const stage = await stream.open(preflight, headOf(operation, preflight, preflight));
  await stream.send({ preflightDecision: { action: wire.WebSocketPreflightAction.INSPECT } });
  stage.begin((await stream.expect("sessionStart")).selectedSubprotocol);

  for (let previous = 0; ;) {
    const message = await stream.expect("message");
    const sequence = toNumber(message.sequence);
    if (!message.payload || sequence <= previous) {
      throw new CallError(status.INVALID_ARGUMENT, "a message is out of sequence or has no payload");
    }
    previous = sequence;

    const data = message.binary ?? Buffer.from(message.text ?? "");
    const answer = await stage.unit({ kind: message.payload, sequence, data, last: false, trailers: HeaderList.empty });
    const result = { sequence, ...diagnosticsOf(answer) };
    if (answer.action === "deny") return stream.send({ messageResult: { ...result, decision: wire.Decision.DENY } });
    const replacement =
      answer.data && (message.payload === "text" ? { text: strictText(answer.data) } : { binary: answer.data });
    await stream.send({ messageResult: { ...result, decision: wire.Decision.ALLOW, ...replacement } });
  }
}
