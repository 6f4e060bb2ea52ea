import { onTestFinished } from "vitest";
import { DEFAULT_LIMITS } from "../../src/http/limits.ts";
import { Service } from "../../src/middleware/grpc/service.ts";
import { registrationSchema } from "../../src/middleware/registration.ts";
import { TokenSigner } from "../../src/middleware/signer.ts";
import { serve, type KitMiddleware, type ServeOptions } from "../../src/sdk/index.ts";

/** Serves a kit middleware on loopback until the test ends. */
export async function served(middleware: KitMiddleware, options: ServeOptions = {}) {
  const lines: string[] = [];
  const service = await serve(middleware, { listen: "127.0.0.1:0", log: (line) => lines.push(line), ...options });
  onTestFinished(() => service.close(0));
  return { ...service, lines };
}

/** The same middleware, as the proxy's gRPC client sees it. */
export async function overGrpc(middleware: KitMiddleware, options: ServeOptions = {}) {
  const registration = registrationSchema.parse({
    name: "kit",
    grpc_endpoint: (await served(middleware, options)).url,
    max_payload_bytes: Object.values(middleware.bindings)[0].limit,
    timeout: "20s",
    allow_insecure_transport: true,
  });
  const signer = await TokenSigner.open({ gatewayJwt: undefined, ownKey: async (make) => make() });
  const client = await Service.connect(registration, {
    signer,
    sandboxId: "test",
    version: "1",
    limits: DEFAULT_LIMITS,
    notify() {},
  });
  onTestFinished(() => client.close());
  return client;
}
