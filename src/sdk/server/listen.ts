import { promisify } from "node:util";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import { METHODS } from "../../middleware/wire/methods.ts";
import { MAX_MESSAGE_BYTES } from "../../middleware/wire/protocol.ts";
import type { KitMiddleware } from "../define.ts";
import { implement } from "./service.ts";
import { createVerifier, type TokenOptions } from "./tokens.ts";

export interface ServeOptions {
  /** `HOST:PORT`, where port 0 picks one. The default is `127.0.0.1:50051`. */
  readonly listen?: string;
  /** PEM text, not paths. */
  readonly tls?: { readonly cert: string | Buffer; readonly key: string | Buffer };
  /** Refuses every call that lacks a valid token. */
  readonly tokens?: TokenOptions;
  /** Allows listening beyond loopback without `tls` and `tokens`. */
  readonly insecure?: boolean;
  /** Keeps to the first generation of the HTTP methods, even for a caller that offers hooks. */
  readonly legacy?: boolean;
  /** For diagnostics. The default prints to standard error. */
  readonly log?: (line: string) => void;
}

export interface Service {
  /** For the registration's `grpc_endpoint`. */
  readonly url: string;
  readonly port: number;
  /** Gives calls in flight `graceMs` (2,000 by default) to finish. */
  close(graceMs?: number): Promise<void>;
}

const LOOPBACK = /^(?:127(?:\.\d+){3}|localhost|\[::1\])$/;

export async function listen(middleware: KitMiddleware, options: ServeOptions): Promise<Service> {
  const { listen: address = "127.0.0.1:50051", tls, tokens, legacy = false } = options;
  const log = options.log ?? ((line) => console.error(`${middleware.name}: ${line}`));
  const host = /^(.+):\d+$/.exec(address)?.[1];
  if (host === undefined) throw new TypeError(`listen must be HOST:PORT, not ${JSON.stringify(address)}`);
  if (!LOOPBACK.test(host) && !(tls && tokens) && !options.insecure) {
    throw new TypeError(
      `anyone who can reach ${address} could call this service: set tls and tokens, or else insecure`,
    );
  }

  const verify = tokens && (await createVerifier(tokens, log));
  const server = new Server({ "grpc.max_receive_message_length": MAX_MESSAGE_BYTES });
  server.addService(METHODS, implement(middleware, verify, { legacy, audience: tokens?.audience, log }));
  const credentials = tls
    ? ServerCredentials.createSsl(null, [{ cert_chain: Buffer.from(tls.cert), private_key: Buffer.from(tls.key) }])
    : ServerCredentials.createInsecure();
  const port = await promisify(server.bindAsync.bind(server))(address, credentials);

  const url = `${tls ? "https" : "http"}://${host}:${port}`;
  log(`listening on ${url}`);
  return {
    url,
    port,
    async close(graceMs = 2000) {
      // A WebSocket's stream lasts as long as the socket does.
      const timer = setTimeout(() => server.forceShutdown(), graceMs);
      await new Promise((resolve) => server.tryShutdown(resolve));
      clearTimeout(timer);
    },
  };
}
