import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { resolve } from "node:path";
import type { Limits } from "../http/limits.ts";
import { valueAt } from "../source/document.ts";
import { ProblemsError } from "../source/problem.ts";
import { readText } from "../source/text.ts";
import type { SourceSettings } from "./settings.ts";

/** Where a value is read from. */
export type Store =
  /** The first of these variables that is set. */
  | { readonly kind: "env"; readonly names: readonly string[] }
  | { readonly kind: "file"; readonly path: string }
  | { readonly kind: "command"; readonly argv: readonly string[]; readonly cwd: string; readonly everyMs: number };

export interface Source {
  readonly store: Store;
  /** The dotted name of one member, if the store holds JSON. */
  readonly field?: string | undefined;
}

/** `problem` is a whole sentence for the operator, and never quotes what was read. */
export type Reading = { readonly text: string; readonly problem?: undefined } | { readonly problem: string };

export interface ReadContext {
  readonly env: NodeJS.ProcessEnv;
  readonly limits: Limits;
  readonly signal: AbortSignal;
}

const COMMAND_EVERY_SECONDS = 300;

export function sourceOf({ env, file, command, field, every_seconds }: SourceSettings, baseDir: string): Source {
  const absolute = (path: string): string => resolve(baseDir, path.startsWith("~/") ? homedir() + path.slice(1) : path);
  if (env !== undefined) return { store: { kind: "env", names: [env] }, field };
  if (file !== undefined) return { store: { kind: "file", path: absolute(file) }, field };
  const [program = "", ...args] = command ?? [];
  const argv = [program.includes("/") ? absolute(program) : program, ...args];
  const everyMs = (every_seconds ?? COMMAND_EVERY_SECONDS) * 1000;
  return { store: { kind: "command", argv, cwd: baseDir, everyMs }, field };
}

export function describeStore(store: Store): string {
  if (store.kind === "env") return `the variable ${store.names.join(" or ")}`;
  return store.kind === "file" ? `the file ${store.path}` : `the output of ${store.argv[0]}`;
}

/** Whether there is anything to read, as far as that can be told without reading a secret. */
export function isSupplied({ store }: Source, env: NodeJS.ProcessEnv): boolean {
  return store.kind !== "env" || store.names.some((name) => env[name]);
}

export async function readStore(store: Store, context: ReadContext): Promise<Reading> {
  if (store.kind === "command") return runCommand(store.argv, store.cwd, context);
  if (store.kind === "env") {
    const text = store.names.map((name) => context.env[name]).find(Boolean);
    return text
      ? { text }
      : { problem: store.names.length > 0 ? `${describeStore(store)} is not set` : "it has no source" };
  }
  try {
    return { text: await readText(store.path) };
  } catch (error) {
    if (!(error instanceof ProblemsError)) throw error;
    return { problem: `${store.path}: ${error.problems[0]?.message}` };
  }
}

/** The source's own part of what its store holds. */
export function pickField(reading: Reading, { store, field }: Source): Reading {
  if (field === undefined || reading.problem !== undefined) return reading;
  let value: unknown;
  try {
    value = JSON.parse(reading.text);
  } catch {
    return { problem: `${describeStore(store)} is not JSON` };
  }
  value = valueAt(value, field.split("."));
  return typeof value === "string" ? { text: value } : { problem: `${describeStore(store)} has no text at ${field}` };
}

/** What the command writes to standard error is dropped, since it could hold the secret. */
function runCommand([program = "", ...args]: readonly string[], cwd: string, context: ReadContext): Promise<Reading> {
  const { env, signal, limits } = context;
  const timeout = limits.secret_timeout_ms;
  return new Promise((settle) => {
    const options = { cwd, env, signal, timeout, killSignal: "SIGKILL" } as const;
    const child = execFile(program, args, options, (error, text) => {
      if (!error) return settle({ text });
      if (typeof error.code === "string") return settle({ problem: `${program} could not be run (${error.code})` });
      if (error.killed)
        return settle({ problem: `${program} did not finish within ${timeout} ms (secret_timeout_ms)` });
      settle({
        problem: `${program} failed (${error.signal ?? `exit status ${error.code}`}); run it yourself to see why`,
      });
    });
    child.stdin?.end();
  });
}
