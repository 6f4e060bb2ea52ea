import type { Socket } from "node:net";
import { API_HOST, PORTS } from "../lab/names.ts";
import { Comparison, payload, type Payload } from "../lab/payloads.ts";
import { MessageReader, prebuild, type Send } from "../lab/wire.ts";
import { openTunnel, type Proxy } from "./tunnel.ts";

export interface Traffic {
  /** The name of the request's payload. */
  up: string;
  /** That of the origin's answer. */
  down: string;
  /** That of what the client must get, if the proxy is to change it. */
  delivered?: string;
  /** How the origin compresses its answer. */
  coding?: string;
}

/** Asks for an event stream, with `gap` milliseconds between events. */
interface EventTraffic {
  up: string;
  events: number;
  gap: number;
}

/** A request that can be sent many times, and the body that must come back. */
export interface Exchange {
  send: Send;
  expected: Payload;
}

/** Is given a body as it arrives. */
export interface Check {
  add(bytes: Buffer): void;
  readonly equal: boolean;
}

export function targetOf(traffic: Traffic | EventTraffic): string {
  const query = new URLSearchParams(
    Object.entries(traffic).map(([name, value]): [string, string] => [name, String(value)]),
  );
  return `/v1/messages?${query.toString()}`;
}

/** The headers that an SDK would send, besides those of the body. */
export function headersFor(proxy: Proxy): Record<string, string> {
  return {
    Authorization: `Bearer ${proxy.placeholder}`,
    "User-Agent": "bench/1.0",
    Accept: "application/json",
    "Accept-Encoding": "gzip, br",
    "MCP-Protocol-Version": "2025-11-25",
  };
}

function post(proxy: Proxy, traffic: Traffic | EventTraffic, body: Payload, host = API_HOST): Send {
  const headers = Object.entries(headersFor(proxy)).map(([name, value]) => `${name}: ${value}`);
  return prebuild([`POST ${targetOf(traffic)} HTTP/1.1`, `Host: ${host}:${PORTS.http1}`, ...headers], body);
}

/** `to` gives the same request for another host, and `bytes` counts both bodies. */
export function prepare(proxy: Proxy, traffic: Traffic): Exchange & { to: (host: string) => Send; bytes: number } {
  const { up, down, delivered = down } = traffic;
  const [body, expected] = [payload(up), payload(delivered)];
  const to = (host: string) => post(proxy, traffic, body, host);
  return { to, send: to(API_HOST), expected, bytes: body.size + expected.size };
}

export function prepareEvents(proxy: Proxy, traffic: EventTraffic): Send {
  return post(proxy, traffic, payload(traffic.up));
}

/** One HTTP/1.1 connection through a proxy, with one request at a time. */
export class Client {
  readonly #socket: Socket;
  #head = "";
  #pending: { check: Check; resolve: () => void; reject: (error: Error) => void } | undefined;

  constructor(socket: Socket) {
    this.#socket = socket;
    const reader = new MessageReader({
      head: (text) => (this.#head = text),
      body: (bytes) => this.#pending!.check.add(bytes),
      end: () => this.#finish(),
    });
    socket.on("data", (chunk: Buffer) => reader.push(chunk));
    socket.on("error", (error) => this.#pending?.reject(error));
    socket.on("close", () => this.#pending?.reject(new Error(`the connection was closed after: ${this.#head}`)));
  }

  static async open(proxy: Proxy, host = API_HOST): Promise<Client> {
    return new Client(await openTunnel(proxy, host, PORTS.http1));
  }

  get closed(): boolean {
    return !this.#socket.writable;
  }

  /** Rejects unless the answer is a 200 with the expected body. */
  exchange({ send, expected }: Exchange): Promise<void> {
    return this.stream(send, new Comparison(expected));
  }

  stream(send: Send, check: Check): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.closed) throw new Error("the proxy closed an idle connection");
      this.#pending = { check, resolve, reject };
      send(this.#socket);
    });
  }

  close(): void {
    this.#socket.destroy();
  }

  #finish(): void {
    const { check, resolve, reject } = this.#pending!;
    this.#pending = undefined;
    if (this.#head.startsWith("HTTP/1.1 200 ") && check.equal) resolve();
    else reject(new Error(`wrong answer:\n${this.#head}`));
  }
}
