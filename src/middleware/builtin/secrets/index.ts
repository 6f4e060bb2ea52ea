import type { Binding, Middleware } from "../../stage.ts";
import { readConfig } from "./config.ts";
import { SecretsStage } from "./stage.ts";

// Bodies are streamed and the relay bounds messages, so the detector needs no limit of its own.
const binding: Binding = { limit: Number.MAX_SAFE_INTEGER, timeoutMs: 30_000, binary: true };

/** The built-in `sallyport/secrets`. */
export const secrets: Middleware = {
  dialect: "native",
  bindings: { request: binding, response: binding, websocket: binding, "websocket-return": binding },
  configure(raw) {
    const config = readConfig(raw);
    return (head) => new SecretsStage(head, config);
  },
};
