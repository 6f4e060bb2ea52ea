import { readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { AuditLog } from "../../src/audit/log.ts";
import { DEFAULT_LIMITS, type Limits } from "../../src/http/limits.ts";
import { type Cause, type Refusal, refuse } from "../../src/http/refusal.ts";
import { type Note, Trace, type TraceKind, type TraceObserver } from "../../src/http/trace.ts";
import { tempDir } from "../support/files.ts";

export const CLIENT = { address: "127.0.0.1", port: 50_000, sandboxId: "build-7" };

/** A forged line, terminal escapes in both spellings, a bidi override, and the other line breaks. */
export const HOSTILE = '"}\n{"forged":1}\r\u001b[2J\u009b31m\u007f\u0085\u2028\u202e\u2066\u0000\\] [x';

export function makeTrace(observer: TraceObserver, facts: Partial<Trace> = {}): Trace {
  const { kind = "request" as TraceKind, client = CLIENT, ...rest } = facts;
  const http = kind === "request" || kind === "websocket";
  return Object.assign(
    new Trace(kind, client, observer),
    {
      authority: { host: "api.shop.example", port: 443 },
      caller: { kind: "program", pid: 412, executable: "/usr/bin/curl", ancestors: ["/usr/bin/bash", "/usr/bin/node"] },
      policy: "shop",
    },
    http && { scheme: "https", method: "GET", path: "/notes", protocol: "rest" },
    http && { rule: { entry: "shop", file: "policy.yaml", line: 12 } },
    rest,
  );
}

export function makeRefusal(cause: Cause = "rule", more: Partial<Refusal> = {}): Refusal {
  return refuse({ cause, status: 403, error: "policy_denied", detail: "no rule allows it", hint: "Add one.", ...more });
}

export const CREDENTIAL: Note = { kind: "credential", provider: "shop", action: "injected", place: "header", count: 1 };

export function stageNote(more: Partial<Extract<Note, { kind: "stage" }>> = {}): Note {
  const stage = { entry: "dlp", middleware: "scanner", operation: "request", outcome: "allow" } as const;
  return { kind: "stage", ...stage, transformed: false, milliseconds: 1.25, units: 1, inputBytes: 90, ...more };
}

export function parseEvents(text: string) {
  return text
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

export function readEvents(file: string) {
  return parseEvents(readFileSync(file, "utf8"));
}

export async function openLog({ file = join(tempDir(), "audit.jsonl"), limits = {} as Partial<Limits> } = {}) {
  const warnings: string[] = [];
  const log = await AuditLog.open({
    file,
    sandboxId: "default",
    version: "1.2.3",
    limits: { ...DEFAULT_LIMITS, ...limits },
    warn: (message) => warnings.push(message),
  });
  onTestFinished(() => log.close());
  return { log, file, warnings };
}

/** The events that `act` causes. */
export async function eventsOf(act: (log: AuditLog) => void, limits: Partial<Limits> = {}) {
  const { log, file } = await openLog({ limits });
  act(log);
  await log.close();
  return readEvents(file);
}
