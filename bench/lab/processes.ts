import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { LOAD_CORE } from "./names.ts";

const START_TIMEOUT_MS = 60_000;
const STOP_TIMEOUT_MS = 15_000;
const KEPT_OUTPUT = 4000;

/**
 * @typedef {object} Where
 * @property {string} dir The working and home folder.
 * @property {number} [core]
 * @property {Record<string, string>} [env]
 *
 * @typedef {object} Server
 * @property {number} pid
 * @property {number} startMs
 * @property {RegExpExecArray} announced What `ready` matched.
 * @property {() => Promise<void>} stop
 */

/** Threads and children inherit the core. */
function spawnPinned(command, { dir, core = LOAD_CORE, env }) {
  return spawn("taskset", ["-c", String(core), ...command], {
    cwd: dir,
    env: { PATH: process.env.PATH, HOME: dir, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
}

/**
 * Starts a server, and waits until it prints something that matches `ready`.
 *
 * @param {string[]} command
 * @param {RegExp} ready
 * @param {Where} where
 * @returns {Promise<Server>}
 */
export function launch(command, ready, where) {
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
    const read = (text) => {
      output = output.slice(-KEPT_OUTPUT) + text;
      const announced = ready.exec(output);
      if (!announced) return;
      clearTimeout(timer);
      resolve({ pid: child.pid, startMs: performance.now() - began, announced, stop });
    };
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", read);
    child.on("close", () => reject(new Error(`${command.slice(0, 2).join(" ")} did not start:\n${output}`)));
  });
}

/**
 * Runs a command to its end, which must be a success.
 *
 * @param {string[]} command
 * @param {Where} where
 */
export async function execute(command, where) {
  const began = performance.now();
  const child = spawnPinned(command, where);
  let stdout = "";
  let stderr = "";
  child.stdout.setEncoding("utf8").on("data", (text) => (stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (stderr += text));
  const [status] = await once(child, "close");
  if (status !== 0) throw new Error(`${command.join(" ")} failed:\n${stderr.slice(-KEPT_OUTPUT)}`);
  return { stdout, ms: performance.now() - began };
}

/** The first of these programs or files that is not installed. */
export function firstMissing(...names) {
  const folders = process.env.PATH.split(delimiter);
  const installed = (name) =>
    name.includes("/") ? existsSync(name) : folders.some((folder) => existsSync(join(folder, name)));
  return names.find((name) => !installed(name));
}
