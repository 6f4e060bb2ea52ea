import { createRequire } from "node:module";
import type { Socket } from "node:net";
import { Worker } from "node:worker_threads";
import type { Caller } from "../http/caller.ts";
import type { Limits } from "../http/limits.ts";
import type { Answer, Question, Scope } from "./messages.ts";
import { Pins } from "./pins.ts";

const LOOPBACK = /^(?:::ffff:)?127\.|^::1$/;

/** The worker keeps next to nothing, and its heap would otherwise grow by tens of megabytes under load. */
const SMALL_HEAP = { maxYoungGenerationSizeMb: 3 };

/** Finds the program behind a connection. The search runs in a worker thread, which starts at the first question. */
export class Identifier {
  readonly #timeoutMs: number;
  /** Kept on this side, so that they outlive a worker that fails. */
  readonly #pins = new Pins();
  readonly #pending = new Map<number, { resolve(caller: Caller): void; timer: NodeJS.Timeout }>();
  #scope: Scope = {};
  #worker: Worker | undefined;
  #lastId = 0;
  #closed = false;

  constructor(limits: Limits) {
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
    if (process.platform !== "linux") return unknown("only Linux tells who owns a connection");
    if (this.#closed) return unknown("the proxy is stopping");
    if (!remoteAddress || !remotePort || !localAddress || !localPort) {
      return unknown("it has already closed the connection");
    }
    if (remoteAddress !== localAddress && !LOOPBACK.test(remoteAddress)) {
      return unknown("it is on another machine or in a container");
    }

    const question: Question = {
      id: ++this.#lastId,
      client: { address: remoteAddress, port: remotePort },
      server: { address: localAddress, port: localPort },
    };
    try {
      (this.#worker ??= this.#start()).postMessage(question);
    } catch {
      return unknown("the search could not be started");
    }
    return new Promise((resolve) => {
      const late = `the search took over ${this.#timeoutMs} ms (identify_timeout_ms under [limits])`;
      const timer = setTimeout(() => this.#settle(question.id, unknown(late)), this.#timeoutMs);
      this.#pending.set(question.id, { resolve, timer });
    });
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.#stop("the proxy is stopping");
  }

  #start(): Worker {
    const file = createRequire(import.meta.url).resolve("#dist/identity/worker.js");
    // An embedding application's loaders and flags are not meant for this thread, and neither are its secrets.
    const worker = new Worker(file, { workerData: this.#scope, execArgv: [], env: {}, resourceLimits: SMALL_HEAP });
    worker.on("message", ({ id, finding }: Answer) => this.#settle(id, this.#pins.check(finding)));
    worker.on("error", (error) => {
      if (this.#worker === worker) void this.#stop(`the search failed (${error.message})`);
    });
    worker.unref();
    return worker;
  }

  async #stop(reason: string): Promise<void> {
    const worker = this.#worker;
    this.#worker = undefined;
    for (const id of this.#pending.keys()) this.#settle(id, unknown(reason));
    await worker?.terminate();
  }

  #settle(id: number, caller: Caller): void {
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    clearTimeout(pending?.timer);
    pending?.resolve(caller);
  }
}

function unknown(reason: string): Caller {
  return { kind: "unknown", reason };
}
