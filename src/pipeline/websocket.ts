import type { Socket } from "node:net";
import type { Limits } from "../http/limits.ts";
import type { MessageFilter, Request, Response } from "../http/message.ts";
import type { Refusal } from "../http/refusal.ts";
import { brokeOff } from "../upstream/failure.ts";
import { relayBytes } from "./byte-relay.ts";
import type { Destination } from "./destination.ts";
import type { Exchange, Responder } from "./exchange.ts";
import type { Judgement } from "./judgement.ts";
import { frames } from "./frames.ts";
import { relayMessages } from "./message-relay.ts";
import { CLIENT_LEFT } from "./refusals.ts";

export interface WebSocketPlan {
  readonly kind: "websocket";
  /** The handshake to send. */
  readonly request: Request;
  /** Passes on the origin's 101, and resolves when the WebSocket is over. */
  relay(accepted: Response, origin: Socket, responder: Responder, limits: Limits): Promise<Refusal | undefined>;
}

/** Lines up rules, middleware and credentials for the messages of a WebSocket, in the order that requests have. */
export async function prepareWebSocket(
  handshake: Request,
  { chain, credentials }: Destination,
  judgement: Judgement,
  exchange: Exchange,
): Promise<WebSocketPlan | Refusal> {
  const session = await chain?.webSocket(handshake, exchange);
  if (session?.kind === "refusal") return session;
  const secrets = credentials.webSocket(handshake, judgement.endpoint, exchange.trace);

  const rules: MessageFilter | undefined = judgement.judgesMessages
    ? (message) => judgement.judgeMessage(message)
    : undefined;
  const stages = session?.fromClient;
  const rulesAgain: MessageFilter | undefined =
    stages && rules
      ? async (message) => {
          const screened = await stages(message);
          return screened.kind === "refusal" || screened.data.equals(message.data) ? screened : rules(screened);
        }
      : stages;
  const fromClient = [rules, secrets.beforeMiddleware, rulesAgain, secrets.fromClient].filter(
    (filter) => filter !== undefined,
  );
  const fromOrigin = [secrets.fromOrigin, session?.fromOrigin].filter((filter) => filter !== undefined);
  const inspected = fromClient.length + fromOrigin.length > 0;

  return {
    kind: "websocket",
    // With no extension agreed, no message can be compressed, or be hidden in a form that we do not know.
    request: inspected ? { ...handshake, headers: handshake.headers.without("sec-websocket-extensions") } : handshake,
    async relay({ headers }, origin, responder, limits) {
      let handedOver = false;
      exchange.lifetime.onEnd(() => handedOver || origin.destroy());
      if (inspected && headers.has("sec-websocket-extensions")) {
        return brokeOff(handshake.authority, { code: "EXTENSION_NOT_OFFERED" });
      }
      const unstarted = session?.start(headers.get("sec-websocket-protocol") ?? "");
      if (unstarted) return unstarted;
      // If the library cannot be loaded, that must show while the client can still get an HTTP reply.
      if (inspected) frames();

      const client = exchange.lifetime.ended ? undefined : responder.switchProtocols?.(headers);
      if (!client) return CLIENT_LEFT;
      handedOver = true;
      if (!inspected) return relayBytes(client, origin, exchange);
      const filters = { fromClient, fromOrigin, mask: secrets.mask };
      return relayMessages(client, origin, filters, exchange, limits);
    },
  };
}
