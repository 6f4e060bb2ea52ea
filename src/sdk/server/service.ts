import { status, type UntypedServiceImplementation } from "@grpc/grpc-js";
import { LRUCache } from "lru-cache";
import { HeaderList } from "../../http/headers.ts";
import type * as wire from "../../middleware/generated/messages.ts";
import type { Answer, StageFactory } from "../../middleware/stage.ts";
import type { METHODS } from "../../middleware/wire/methods.ts";
import { fromStruct } from "../../middleware/wire/values.ts";
import type { KitMiddleware } from "../define.ts";
import { streaming, unary, type Admit } from "./calls.ts";
import { CallError } from "./errors.ts";
import { evaluateHook } from "./hooks.ts";
import { evaluateRequest, evaluateResponse } from "./legacy.ts";
import { describe, type ManifestOptions } from "./manifest.ts";
import { checkSender, type Verifier } from "./tokens.ts";
import { evaluateWebSocket } from "./websocket.ts";

/** Every method of both generations, as adapters onto the stages that the embedding API would run directly. */
export function implement(
  middleware: KitMiddleware,
  verify: Verifier | undefined,
  options: ManifestOptions,
): Record<keyof typeof METHODS, UntypedServiceImplementation[string]> {
  // The config comes with every call, and a check that compiles something should not run each time.
  const factories = new LRUCache<string, StageFactory>({ max: 256 });
  async function configure(struct: wire.Struct | null | undefined): Promise<StageFactory> {
    const config = fromStruct(struct);
    const key = JSON.stringify(config);
    const known = factories.get(key);
    if (known) return known;
    try {
      const factory = await middleware.configure(config);
      factories.set(key, factory);
      return factory;
    } catch (error) {
      throw new CallError(status.INVALID_ARGUMENT, error instanceof Error ? error.message : String(error));
    }
  }

  const admit: Admit = async (metadata, lifetime) => {
    const claims = await verify?.(metadata);
    return {
      async open(opener, head) {
        if (claims) checkSender(claims, head.sandboxId);
        const binding = middleware.bindings[head.operation];
        if (!binding) throw new CallError(status.UNIMPLEMENTED, `this service has no ${head.operation} handler`);
        const checkSize = (data: Buffer | undefined): void => {
          if (!data || data.length <= binding.limit) return;
          throw new CallError(status.RESOURCE_EXHAUSTED, `a payload or replacement is over ${binding.limit} bytes`);
        };

        const stage = (await configure(opener.config))(head);
        lifetime.onEnd(() => stage.end?.("normal"));
        return {
          opening: await stage.open(),
          begin: (subprotocol) => stage.begin?.({ headers: HeaderList.empty, subprotocol }),
          async unit(unit) {
            checkSize(unit.data);
            const answer = (await stage.unit?.(unit)) as Answer;
            if (answer.action === "allow") checkSize(answer.data);
            return answer;
          },
        };
      },
    };
  };

  return {
    describe: unary<wire.MiddlewareDescribeRequest, wire.MiddlewareManifest>(admit, ({ gateway }) =>
      describe(middleware, gateway, options),
    ),
    validateConfig: unary<wire.ValidateConfigRequest, wire.ValidateConfigResponse>(admit, ({ config }) =>
      configure(config).then(
        () => ({ valid: true }),
        (error: CallError) => ({ valid: false, reason: error.message.slice(0, 1024).toWellFormed() }),
      ),
    ),
    request: unary(admit, evaluateRequest),
    response: streaming(admit, evaluateResponse),
    webSocket: streaming(admit, evaluateWebSocket),
    requestHook: streaming(admit, evaluateHook.bind(null, "request")),
    responseHook: streaming(admit, evaluateHook.bind(null, "response")),
  };
}
