import type { Message } from "../../http/message.ts";
import { conclude, type Hearing, refuseRequest } from "../hearing.ts";
import { comment } from "../hints.ts";
import type { Verdict } from "../policy.ts";
import { WEBSOCKET_TEXT } from "../rules.ts";
import { envelopeOf } from "./graphql-request.ts";
import { judgeOperations } from "./graphql.ts";
import { objectWith, orRefuse, parseJson } from "./json.ts";
import { askHttpDenyRules, askHttpRules } from "./rest.ts";
import { Unreadable } from "./unreadable.ts";

/** The messages of both GraphQL subprotocols that run nothing. */
const CONTROL_TYPES: readonly unknown[] = [
  "connection_init",
  "connection_terminate",
  "ping",
  "pong",
  "complete",
  "stop",
];

/** A handshake is judged as a GET, and each text message as `WEBSOCKET_TEXT` on the handshake's path and query. */
export function judgeHandshake(hearing: Hearing): Verdict {
  const { endpoint, request } = hearing;
  if (request.upgrade !== "websocket") {
    return refuseRequest(hearing, {
      detail: "websocket endpoint requires a valid WebSocket upgrade request",
      hint: comment('For plain requests, add an endpoint with "protocol: rest" and a more specific "path".'),
    });
  }
  const handshake = conclude(hearing, askHttpRules(hearing, "GET"));
  if (handshake.kind === "refusal") return handshake;

  const passes = conclude(hearing, handshake.rule);
  const denial = askHttpDenyRules(hearing, WEBSOCKET_TEXT);
  if (endpoint.carriesGraphql) {
    const message = (each: Message): Verdict =>
      orRefuse(hearing, "GraphQL message", () => {
        const envelope = readMessage(each);
        if (envelope) return judgeOperations(hearing, [envelope], denial);
        return denial ? conclude(hearing, denial) : passes;
      });
    return { ...handshake, message };
  }

  if (endpoint.inspects === "rest" && !denial) return handshake;
  const onText = conclude(hearing, denial ?? askHttpRules(hearing, WEBSOCKET_TEXT));
  return { ...handshake, message: ({ kind }) => (kind === "text" ? onText : passes) };
}

function readMessage({ kind, data }: Message): ReturnType<typeof envelopeOf> | undefined {
  // Servers read a binary frame as text, so letting it pass would bypass the rules.
  if (kind === "binary") throw new Unreadable("it is binary");
  const { type, id, payload } = objectWith(parseJson(data), ["type", "id", "payload"], "the message");
  if (CONTROL_TYPES.includes(type)) return undefined;
  if (type !== "subscribe" && type !== "start") throw new Unreadable("its type is not one that a client sends");
  if (typeof id !== "string" || id === "") throw new Unreadable("it has no id");
  return envelopeOf(payload);
}
