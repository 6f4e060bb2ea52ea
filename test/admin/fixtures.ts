import { once } from "node:events";
import { request, type RequestOptions } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { startAdmin } from "../../src/admin/server.ts";
import { DEFAULT_LIMITS } from "../../src/http/limits.ts";

export const TOKEN = "a token/for tests";

export async function visit(url: string, options: RequestOptions = {}) {
  const [response] = await once(request(url, { agent: false, ...options }).end(), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

/** An admin listener with no proxy behind it. Tests change `status` as they like. */
export async function openAdmin(port = 0) {
  const status = {
    version: "1.2.3",
    sandboxId: "build-7",
    listening: true,
    auditAccepting: true,
    connections: 3,
    policy: {
      file: "/etc/sallyport/policy.yaml",
      hash: "5be1a90c",
      loadedAt: Date.now(),
      endpoints: 4,
      rejected: [] as string[],
    },
    services: [
      { name: "scanner", endpoint: "https://scanner.example:50051", up: true, required: true },
      { name: "meter", endpoint: "https://meter.example:50051", up: true, required: false },
    ],
  };
  const admin = await startAdmin({
    host: "127.0.0.1",
    port,
    token: TOKEN,
    limits: DEFAULT_LIMITS,
    status: () => status,
    documents: { "/.well-known/openid-configuration": (origin) => ({ jwks_uri: `${origin}/keys` }) },
  });
  onTestFinished(() => admin.close());
  const get = (path: string, options?: RequestOptions) => visit(admin.url + path, options);
  const feed = async (cursor = "") =>
    JSON.parse((await get(`/api/feed?after=${cursor}`, { headers: { authorization: `Bearer ${TOKEN}` } })).body);
  return { admin, observer: admin.observer, status, get, feed };
}
