import { join } from "node:path";
import { expect, test } from "vitest";
import { defineMiddleware } from "../../src/sdk/index.ts";
import { served } from "../sdk/hosting.ts";
import { registration, using } from "../sdk/programs.ts";
import { request } from "../support/client.ts";
import { tempDir } from "../support/files.ts";
import { originCa, startOrigin } from "../support/origin.ts";
import { allowing, sallyport, startEmbedded } from "../support/proxy.ts";

const shouter = defineMiddleware({
  name: "shouter",
  async request(message, { banned }) {
    const text = await message.text();
    if (text.includes(banned)) return { deny: "banned" };
    return { replace: text.toUpperCase(), headers: { "x-program": message.program?.executable ?? "" } };
  },
  response: ({ status }) => ({ headers: { "x-status": `${status}` } }),
});

async function withTlsAndTokens(stateDir: string) {
  await sallyport(["init", "--state-dir", stateDir]);
  const tokens = { jwks: join(stateDir, "public/jwks.json"), audience: "urn:openshell:extension:middleware:shouter" };
  const { port } = await served(shouter, { tls: originCa.issue("localhost"), tokens });
  return registration({
    name: "shouter",
    grpc_endpoint: `https://localhost:${port}`,
    tls_ca_cert_path: "origin-ca.pem",
    max_payload_bytes: 1024,
  });
}

test.each(["as trusted code", "served with TLS and tokens"])("the same object works %s", async (how) => {
  const origin = await startOrigin();
  const stateDir = join(tempDir(), "state");
  const trusted = how === "as trusted code";
  const started = await startEmbedded({
    policy: {
      ...allowing({ host: "shop.example", port: origin.port }),
      ...using("shouter", "shop.example", { banned: "hush" }),
    },
    hosts: ["shop.example"],
    settings: trusted ? "" : await withTlsAndTokens(stateDir),
    options: { stateDir, middleware: trusted ? { shouter } : {} },
  });
  const proxy = { ...started, caFile: join(stateDir, "public/ca.pem") };
  const url = `https://shop.example:${origin.port}/`;

  for (const http2 of [false, true]) {
    const response = await request(proxy, url, { body: "hello", http2 });
    const program = process.platform === "linux" ? process.execPath : "";
    expect(response.json()).toMatchObject({ body: "HELLO", headers: { "x-program": program } });
    expect(response.headers["x-status"]).toBe("200");
    expect((await request(proxy, url, { body: "hush", http2 })).json()).toMatchObject({
      error: "middleware_denied",
      reason_code: "banned",
    });
  }
  expect(origin.requests).toHaveLength(2);
});

test("a proxy with another key cannot use the service", async () => {
  const settings = await withTlsAndTokens(join(tempDir(), "state"));
  await expect(startEmbedded({ settings })).rejects.toThrow(/UNAUTHENTICATED/);
});
