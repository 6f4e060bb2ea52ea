import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { LOAD_CORE } from "./names.ts";

const START_TIMEOUT_MS = 60_000;
const STOP_TIMEOUT_MS = 15_000;
const KEPT_OUTPUT = 4000;

export interface Where {
  /** The working and home folder. */
  dir: string;
  core?: number;
  env?: Record<string, string>;
}

interface Server {
  pid: number;
  startMs: number;
  /** What the first group of `ready` matched, if it has one. */
  announced: string;
  stop: () => Promise<void>;
}

/** Threads and children inherit the core. */
function spawnPinned(command: readonly string[], { dir, core = LOAD_CORE, env }: Where) {
  return spawn("taskset", ["-c", String(core), ...command], {
    cwd: dir,
    env: { PATH: process.env.PATH, HOME: dir, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
}

/** Starts a server, and waits until it prints something that matches `ready`. */
export function launch(command: readonly string[], ready: RegExp, where: Where): Promise<Server> {
  const began = performance.now();
  const child = spawnPinned(command, where);
  const exited = once(child, "exit");
  const stop = async () => {
    child.kill("SIGTERM");
    const timer = setTimeout(() => child.kill("SIGKILL"), STOP_TIMEOUT_MS);
    await exited;
    clearTimeout(timer);
  };

  return new Promise((resolve, reject) => {
    let output = "";
    const timer = setTimeout(() => child.kill("SIGKILL"), START_TIMEOUT_MS).unref();
    const read = (text: string) => {
      output = output.slice(-KEPT_OUTPUT) + text;
      const match = ready.exec(output);
      if (!match) return;
      clearTimeout(timer);
      resolve({ pid: child.pid!, startMs: performance.now() - began, announced: match[1] ?? "", stop });
    };
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", read);
    child.on("close", () => reject(new Error(`${command.slice(0, 2).join(" ")} did not start:\n${output}`)));
  });
}

/** Runs a command to its end, which must be a success. */
export async function execute(command: readonly string[], where: Where): Promise<{ stdout: string; ms: number }> {
  const began = performance.now();
  const child = spawnPinned(command, where);
  let stdout = "";
  let stderr = "";
  child.stdout.setEncoding("utf8").on("data", (text: string) => (stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text: string) => (stderr += text));
  const [status] = await once(child, "close");
  if (status !== 0) throw new Error(`${command.join(" ")} failed:\n${stderr.slice(-KEPT_OUTPUT)}`);
  return { stdout, ms: performance.now() - began };
}

/** The first of these programs or files that is not installed. */
export function firstMissing(...names: string[]): string | undefined {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const installed = (name: string) =>
    name.includes("/") ? existsSync(name) : folders.some((folder) => existsSync(join(folder, name)));
  return names.find((name) => !installed(name));
}
