import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { tempDir, writeFiles } from "../support/files.ts";
import { originCa } from "../support/origin.ts";
import { allowing, CLI, cleanEnv, exec } from "../support/proxy.ts";
import { available, needs, ROOT } from "../support/tools.ts";

const NOBODY = { uid: 65534, gid: 65534 };

export const isRoot = process.getuid?.() === 0;

export const canConfine =
  needs("bwrap", "nsenter") &&
  available(
    "user namespaces",
    spawnSync("bwrap", ["--unshare-user", "--unshare-net", "--dev-bind", "/", "/", "true"]).status === 0,
  );

export interface RunSetup {
  policy?: object;
  /** Names to pin to 127.0.0.1. */
  hosts?: string[];
  /** By their path from the test's folder, which holds `home/` and the working directory `work/`. */
  files?: Record<string, string | Buffer>;
  env?: Record<string, string>;
  /** Later flags win over the defaults. */
  flags?: string[];
  /** Only root can ask for this. */
  asNobody?: boolean;
}

/** A user's machine in a temporary folder, and ways to `sallyport run` on it. */
export function machine({
  policy = allowing({ host: "unused.example", port: 443 }),
  hosts = [],
  files,
  env,
  flags = [],
  asNobody,
}: RunSetup = {}) {
  const dir = tempDir({ "home/.profile": "", "work/.keep": "", "origin-ca.pem": originCa.pem, ...files });
  const home = join(dir, "home");
  const work = join(dir, "work");
  const stateDir = join(dir, "state");
  const policyFile = join(dir, "policy.yaml");
  const setPolicy = (next: object) =>
    writeFiles(dir, { "policy.yaml": stringify(next, { aliasDuplicateObjects: false }) });
  setPolicy(policy);
  if (asNobody) execFileSync("chown", ["-R", `${NOBODY.uid}:${NOBODY.gid}`, dir]);

  const options = { cwd: work, env: cleanEnv(home, env), ...(asNobody && NOBODY) };
  const args = (command: string[], extra: string[] = []) => [
    asNobody ? commandForNobody() : CLI,
    "run",
    "--policy",
    policyFile,
    "--state-dir",
    stateDir,
    "--upstream-ca",
    join(dir, "origin-ca.pem"),
    ...hosts.flatMap((host) => ["--resolve", `${host}=127.0.0.1`]),
    ...flags,
    ...extra,
    "--",
    ...command,
  ];
  const run = (command: string[], extra?: string[]) => exec(process.execPath, args(command, extra), options);

  /** For a command that the test talks to while it runs. */
  function start(script: string, extra?: string[]) {
    const child = spawn(process.execPath, args(["sh", "-c", script], extra), options);
    onTestFinished(() => void child.kill("SIGKILL"));
    const output = { stdout: "", stderr: "" };
    child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
    return {
      child,
      output,
      finished: once(child, "close").then(([status]) => ({ status, ...output })),
      prints: (text: string) => expect.poll(() => output.stdout + output.stderr, { timeout: 40_000 }).toContain(text),
    };
  }

  function events() {
    const runs = join(stateDir, "runs");
    const text = readdirSync(runs).map((name) => readFileSync(join(runs, name), "utf8"));
    return text.flatMap((lines) => lines.split("\n").slice(0, -1)).map((line) => JSON.parse(line));
  }

  return {
    dir,
    home,
    work,
    stateDir,
    policyFile,
    options,
    setPolicy,
    args,
    run,
    start,
    events,
    sh: (script: string, extra?: string[]) => run(["sh", "-c", script], extra),
    node: (script: string, extra?: string[]) => run([process.execPath, "-e", script], extra),
  };
}

/** Root's checkout may be where nobody else can read it. */
function commandForNobody() {
  if (spawnSync("test", ["-r", CLI], NOBODY).status === 0) return CLI;
  const copy = tempDir();
  const { files } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  for (const name of readdirSync(ROOT).filter((name) => ["package.json", "node_modules", ...files].includes(name))) {
    cpSync(join(ROOT, name), join(copy, name), { recursive: true });
  }
  execFileSync("chmod", ["-R", "a+rX", copy]);
  return join(copy, relative(ROOT, CLI));
}
