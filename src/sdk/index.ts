// The kit for middleware authors: `sallyport/middleware`.
import type { KitMiddleware } from "./define.ts";
import type { ServeOptions, Service } from "./server/listen.ts";

export { defineMiddleware, type KitMiddleware } from "./define.ts";
export type * from "./handlers.ts";
export { testMiddleware, type Harness, type HarnessOptions, type Result } from "./harness.ts";
export type { ResponseSample, Sample } from "./samples.ts";
export type { ServeOptions, Service } from "./server/listen.ts";
export type { TokenOptions } from "./server/tokens.ts";

/** Serves a middleware over gRPC, to Sallyport or to OpenShell. */
export async function serve(middleware: KitMiddleware, options: ServeOptions = {}): Promise<Service> {
  // Middleware that is only embedded does not pay for loading gRPC.
  const { listen } = await import("./server/listen.ts");
  return listen(middleware, options);
}
