import { isUtf8 } from "node:buffer";
import { type Answer, type Middleware, type Stage, StageFailure, type Unit } from "../stage.ts";

const BINDING = { limit: 262_144, timeoutMs: 500 };
// Not `{16,}`, for which the engine keeps a backtracking entry for every character.
const KEY = /sk-[\w-]{16}[\w-]*/g;

function redact({ data }: Unit): Answer {
  if (!isUtf8(data)) throw new StageFailure("body_not_utf8");
  if (!data.includes("sk-")) return { action: "allow" };
  let count = 0;
  // The pattern is ASCII, so bytes can stand for characters.
  const text = data.toString("latin1").replace(KEY, () => {
    count++;
    return "[REDACTED]";
  });
  if (count === 0) return { action: "allow" };
  return {
    action: "allow",
    data: Buffer.from(text, "latin1"),
    findings: [{ type: "regex.openai", label: "openai regex match", count, severity: "medium", confidence: "medium" }],
  };
}

const REQUEST: Stage = { open: () => ({ action: "whole" }), unit: redact };
const WEBSOCKET: Stage = { open: () => ({ action: "stream" }), unit: redact };

/** `openshell/regex`: redacts text that looks like an OpenAI key from request bodies and client text messages. */
export const regex: Middleware = {
  dialect: "legacy",
  bindings: { request: BINDING, websocket: BINDING },
  configure(config) {
    for (const [key, value] of Object.entries(config)) {
      if (key !== "mode" || value !== "redact") throw new Error("its only setting is mode: redact");
    }
    return ({ operation }) => (operation === "request" ? REQUEST : WEBSOCKET);
  },
};
