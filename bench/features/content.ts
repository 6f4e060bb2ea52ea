// The features whose cost depends on a request or a response.
import { createHash } from "node:crypto";
import type { Generation, HandlerName } from "../lab/lab.ts";
import { API_HOST, KIB, MIB } from "../lab/names.ts";
import type { Traffic } from "../load/client.ts";
import { multiplexed } from "../load/http2.ts";
import { keepAlive, SMALL } from "../load/requests.ts";
import { messages } from "../load/websocket.ts";
import { costUnderLoad, type Configure, type Feature, type Measure } from "./cost.ts";

const CLIENTS = 8;
/** The usual size is that of a long conversation with a model. */
const BODY = { unit: "KiB", sizes: [1, 100, 1000] };
const SECRETS = { middleware: "sallyport/secrets" };

const text = (size: number) => `text-${size * KIB}`;
const sending = (size: number) => ({ ...SMALL, up: text(size) });
const receiving = (size: number) => ({ ...SMALL, down: text(size) });
const asIs = () => ({});

function requests(configure: Configure, traffic: (size: number) => Traffic): Measure {
  return costUnderLoad(configure, (proxy, size) => keepAlive(proxy, traffic(size), CLIENTS));
}

function service(
  generation: Generation,
  handler: HandlerName,
  mode: "head" | "whole" | "stream",
  count = 1,
): Configure {
  return async (_size, lab) => ({
    service: await lab.service(generation, handler),
    stages: Array.from({ length: count }, () => ({ middleware: "service", config: { mode } })),
  });
}

function body(name: string, title: string, configure: Configure, traffic: (size: number) => Traffic): Feature {
  return { name, title, ...BODY, measure: requests(configure, traffic) };
}

function stages(name: string, title: string, configure: Configure): Feature {
  return { name, title, unit: "stages", sizes: [1, 10], measure: requests(configure, () => SMALL) };
}

function serviceStages(generation: Generation): Configure {
  return (count, lab) => service(generation, "request", "whole", count)(count, lab);
}

function decompression(coding: string): Feature {
  return body(coding, `Response in ${coding}, decoded and scrubbed`, asIs, (size) => ({ ...receiving(size), coding }));
}

const GRAPHQL = {
  protocol: "graphql",
  graphql_max_body_bytes: MIB,
  rules: [{ allow: { operation_type: "query", fields: ["viewer", "item*"] } }],
  deny_rules: [{ operation_type: "query", fields: ["apiKeys"] }],
};

const MCP = {
  protocol: "mcp",
  mcp: { max_body_bytes: MIB },
  rules: [{ allow: { method: "initialize" } }, { allow: { method: "tools/call", tool: { any: ["get_*", "search"] } } }],
};

function terms(count: number): string[] {
  const word = (index: number) => createHash("sha256").update(String(index)).digest("base64url").slice(0, 12);
  return Array.from({ length: count }, (_, index) => word(index));
}

export const CONTENT_FEATURES: Feature[] = [
  body("request", "Request, no middleware", asIs, sending),
  body("scrub", "Response, scrubbed", asIs, receiving),
  body("scrub-echoes", "Response that repeats the secret every ten lines", asIs, (size) => ({
    ...SMALL,
    down: `echoes-${size * KIB}`,
    delivered: `scrubbed-${size * KIB}`,
  })),
  decompression("gzip"),
  decompression("br"),
  {
    name: "http2",
    title: "HTTP/2, request and response",
    ...BODY,
    measure: costUnderLoad(asIs, (proxy, size) => multiplexed(proxy, { up: text(size), down: text(size) }, CLIENTS)),
  },
  {
    name: "graphql",
    title: "GraphQL rules",
    unit: "root fields",
    sizes: [1, 100, 1000],
    measure: requests(
      () => ({ rules: GRAPHQL }),
      (size) => ({ ...SMALL, up: `graphql-${size}` }),
    ),
  },
  body(
    "mcp",
    "MCP rules, a tool call",
    () => ({ rules: MCP }),
    (size) => ({ ...SMALL, up: `mcp-${size * KIB}` }),
  ),
  stages("built-in-stages", "Built-in stages", (count) => ({
    stages: Array.from({ length: count }, () => ({ middleware: "openshell/regex" })),
  })),
  stages("service-stages", "Service stages", serviceStages("legacy")),
  stages("hook-stages", "Hook stages", serviceStages("hooks")),
  body("request-whole", "Service, whole request", service("legacy", "request", "whole"), sending),
  body("response-head", "Service, response head", service("legacy", "response", "head"), receiving),
  body("response-whole", "Service, whole response", service("legacy", "response", "whole"), receiving),
  body("response-stream", "Service, streamed response", service("legacy", "response", "stream"), receiving),
  body("hook-request-whole", "Hook, whole request", service("hooks", "request", "whole"), sending),
  body("hook-request-duplex", "Hook, duplex request", service("hooks", "request", "stream"), sending),
  body("hook-response-whole", "Hook, whole response", service("hooks", "response", "whole"), receiving),
  body("hook-response-duplex", "Hook, duplex response", service("hooks", "response", "stream"), receiving),
  {
    name: "websocket",
    title: "WebSocket message, the client's through a service",
    ...BODY,
    measure: costUnderLoad(service("legacy", "clientMessage", "whole"), (proxy, size) =>
      messages(proxy, API_HOST, text(size), CLIENTS),
    ),
  },
  body(
    "secrets",
    "`sallyport/secrets`, request and response",
    () => ({ stages: [SECRETS] }),
    (size) => ({ up: text(size), down: text(size) }),
  ),
  {
    name: "secret-terms",
    title: "`sallyport/secrets`, a 100 KiB request",
    unit: "terms",
    sizes: [100, 1000],
    measure: requests(
      (count) => ({ stages: [{ ...SECRETS, config: { terms: terms(count) } }] }),
      () => sending(100),
    ),
  },
];
