import { createReadStream } from "node:fs";
import * as z from "zod";
import { canonicalHost } from "../http/authority.ts";
import type { Caller } from "../http/caller.ts";
import type { Attempt } from "../http/refusal.ts";
import { ProblemsError, type Problem } from "../source/problem.ts";
import { errorCode } from "../state/atomic.ts";

const LONGEST_LINE_MIB = 16;

/** A refusal, or what an endpoint with `enforcement: audit` would have refused. */
export interface Denial {
  readonly cause: string;
  readonly host: string;
  /** A name lookup has none. */
  readonly port: number | undefined;
  readonly caller: Caller | undefined;
  readonly method: string | undefined;
  readonly path: string | undefined;
  /** Set when allow rules were all that was missing. */
  readonly attempts: readonly Attempt[] | undefined;
}

const path = z.string();
const attemptSchema = z.discriminatedUnion("protocol", [
  z.object({ protocol: z.enum(["rest", "websocket"]), path, method: z.string() }),
  z.object({ protocol: z.literal("graphql"), path, type: z.string(), name: z.string(), fields: z.array(z.string()) }),
  z.object({ protocol: z.enum(["json-rpc", "mcp"]), path, method: z.string(), tool: z.string().optional() }),
]);

interface Process {
  readonly name: string;
  readonly parent_process?: Process;
}

/** A recursive schema cannot be compiled. */
function isProcess(value: unknown): boolean {
  const { name, parent_process: parent } = Object(value) as Partial<Process>;
  return typeof name === "string" && (parent === undefined || isProcess(parent));
}

const eventSchema = z.object({
  count: z.number().optional(),
  actor: z.object({ process: z.custom<Process>(isProcess) }).optional(),
  dst_endpoint: z.object({ domain: z.string(), port: z.int().min(1).max(65535).optional() }).optional(),
  http_request: z.object({ http_method: z.string().optional(), url: z.object({ path }).optional() }).optional(),
  unmapped: z
    .object({
      cause: z.string().optional(),
      attempts: z.array(attemptSchema).optional(),
      unidentified: z.string().optional(),
      changed_binary: z.string().optional(),
    })
    .optional(),
});

const compiledSchema = z.compile(eventSchema);

type LoggedEvent = z.output<typeof eventSchema>;

/** Over half of a line comes before the first member that is needed. No string can hold this, as its quotes are escaped. */
const FIRST_NEEDED = new RegExp(`[{,]"(?:${Object.keys(eventSchema.shape).join("|")})":`);

/** Streams the denials of one audit log to `take`, and gives warnings about what it could not use. */
export async function readDenials(file: string, take: (denial: Denial) => void): Promise<Problem[]> {
  let events = 0;
  let summarised = 0;
  let unreadable = 0;
  let firstUnreadable: number | undefined;
  let number = 0;

  for await (const lines of linesOf(file)) {
    for (const written of lines) {
      number++;
      // Trimming also drops a byte-order mark and a carriage return.
      const line = written.trim();
      if (line === "") continue;
      // Most events allow something, and need no parsing.
      const event = line.includes('"cause') ? parseEvent(line) : looksLikeEvent(line) && {};
      if (!event) {
        unreadable++;
        firstUnreadable ??= number;
        continue;
      }
      events++;
      summarised += event.count ?? 0;
      const denial = denialOf(event);
      if (denial) take(denial);
    }
  }

  if (events === 0 && unreadable > 0) {
    fail(file, "this is not an audit log of one JSON object a line, in UTF-8; --audit-log FILE writes one");
  }
  const warnings: Problem[] = [];
  if (unreadable > 0) {
    const message = `skipped this line, which is not a whole event (${unreadable} in all)`;
    warnings.push({ severity: "warning", file, line: firstUnreadable, message });
  }
  if (summarised > 0) {
    const message = `${summarised} refusals came too fast to be logged one by one; another round will find them`;
    warnings.push({ severity: "warning", file, message });
  }
  return warnings;
}

async function* linesOf(file: string): AsyncGenerator<string[]> {
  let rest = "";
  try {
    for await (const chunk of createReadStream(file, "utf8")) {
      const lines = (chunk as string).split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() as string;
      if (rest.length > LONGEST_LINE_MIB * 1024 * 1024) break;
      yield lines;
    }
  } catch (error) {
    fail(file, `cannot read the file (${errorCode(error)})`);
  }
  if (rest.length > LONGEST_LINE_MIB * 1024 * 1024) fail(file, `a line is longer than ${LONGEST_LINE_MIB} MiB`);
  yield [rest];
}

function looksLikeEvent(line: string): boolean {
  return line.endsWith("}") && line.startsWith("{") && line.includes('"class_uid"');
}

function parseEvent(line: string): LoggedEvent | undefined {
  try {
    const start = Math.max(line.search(FIRST_NEEDED), 0);
    return line.startsWith("{") ? compiledSchema.parse(JSON.parse(`{${line.slice(start + 1)}`)) : undefined;
  } catch {
    return undefined;
  }
}

function denialOf(event: LoggedEvent): Denial | undefined {
  const { unmapped, dst_endpoint: destination, http_request: request } = event;
  const host = destination && canonicalHost(destination.domain);
  if (unmapped?.cause === undefined || host === undefined) return undefined;
  return {
    cause: unmapped.cause,
    host,
    port: destination?.port,
    caller: callerOf(event),
    method: request?.http_method,
    path: request?.url?.path,
    attempts: unmapped.attempts,
  };
}

function callerOf({ actor, unmapped }: LoggedEvent): Caller | undefined {
  if (unmapped?.changed_binary) return { kind: "changed", path: unmapped.changed_binary };
  if (unmapped?.unidentified) return { kind: "unknown", reason: unmapped.unidentified };
  if (!actor) return undefined;
  const { process } = actor;
  const ancestors = new Set<string>();
  for (let parent = process.parent_process; parent; parent = parent.parent_process) ancestors.add(parent.name);
  return { kind: "program", pid: 0, executable: process.name, ancestors: [...ancestors] };
}

function fail(file: string, message: string): never {
  throw new ProblemsError([{ severity: "error", file, message }]);
}
