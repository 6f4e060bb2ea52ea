import { createRequire } from "node:module";
import type { Socket } from "node:net";
import { Worker } from "node:worker_threads";
import { LASTING, type Caller } from "../http/caller.ts";
import type { Limits } from "../http/limits.ts";
import type { Answer, Question, Scope, WorkerData } from "./messages.ts";
import { Pins } from "./pins.ts";
import { tableKeys } from "./table-keys.ts";

const LOOPBACK = /^(?:::ffff:)?127\.|^::1$/;

/** The worker keeps next to nothing, and its heap would otherwise grow by tens of megabytes under load. */
const SMALL_HEAP = { maxYoungGenerationSizeMb: 3 };
const IDLE_MS = 15_000;

/** Finds the program behind a connection. The search runs in a worker thread, which lives only while there are questions. */
export class Identifier {
  readonly #timeoutMs: number;
  readonly #idleMs: number;
  /** Kept on this side, so that they outlive the worker. */
  readonly #pins = new Pins();
  readonly #pending = new Map<number, { resolve(caller: Caller): void; timer: NodeJS.Timeout }>();
  #scope: Scope = {};
  #worker: Worker | undefined;
  #idle: NodeJS.Timeout | undefined;
  #lastId = 0;
  #closed = false;

  constructor(limits: Limits, idleMs = IDLE_MS) {
    this.#idleMs = idleMs;
    this.#timeoutMs = limits.identify_timeout_ms;
  }

  /** From now on callers are the descendants of a sandbox's first process, which is itself never caller or ancestor. */
  confine(scope: { rootPid: number }): void {
    this.#scope = { rootPid: scope.rootPid };
    void this.#stop("the sandbox was starting");
  }

  /** `socket` is the accepted end. Never rejects. */
  async identify(socket: Socket): Promise<Caller> {
    const { remoteAddress, remotePort, localAddress, localPort } = socket;
    if (process.platform !== "linux") return unknown(LASTING.platform);
    if (this.#closed) return unknown("the proxy is stopping");
    if (!remoteAddress || !remotePort || !localAddress || !localPort) {
      return unknown("it has already closed the connection");
    }
    if (remoteAddress !== localAddress && !LOOPBACK.test(remoteAddress)) return unknown(LASTING.remote);

    const id = ++this.#lastId;
    clearTimeout(this.#idle);
    try {
      const keys = tableKeys({ address: remoteAddress, port: remotePort }, { address: localAddress, port: localPort });
      (this.#worker ??= this.#start()).postMessage({ id, keys } satisfies Question);
    } catch {
      return unknown("the search could not be started");
    }
    return new Promise((resolve) => {
      const late = `the search took over ${this.#timeoutMs} ms (identify_timeout_ms under [limits])`;
      const timer = setTimeout(() => this.#settle(id, unknown(late)), this.#timeoutMs);
      this.#pending.set(id, { resolve, timer });
    });
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.#stop("the proxy is stopping");
  }

  #start(): Worker {
    const file = createRequire(import.meta.url).resolve("#dist/identity/worker.js");
    const workerData: WorkerData = { scope: this.#scope, hashed: this.#pins.list() };
    // An embedding application's loaders and flags are not meant for this thread, and neither are its secrets.
    const worker = new Worker(file, { workerData, execArgv: [], env: {}, resourceLimits: SMALL_HEAP });
    worker.on("message", ({ id, finding }: Answer) => this.#settle(id, this.#pins.check(finding)));
    worker.on("error", (error: Error) => {
      if (this.#worker === worker) void this.#stop(`the search failed (${error.message})`);
    });
    worker.unref();
    return worker;
  }

  async #stop(reason: string): Promise<void> {
    const worker = this.#worker;
    this.#worker = undefined;
    clearTimeout(this.#idle);
    for (const id of this.#pending.keys()) this.#settle(id, unknown(reason));
    await worker?.terminate();
  }

  #settle(id: number, caller: Caller): void {
    const pending = this.#pending.get(id);
    if (!pending) return;
    this.#pending.delete(id);
    clearTimeout(pending.timer);
    pending.resolve(caller);
    if (this.#worker && this.#pending.size === 0) {
      this.#idle = setTimeout(() => void this.#stop("the search was idle"), this.#idleMs).unref();
    }
  }
}

function unknown(reason: string): Caller {
  return { kind: "unknown", reason };
}
