// Starts an origin, the guard and the proxy on loopback, and sends some requests through them.
// Usage: node examples/content-guard/demo.ts
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { createServer, request, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { startProxy } from "sallyport";
import { serve } from "sallyport/middleware";
import { guard } from "./guard.ts";

const PAGES: Record<string, string> = {
  "/minutes": "These minutes are internal-only.",
  "/roadmap": "Next up: project-nightjar.",
};

async function answer(incoming: IncomingMessage, reply: ServerResponse): Promise<ServerResponse> {
  const page = PAGES[incoming.url ?? ""];
  if (page) return reply.setHeader("content-encoding", "gzip").end(gzipSync(page));
  console.log(`  origin got  ${await text(incoming)}`);
  return reply.end("Saved.");
}

const origin = createServer((incoming, reply) => void answer(incoming, reply));
await once(origin.listen(0, "127.0.0.1"), "listening");
const originPort = (origin.address() as AddressInfo).port;
const host = `notes.example:${originPort}`;
const service = await serve(guard, { listen: "127.0.0.1:0", log() {} });

// The example's own files, with the ports that were free.
const dir = await mkdtemp(join(tmpdir(), "content-guard-"));
for (const [name, written, port] of [
  ["policy.yaml", "8080", originPort],
  ["sallyport.toml", "50051", service.port],
] as const) {
  await writeFile(
    join(dir, name),
    (await readFile(join(import.meta.dirname, name), "utf8")).replace(written, String(port)),
  );
}
const proxy = await startProxy({
  config: join(dir, "sallyport.toml"),
  stateDir: join(dir, "state"),
  auditLog: join(dir, "audit.jsonl"),
  listen: "127.0.0.1:0",
  resolve: ["notes.example=127.0.0.1"],
  log() {},
});

async function send(title: string, path: string, body?: string): Promise<void> {
  const method = body ? "POST" : "GET";
  console.log(`\n${title}\n  agent sent  ${method} ${path} ${body ?? ""}`.trimEnd());
  const outgoing = request(proxy.url, { method, path: `http://${host}${path}`, headers: { host }, agent: false });
  const [response] = (await once(outgoing.end(body), "response")) as [IncomingMessage];
  const got = await text(response);
  const refusal = response.statusCode === 200 ? undefined : JSON.parse(got);
  const shown = refusal ? `${refusal.error} by ${refusal.middleware}: ${refusal.reason_code}` : got;
  console.log(`  agent got   ${response.statusCode} ${shown}`);
}

try {
  await send("A request is redacted", "/notes", "The key is prototype-secret.");
  await send("A request is denied", "/notes", "Details of project-nightjar follow.");
  await send("A gzip response is redacted", "/minutes");
  await send("A gzip response is denied", "/roadmap");
} finally {
  await proxy.close();
  await service.close();
  origin.close();
  await rm(dir, { recursive: true });
}
