import * as z from "zod";
import { describeIssues } from "../middleware/issues.ts";
import { MAX_TIMEOUT_MS, MIN_TIMEOUT_MS } from "../middleware/registration.ts";
import type { Binding, Middleware, Stage, StageHead } from "../middleware/stage.ts";
import { MAX_PAYLOAD_BYTES } from "../middleware/wire/protocol.ts";
import type { Definition } from "./handlers.ts";
import { HttpStage } from "./http-stage.ts";
import { messageStage } from "./message-stage.ts";

/** Give it to `serve`, to `startProxy` under `middleware`, or to `testMiddleware`. */
export interface KitMiddleware extends Middleware {
  readonly name: string;
  readonly version: string;
}

const handler = z.custom((value) => typeof value === "function", "must be a function").optional();
const label = z.string().regex(/^[!-~][ -~]{0,127}$/, "must be 1 to 128 printable ASCII characters");

// Strict, because a misspelt handler would leave its traffic uninspected.
const schema = z
  .strictObject({
    name: label,
    version: label.default("0.0.0"),
    maxPayloadBytes: z.int().min(1).max(MAX_PAYLOAD_BYTES).default(MAX_PAYLOAD_BYTES),
    timeoutMs: z.int().min(MIN_TIMEOUT_MS).max(MAX_TIMEOUT_MS).default(MAX_TIMEOUT_MS),
    binary: z.boolean().default(false),
    config: handler,
    request: handler,
    response: handler,
    clientMessage: handler,
    serverMessage: handler,
    onError: handler,
  })
  .refine(
    ({ request, response, clientMessage, serverMessage }) => request ?? response ?? clientMessage ?? serverMessage,
    "give at least one of request, response, clientMessage and serverMessage",
  );

export function defineMiddleware<Config = Readonly<Record<string, unknown>>>(
  definition: Definition<Config>,
): KitMiddleware {
  const { data, error } = schema.safeParse(definition);
  if (error) throw new TypeError(`invalid middleware definition:\n${z.prettifyError(error)}`);

  const { name, version } = data;
  const binding: Binding = { limit: data.maxPayloadBytes, timeoutMs: data.timeoutMs, binary: data.binary };
  const { request, response, clientMessage, serverMessage } = definition;
  const onError = definition.onError ?? ((thrown) => console.error(`${name}:`, thrown));

  function open(head: StageHead, config: Config): Stage {
    switch (head.operation) {
      case "request":
        return new HttpStage(head, (message) => request?.(message, config), onError);
      case "response":
        return new HttpStage(
          head,
          (message) => response?.({ ...message, status: head.response?.status ?? 0 }, config),
          onError,
        );
      case "websocket":
        return messageStage(head, (message) => clientMessage?.(message, config), onError);
      case "websocket-return":
        return messageStage(head, (message) => serverMessage?.(message, config), onError);
    }
  }

  return {
    name,
    version,
    dialect: "hooks",
    bindings: {
      ...(request && { request: binding }),
      ...(response && { response: binding }),
      ...(clientMessage && { websocket: binding }),
      ...(serverMessage && { "websocket-return": binding }),
    },
    async configure(raw) {
      try {
        const config = definition.config ? await definition.config(raw) : (raw as Config);
        return (head) => open(head, config);
      } catch (thrown) {
        // The message of a zod error is a page of JSON, and the operator is shown one short line.
        if (!(thrown instanceof z.ZodError)) throw thrown;
        throw new Error(describeIssues(thrown), { cause: thrown });
      }
    },
  };
}
