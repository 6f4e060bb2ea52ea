import { API_HOST, PORTS } from "../lab/names.ts";
import { Comparison, payload } from "../lab/payloads.ts";
import { MessageReader, prebuild } from "../lab/wire.ts";
import { openTunnel } from "./tunnel.ts";

/**
 * @typedef {object} Traffic
 * @property {string} up The name of the request's payload.
 * @property {string} [down] That of the origin's answer.
 * @property {string} [delivered] That of what the client must get, if the proxy is to change it.
 * @property {string} [coding] How the origin compresses its answer.
 * @property {number} [events] Asks for an event stream instead, with `gap` milliseconds between events.
 * @property {number} [gap]
 */

/** @param {Traffic} traffic */
export function targetOf(traffic) {
  return `/v1/messages?${new URLSearchParams(traffic).toString()}`;
}

/** The headers that an SDK would send, besides those of the body. @param {import("./tunnel.ts").Proxy} proxy */
export function headersFor(proxy) {
  return {
    Authorization: `Bearer ${proxy.placeholder}`,
    "User-Agent": "bench/1.0",
    Accept: "application/json",
    "Accept-Encoding": "gzip, br",
    "MCP-Protocol-Version": "2025-11-25",
  };
}

/** A request that can be sent many times, and the body that must come back. @param {Traffic} traffic */
export function prepare(proxy, traffic) {
  const { up, down, delivered = down } = traffic;
  const body = payload(up);
  const headers = Object.entries(headersFor(proxy)).map(([name, value]) => `${name}: ${value}`);
  const to = (host) =>
    prebuild([`POST ${targetOf(traffic)} HTTP/1.1`, `Host: ${host}:${PORTS.http1}`, ...headers], body);
  const expected = delivered && payload(delivered);
  return { to, send: to(API_HOST), expected, bytes: body.size + (expected?.size ?? 0) };
}

/** One HTTP/1.1 connection through a proxy, with one request at a time. */
export class Client {
  #socket;
  #head = "";
  #pending;

  constructor(socket) {
    this.#socket = socket;
    const reader = new MessageReader({
      head: (text) => (this.#head = text),
      body: (bytes) => this.#pending.check.add(bytes),
      end: () => this.#finish(),
    });
    socket.on("data", (chunk) => reader.push(chunk));
    socket.on("error", (error) => this.#pending?.reject(error));
    socket.on("close", () => this.#pending?.reject(new Error(`the connection was closed after: ${this.#head}`)));
  }

  static async open(proxy, host = API_HOST) {
    return new Client(await openTunnel(proxy, host, PORTS.http1));
  }

  get closed() {
    return !this.#socket.writable;
  }

  /** Rejects unless the answer is a 200 with the expected body. */
  exchange({ send, expected }) {
    return this.stream(send, new Comparison(expected));
  }

  /** @param {{ add(bytes: Buffer): void, equal: boolean }} check Is given the body as it arrives. */
  stream(send, check) {
    return new Promise((resolve, reject) => {
      if (this.closed) throw new Error("the proxy closed an idle connection");
      this.#pending = { check, resolve, reject };
      send(this.#socket);
    });
  }

  close() {
    this.#socket.destroy();
  }

  #finish() {
    const { check, resolve, reject } = this.#pending;
    this.#pending = undefined;
    if (this.#head.startsWith("HTTP/1.1 200 ") && check.equal) resolve();
    else reject(new Error(`wrong answer:\n${this.#head}`));
  }
}
