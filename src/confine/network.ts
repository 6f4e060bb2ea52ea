import { type ChildProcess, type SendHandle, spawn } from "node:child_process";
import type { Socket as UdpSocket } from "node:dgram";
import { createRequire } from "node:module";
import type { Server } from "node:net";
import type { HelperReply, HelperRequest } from "./helper.ts";
import { cannotConfine, type HostTools } from "./host-tools.ts";

/** The helper is root of a user namespace of its own, which on the host means nothing, so that it may bind port 443. */
const NAMESPACES = ["--unshare-user", "--unshare-net", "--uid", "0", "--gid", "0"];
const POWERS = ["--cap-drop", "ALL", "--cap-add", "CAP_NET_BIND_SERVICE"];

const REMEDY = 'It needs unprivileged user namespaces: see "When confinement is refused" in docs/run.md.';

interface Waiter {
  resolve(socket: SendHandle): void;
  reject(error: Error): void;
}

/** A network namespace with nothing but loopback, in which this process can listen. */
export class NetworkNamespace {
  /** The process id of the helper that holds the namespace. */
  readonly ready: Promise<number>;
  /** Rejects when the helper ends, for whatever reason. */
  readonly lost: Promise<never>;

  readonly #helper: ChildProcess;
  readonly #waiting = new Map<number, Waiter>();
  #nextId = 0;

  constructor(tools: HostTools) {
    const script = createRequire(import.meta.url).resolve("#dist/confine/helper.js");
    const command = [...NAMESPACES, ...POWERS, "--dev-bind", "/", "/", "--die-with-parent", process.execPath, script];
    // In a session of its own, it gets no signal from the terminal or from the command.
    const helper = spawn(tools.bwrap, command, {
      cwd: "/",
      env: {},
      detached: true,
      stdio: ["ignore", "ignore", "pipe", "ipc"],
    });
    this.#helper = helper;

    let complaint = "";
    helper.stderr?.on("data", (chunk: Buffer) => (complaint += chunk.toString()));
    this.lost = new Promise((_, reject) => {
      helper.on("error", reject);
      helper.once("close", () => {
        const error = complaint ? cannotConfine(complaint.trim(), REMEDY) : new Error("the network helper has ended");
        for (const waiter of this.#waiting.values()) waiter.reject(error);
        reject(error);
      });
    });
    this.ready = new Promise((resolve, reject) => {
      this.lost.catch(reject);
      helper.on("message", (reply: HelperReply, socket) => {
        if ("pid" in reply) return resolve(reply.pid);
        const waiter = this.#waiting.get(reply.id);
        this.#waiting.delete(reply.id);
        if (socket) waiter?.resolve(socket);
        else waiter?.reject(new Error(reply.error ?? "the proxy has run out of file descriptors"));
      });
    });
    // The proxy starts meanwhile, so a failure may come before anything waits for it.
    this.ready.catch(() => {});
  }

  listen(address: string, port: number): Promise<Server> {
    return this.#open("tcp", address, port) as Promise<Server>;
  }

  bind(address: string, port: number): Promise<UdpSocket> {
    return this.#open("udp", address, port) as Promise<UdpSocket>;
  }

  close(): void {
    this.#helper.kill("SIGKILL");
    // The kernel takes a while to dismantle a network, and nothing needs to wait for that.
    this.#helper.stderr?.destroy();
    this.#helper.channel?.unref();
    this.#helper.unref();
  }

  async #open(protocol: HelperRequest["protocol"], address: string, port: number): Promise<SendHandle> {
    await this.ready;
    const request: HelperRequest = { id: this.#nextId++, protocol, address, port };
    return new Promise((resolve, reject) => {
      this.#waiting.set(request.id, { resolve, reject });
      this.#helper.send(request, (error) => error && reject(error));
    });
  }
}
