import { type ChildProcess, execFile, spawn } from "node:child_process";
import { constants } from "node:os";
import type { Duplex } from "node:stream";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import type { HostTools } from "./host-tools.ts";
import { closeInherited, commandUnder, processStatus } from "./processes.ts";
import { seccompFilter } from "./seccomp.ts";
import { exitStatus, FROM_KEYBOARD, RELAYED, relaySignals, send, sharesTerminal } from "./signals.ts";
import type { View } from "./view.ts";

/** The descriptors on which bubblewrap names its first process, waits for our word, and then reads each input. */
const INFO = 3;
const GATE = 4;
const FIRST_INPUT = 5;

const STOP_CHECK_MS = 150;

export interface SandboxOptions {
  readonly tools: HostTools;
  /** A process in the network namespace to join. */
  readonly helperPid: number;
  readonly view: View;
  readonly workingDir: string;
  readonly environment: Readonly<Record<string, string>>;
  readonly command: readonly string[];
  /** Called with the host's id of the sandbox's first process, before the command starts. */
  beforeStart(initPid: number): void;
}

/** The command, in the helper's network namespace and in mount, process and user namespaces of its own. */
export class Sandbox {
  readonly #options: SandboxOptions;
  readonly #bwrap: ChildProcess;
  readonly #exited: Promise<number>;
  readonly #initPid: Promise<number | undefined>;
  readonly #sharesTerminal = sharesTerminal();
  #commandPid: number | undefined;
  #endedBy: NodeJS.Signals | undefined;

  constructor(options: SandboxOptions) {
    this.#options = options;
    const { words, inputs } = commandLine(options);
    relaySignals((signal) => void this.#deliver(signal));
    closeInherited();
    this.#bwrap = spawn(options.tools.env, words, {
      cwd: "/",
      env: {},
      detached: !this.#sharesTerminal,
      stdio: ["inherit", "inherit", "inherit", "pipe", "pipe", ...inputs.map(() => "pipe" as const)],
    });
    this.#exited = exitStatus(this.#bwrap);
    for (const [index, input] of inputs.entries()) this.#pipe(FIRST_INPUT + index).end(input);
    this.#initPid = this.#start();
  }

  /** The command's exit status. By then, everything else in the sandbox has died too. */
  async wait(): Promise<number> {
    const timer = this.#sharesTerminal ? this.#followStops() : undefined;
    try {
      const [status, initPid] = await Promise.all([this.#exited, this.#initPid]);
      if (initPid !== undefined) await endNamespace(initPid);
      return this.#endedBy ? 128 + constants.signals[this.#endedBy] : status;
    } finally {
      clearInterval(timer);
    }
  }

  kill(): void {
    this.#bwrap.kill("SIGKILL");
  }

  /** Makes a path read-only from outside, as only a process in the helper's user namespace may. */
  async protect(path: string): Promise<void> {
    const { tools, helperPid } = this.#options;
    const namespaces = [`--user=/proc/${helperPid}/ns/user`, `--mount=/proc/${await this.#initPid}/ns/mnt`];
    const mount = [tools.mount, "--no-mtab", "--no-canonicalize", "--bind", "-o", "ro,nosuid,nodev", path, path];
    await promisify(execFile)(tools.nsenter, [...namespaces, "--preserve-credentials", ...mount], {
      cwd: "/",
      env: {},
    });
  }

  /** Bubblewrap reports its own failures, and then closes these unread. */
  #pipe(descriptor: number): Duplex {
    return (this.#bwrap.stdio[descriptor] as Duplex).on("error", () => {});
  }

  async #start(): Promise<number | undefined> {
    const info = await text(this.#pipe(INFO));
    if (!info) return undefined;
    const initPid = (JSON.parse(info) as { "child-pid": number })["child-pid"];
    this.#options.beforeStart(initPid);
    this.#pipe(GATE).end("go");
    return initPid;
  }

  async #deliver(signal: NodeJS.Signals): Promise<void> {
    const pid = await this.#findCommand();
    if (pid === undefined) {
      // It has not started, so it has no handler either.
      if (this.#bwrap.kill("SIGKILL")) this.#endedBy = signal;
    } else if (!this.#sharesTerminal && FROM_KEYBOARD.includes(signal)) {
      send(-Number(this.#bwrap.pid), signal);
    } else {
      send(pid, signal);
    }
  }

  /** The shell watches only us, so a command that suspends just itself would otherwise leave the terminal hanging. */
  #followStops(): NodeJS.Timeout {
    let checksStopped = 0;
    const check = async (): Promise<void> => {
      const pid = await this.#findCommand();
      checksStopped = pid !== undefined && processStatus(pid)?.stopped ? checksStopped + 1 : 0;
      // Not at the first sight, which may fall between our being continued and its.
      if (checksStopped === 2) process.kill(0, "SIGTSTP");
    };
    return setInterval(() => void check(), STOP_CHECK_MS);
  }

  async #findCommand(): Promise<number | undefined> {
    const initPid = await this.#initPid;
    if (initPid === undefined) return undefined;
    return (this.#commandPid ??= commandUnder(initPid));
  }
}

/** Bubblewrap exits a moment before what the command left running. The first process is always the last to go. */
async function endNamespace(initPid: number): Promise<void> {
  while (processStatus(initPid)?.zombie === false) {
    send(initPid, "SIGKILL");
    await sleep(1);
  }
}

/** The arguments of `env`, and what bubblewrap reads from its descriptors. */
function commandLine(options: SandboxOptions): { words: string[]; inputs: (string | Buffer)[] } {
  const { tools, command } = options;
  const inputs: (string | Buffer)[] = [];
  const feed = (input: string | Buffer): string => String(FIRST_INPUT + inputs.push(input) - 1);

  const settings = [
    ["--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--die-with-parent"],
    ["--uid", String(process.getuid?.()), "--gid", String(process.getgid?.()), "--cap-drop", "ALL"],
    ["--seccomp", feed(seccompFilter()), "--info-fd", String(INFO), "--block-fd", String(GATE)],
    options.view.build(feed),
    ["--chdir", options.workingDir],
    // Set only inside, where a variable such as LD_PRELOAD cannot act on the programs that build the sandbox.
    Object.entries(options.environment).flatMap(([name, value]) => ["--setenv", name, value]),
  ].flat();

  const words = [
    // Bubblewrap would die of a signal to the job, and take the command with it before that could handle it.
    [`--ignore-signal=${RELAYED.join(",")}`],
    [tools.nsenter, "--target", String(options.helperPid), "--user", "--net", "--preserve-credentials"],
    [tools.bwrap, "--args", feed(settings.map((word) => `${word}\0`).join("")), "--"],
    [tools.env, "--default-signal", "--"],
    // `env` would take a program whose name has an equals sign for a variable, and run nothing.
    command[0]?.includes("=") ? ["/bin/sh", "-c", 'exec "$@"', "sh"] : [],
    command,
  ].flat();
  return { words, inputs };
}
