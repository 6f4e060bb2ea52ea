import { ClientRequest, type Agent, type IncomingMessage } from "node:http";
import { connect, createSecureContext, type SecureContext, type TLSSocket } from "node:tls";

/** Keeps verified connections to origins for reuse. It costs less for each request than an `https.Agent`. */
export class Upstream {
  readonly #secureContext: SecureContext;
  readonly #agents = new Map<string, Agent>();

  constructor(ca: Buffer) {
    this.#secureContext = createSecureContext({ ca });
  }

  request({ method, url, headers: { host = "" }, rawHeaders }: IncomingMessage): ClientRequest {
    if (!this.#agents.has(host)) this.#agents.set(host, this.#agent(host));
    return new ClientRequest({ agent: this.#agents.get(host), method, path: url, headers: rawHeaders });
  }

  #agent(authority: string): Agent {
    const [servername, port] = authority.split(":");
    const idle: TLSSocket[] = [];
    const dial = () => {
      const socket = connect({ host: "127.0.0.1", port: Number(port), servername, secureContext: this.#secureContext });
      return socket.setNoDelay().on("free", () => idle.push(socket));
    };
    const addRequest = (request: ClientRequest) => request.onSocket(idle.pop() ?? dial());
    // Node takes any object with `addRequest` for an agent, though its types do not say so.
    return { keepAlive: true, protocol: "http:", addRequest } as unknown as Agent;
  }
}
