import type { Server, Socket } from "node:net";
import { type Authority, formatAuthority } from "../http/authority.ts";

/** 127.64.0.0/10, which is clear of the loopback addresses that programs choose for themselves. */
const FIRST_ADDRESS = 0x7f400001;
const LAST_ADDRESS = 0x7f7ffffe;

/** A wildcard admits endless names, and each costs a descriptor per port. The longest unasked-for go first. */
const MOST_LISTENERS = 4096;

export interface CaptureOptions {
  listen(address: string, port: number): Promise<Server>;
  accept(socket: Socket, destination: Authority): void;
  warn(message: string): void;
}

interface Name {
  readonly host: string;
  readonly address: string;
  readonly listeners: Map<number, Promise<Server | undefined>>;
}

/**
 * Catches clients that ignore proxy variables. Each name gets a loopback address of its own, so the address that a
 * client dials says which name it meant. An address is never given to a second name, since a client may remember it.
 */
export class Capture {
  readonly #options: CaptureOptions;
  /** In the order of their last use. */
  readonly #names = new Map<string, Name>();
  #listenerCount = 0;
  #nextAddress = FIRST_ADDRESS;

  constructor(options: CaptureOptions) {
    this.#options = options;
  }

  /** The name's address, once it is listened on at these ports. */
  async addressOf(host: string, ports: readonly number[]): Promise<string> {
    const name = this.#names.get(host) ?? { host, address: this.#newAddress(), listeners: new Map() };
    this.#names.delete(host);
    this.#names.set(host, name);
    await this.#listen(name, ports);
    return name.address;
  }

  /** After a reload. A withdrawn port stays open, so that the policy refuses it and the refusal is logged. */
  async widen(portsFor: (host: string) => readonly number[]): Promise<void> {
    await Promise.all(Array.from(this.#names.values(), (name) => this.#listen(name, portsFor(name.host))));
  }

  close(): void {
    for (const name of this.#names.values()) this.#forget(name);
  }

  #newAddress(): string {
    if (this.#nextAddress > LAST_ADDRESS) throw new Error("this run has looked up too many different names");
    const address = this.#nextAddress++;
    return [24, 16, 8, 0].map((shift) => (address >>> shift) & 0xff).join(".");
  }

  #listen(name: Name, ports: readonly number[]): Promise<unknown> {
    for (const port of ports) {
      if (name.listeners.has(port)) continue;
      name.listeners.set(port, this.#open(name, port));
      this.#listenerCount++;
    }
    for (const oldest of this.#names.values()) {
      if (this.#listenerCount <= MOST_LISTENERS || oldest === name) break;
      this.#forget(oldest);
    }
    return Promise.all(name.listeners.values());
  }

  async #open(name: Name, port: number): Promise<Server | undefined> {
    const destination = { host: name.host, port };
    const warn = (error: Error): void =>
      this.#options.warn(`cannot capture direct connections to ${formatAuthority(destination)}: ${error.message}`);
    try {
      const server = await this.#options.listen(name.address, port);
      return server.on("connection", (socket) => this.#options.accept(socket, destination)).on("error", warn);
    } catch (error) {
      // Usually the command has that port on every address. The next lookup tries again.
      if (name.listeners.delete(port)) this.#listenerCount--;
      warn(error as Error);
      return undefined;
    }
  }

  #forget(name: Name): void {
    this.#names.delete(name.host);
    this.#listenerCount -= name.listeners.size;
    for (const listener of name.listeners.values()) void listener.then((server) => server?.close());
    name.listeners.clear();
  }
}
