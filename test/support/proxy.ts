import { spawn, type SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { startProxy, type Hooks, type Network, type ProxyOptions } from "../../src/index.ts";
import { tempDir } from "./files.ts";
import { originCa } from "./origin.ts";
import { ROOT } from "./tools.ts";

export const CLI = join(ROOT, "dist/bin/sallyport.cjs");

export interface Setup {
  /** YAML text, or data to write as YAML. */
  policy?: string | object;
  /** TOML text. Its paths are relative to the folder that `files` go in. */
  settings?: string;
  files?: Record<string, string | Buffer>;
  /** Names to pin to 127.0.0.1. */
  hosts?: string[];
  env?: Record<string, string>;
}

/** A policy with one entry, `test`, that gives any program these endpoints. */
export function allowing(...endpoints: object[]) {
  return { version: 1, network_policies: { test: { endpoints, binaries: [{ path: "/**" }] } } };
}

/** An environment that holds nothing of the machine's own proxy, trust or home settings. */
export function cleanEnv(home: string, extra: Record<string, string> = {}) {
  return { PATH: process.env.PATH ?? "", HOME: home, ...extra };
}

/** Runs a program to its end, without blocking the servers in this process. */
export async function exec(command: string, args: string[], options: SpawnOptions & { input?: string | Buffer } = {}) {
  const child = spawn(command, args, { ...options, stdio: "pipe" });
  onTestFinished(() => void child.kill("SIGKILL"));
  child.stdin.on("error", () => {}).end(options.input);
  let stdout = "";
  let stderr = "";
  child.stdout.setEncoding("utf8").on("data", (text) => (stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (stderr += text));
  const [status] = await once(child, "close");
  return { status: status as number | null, stdout, stderr };
}

/** Runs the built command in `home`, which is also its home folder. */
export function sallyport(args: string[], home = tempDir(), env: Record<string, string> = {}) {
  return exec(process.execPath, [CLI, ...args], { cwd: home, env: cleanEnv(home, env) });
}

function prepare({ policy, settings, files, hosts = [], env }: Setup) {
  const text =
    typeof policy === "string" ? policy : stringify(policy ?? { version: 1 }, { aliasDuplicateObjects: false });
  const dir = tempDir({
    "policy.yaml": text,
    "sallyport.toml": settings ?? "",
    "origin-ca.pem": originCa.pem,
    ...files,
  });
  const auditFile = join(dir, "audit.jsonl");
  const auditText = () => readFileSync(auditFile, "utf8");
  const policyFile = join(dir, "policy.yaml");
  const stateDir = join(dir, "state");
  return {
    options: {
      policy: policyFile,
      config: join(dir, "sallyport.toml"),
      listen: "127.0.0.1:0",
      stateDir,
      auditLog: auditFile,
      upstreamCa: [join(dir, "origin-ca.pem")],
      resolve: hosts.map((host) => `${host}=127.0.0.1`),
    },
    env: cleanEnv(dir, env),
    common: {
      dir,
      policyFile,
      stateDir,
      auditFile,
      auditText,
      /** The events written so far. They are written in batches, so poll for the one you expect. */
      events: () =>
        auditText()
          .split("\n")
          .slice(0, -1)
          .map((line) => JSON.parse(line)),
      caFile: join(stateDir, "public/ca.pem"),
    },
  };
}

/** `sallyport serve`, as built, until the test ends. Later `args` win over the defaults. */
export async function startCommand(setup: Setup & { args?: string[]; nodeArgs?: string[] } = {}) {
  const { options, env, common } = prepare(setup);
  const flags = Object.entries(options).flatMap(([name, values]) =>
    [values].flat().flatMap((value) => [`--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`, value]),
  );
  const args = [...(setup.nodeArgs ?? []), CLI, "serve", ...flags, ...(setup.args ?? [])];
  const child = spawn(process.execPath, args, { cwd: common.dir, env, stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "close").then(([status]) => status as number | null);
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited;
    failOnFault(diagnostics);
  });

  let diagnostics = "";
  const port = await new Promise<number>((resolve, reject) => {
    child.stderr.setEncoding("utf8").on("data", (text) => {
      const ready = /^listening on \S+:(\d+)$/m.exec((diagnostics += text));
      if (ready) resolve(Number(ready[1]));
    });
    void exited.then(() => reject(new Error(`the proxy did not start:\n${diagnostics}`)));
  });

  return {
    ...common,
    child,
    port,
    url: `http://127.0.0.1:${port}`,
    exited,
    diagnostics: () => diagnostics,
    /** What `sallyport env` prints, with PATH and HOME added: ready to give to a client. */
    async environment(...extra: string[]): Promise<Record<string, string>> {
      const where = ["--state-dir", common.stateDir, "--config", options.config];
      const { stdout, stderr } = await sallyport(["env", "--format", "json", ...where, ...extra], common.dir);
      if (!stdout) throw new Error(stderr);
      return cleanEnv(common.dir, JSON.parse(stdout));
    },
    /** Stops it in good order, so that the audit log is complete. */
    stop() {
      child.kill("SIGTERM");
      return exited;
    },
  };
}

/** Whatever the proxy gets wrong, it resolves no name and reaches nothing but loopback. */
const LOOPBACK_ONLY: Network = {
  resolve: () => Promise.reject(Object.assign(new Error("tests resolve no names"), { code: "ENOTFOUND" })),
  connect(options) {
    if (!/^(127\.[\d.]+|::1)$/.test(options.host ?? "")) throw new Error(`a test tried to dial ${options.host}`);
    return connect(options);
  },
};

/** The proxy in this process, from source, until the test ends. It starts much faster than the command. */
export async function startEmbedded(setup: Setup & { options?: ProxyOptions & Hooks } = {}) {
  const { options, env, common } = prepare(setup);
  const lines: string[] = [];
  const log = (line: string) => void lines.push(line);
  const proxy = await startProxy({ ...options, env, log, network: LOOPBACK_ONLY, ...setup.options });
  const stop = () => proxy.close(AbortSignal.abort());
  onTestFinished(async () => {
    await stop();
    failOnFault(lines.join("\n"));
  });
  return {
    ...common,
    proxy,
    port: proxy.port,
    url: proxy.url,
    diagnostics: () => lines.join("\n"),
    environment: (): Record<string, string> => cleanEnv(common.dir, proxy.environment()),
    stop,
  };
}

function failOnFault(diagnostics: string) {
  if (diagnostics.includes("internal error")) throw new Error(`the proxy reported a fault:\n${diagnostics}`);
}
