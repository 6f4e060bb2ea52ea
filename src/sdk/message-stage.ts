import type { Stage, StageHead } from "../middleware/stage.ts";
import type { WebSocketMessage } from "./handlers.ts";
import { destinationOf } from "./subjects.ts";
import { strictText } from "./text.ts";
import { answerOf, decide } from "./verdict.ts";

/** Runs a message handler as the stage for one direction of a WebSocket. */
export function messageStage(
  head: StageHead,
  handler: (message: WebSocketMessage) => unknown,
  onError: (error: unknown) => void,
): Stage {
  const destination = destinationOf(head);
  let subprotocol = "";
  return {
    open: () => ({ action: "stream" }),
    begin(start) {
      subprotocol = start.subprotocol;
    },
    async unit({ kind, sequence, data }) {
      const message: WebSocketMessage = {
        ...destination,
        kind: kind === "text" ? "text" : "binary",
        sequence,
        subprotocol,
        bytes: () => data,
        text: () => strictText(data),
      };
      return answerOf(await decide("piece", () => handler(message), onError));
    },
  };
}
