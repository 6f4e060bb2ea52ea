import { ClientRequest } from "node:http";
import { connect, createSecureContext } from "node:tls";

/** Keeps verified connections to origins for reuse. It costs less for each request than an `https.Agent`. */
export class Upstream {
  #secureContext;
  #agents = new Map();

  /** @param {Buffer} ca */
  constructor(ca) {
    this.#secureContext = createSecureContext({ ca });
  }

  /** @param {import("node:http").IncomingMessage} request */
  request({ method, url, headers, rawHeaders }) {
    if (!this.#agents.has(headers.host)) this.#agents.set(headers.host, this.#agent(headers.host));
    return new ClientRequest({ agent: this.#agents.get(headers.host), method, path: url, headers: rawHeaders });
  }

  #agent(authority) {
    const [servername, port] = authority.split(":");
    const idle = [];
    const dial = () => {
      const socket = connect({ host: "127.0.0.1", port: Number(port), servername, secureContext: this.#secureContext });
      return socket.setNoDelay().on("free", () => idle.push(socket));
    };
    return { keepAlive: true, protocol: "http:", addRequest: (request) => request.onSocket(idle.pop() ?? dial()) };
  }
}
