// The soak's way through the proxy, in each protocol.
import { once } from "node:events";
import * as http from "node:http";
import * as http2 from "node:http2";
import * as tls from "node:tls";
import { WebSocket } from "ws";

const SESSIONS_PER_ORIGIN = 4;

/** Unlike `once`, it also rejects on a close that comes with no error. */
function beforeClose(stream, event) {
  return new Promise((resolve, reject) => stream.once(event, resolve).once("close", () => reject(new Error("closed"))));
}

export class Client {
  #stand;
  #sockets = new Set();
  #sessions = new Map();
  #agent = new http.Agent({ keepAlive: true, maxFreeSockets: 16 });

  constructor(stand) {
    this.#stand = stand;
    this.#agent.createConnection = ({ host, port }, done) =>
      void this.#tunnel(host, port, "http/1.1").then((socket) => done(null, socket), done);
  }

  /**
   * `via` is `tunnel`, `http2` or `absolute`, which is an https URL with no CONNECT. Resolves at the response's head.
   * `chunks` throws unless the body is whole.
   */
  async send({ via, host, port, path, headers, body }) {
    const method = body === undefined ? "GET" : "POST";
    if (via === "http2") {
      const session = await this.#session(host, port);
      const stream = session.request({ ":method": method, ":path": path, ...headers }).on("error", () => {});
      if (body !== undefined) stream.end(body);
      const head = await beforeClose(stream, "response");
      // Node ends a stream that was reset as if it were whole.
      async function* chunks() {
        yield* stream.setEncoding("utf8");
        if (stream.rstCode) throw new Error("the stream was reset");
      }
      return { status: head[":status"], headers: head, chunks: chunks(), leave: () => stream.close(8) };
    }

    const route =
      via === "tunnel"
        ? { host, port, path, agent: this.#agent }
        : { host: "127.0.0.1", port: this.#stand.port, path: `https://${host}:${port}${path}`, agent: false };
    const request = http.request({ ...route, method, headers }).on("error", () => {});
    if (via === "absolute") request.once("socket", (socket) => this.#own(socket));
    if (body !== undefined) request.write(body);
    const [response] = await once(request.end(), "response");
    const chunks = response.setEncoding("utf8").on("error", () => {});
    return { status: response.statusCode, headers: response.headers, chunks, leave: () => request.destroy() };
  }

  async webSocket({ host, port, path, headers }) {
    const socket = await this.#tunnel(host, port, "http/1.1");
    const webSocket = new WebSocket(`wss://${host}:${port}${path}`, { headers, createConnection: () => socket });
    await once(webSocket, "open");
    return webSocket.on("error", () => {});
  }

  /** Drops every connection without a word, as a killed client does. */
  vanish() {
    for (const socket of this.#sockets) socket.destroy();
    this.#sessions.clear();
  }

  #own(socket) {
    this.#sockets.add(socket.on("error", () => {}).on("close", () => this.#sockets.delete(socket)));
    return socket;
  }

  async #tunnel(host, port, protocol) {
    const connect = { host: "127.0.0.1", port: this.#stand.port, method: "CONNECT", path: `${host}:${port}` };
    const request = http.request({ ...connect, agent: false }).once("socket", (socket) => this.#own(socket));
    const [response, socket] = await once(request.end(), "connect");
    if (response.statusCode !== 200) {
      socket.destroy();
      throw Object.assign(new Error("CONNECT was refused"), { refusalId: response.headers["x-openshell-request-id"] });
    }
    const { trust: secureContext } = this.#stand;
    const secure = this.#own(tls.connect({ socket, servername: host, secureContext, ALPNProtocols: [protocol] }));
    await beforeClose(secure, "secureConnect");
    return secure;
  }

  #session(host, port) {
    const key = `${host}:${port}/${Math.floor(Math.random() * SESSIONS_PER_ORIGIN)}`;
    if (this.#sessions.has(key)) return this.#sessions.get(key);
    const forget = () => this.#sessions.get(key) === opening && this.#sessions.delete(key);
    const opening = this.#tunnel(host, port, "h2").then((socket) => {
      const session = http2.connect(`https://${host}:${port}`, {
        createConnection: () => socket,
        maxSessionMemory: 256,
      });
      return session.on("error", () => {}).on("close", forget);
    });
    opening.catch(forget);
    this.#sessions.set(key, opening);
    return opening;
  }
}
