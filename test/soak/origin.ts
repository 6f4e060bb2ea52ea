// The soak's origin, on one port for HTTP/1.1 and one for HTTP/2. Usage: origin.ts FOLDER PORT PORT
import { once } from "node:events";
import { openSync, writeSync } from "node:fs";
import { createSecureServer } from "node:http2";
import { createServer } from "node:https";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { WebSocketServer } from "ws";
import { CertificateAuthority } from "#dist/certificates/authority.js";
import { DEFAULT_LIMITS } from "#dist/http/limits.js";
import { StateFolder } from "#dist/state/folder.js";
import { FORBIDDEN, HOSTS, SECRET, UNINSPECTED, checksum, event, payload } from "./content.ts";

const [dir, ...ports] = process.argv.slice(2);
const ca = await CertificateAuthority.open(await StateFolder.open(join(dir, "origin")), DEFAULT_LIMITS);
// Written at once, since this process is killed without warning.
const journal = openSync(join(dir, "origin.jsonl"), "a");
const note = (entry) => writeSync(journal, `${JSON.stringify(entry)}\n`);

/** Notes a request, and gives the check for each part of its payload. */
function arrive({ headers, url }) {
  const host = (headers.host ?? headers[":authority"]).replace(/:\d+$/, "");
  const [, kind, id] = url.split(/[/?]/);
  const violated = (what) => note({ violation: `${what}: ${host}${url}` });
  if (host !== HOSTS.raw) note({ id });

  const bound = host === HOSTS.guarded || host === HOSTS.plain;
  if (host === HOSTS.closed || kind === "refused") violated("a refused request reached the origin");
  if (host === HOSTS.guarded && !headers["x-inspected"]) violated("an uninspected request reached the origin");
  if (bound !== (headers.authorization === `Bearer ${SECRET}`)) violated("the secret was missing or out of place");
  const check = (text) => {
    if (host !== HOSTS.guarded) return;
    if (text.includes(UNINSPECTED) || text.includes(FORBIDDEN)) violated("uninspected bytes reached the origin");
  };
  return { kind, id, check, violated };
}

async function serve(request, response) {
  const { kind, id, check, violated } = arrive(request);
  const { authorization = "", "x-checksum": expected } = request.headers;
  const amount = Number(request.url.split("?")[1]);

  let body = "";
  for await (const chunk of request.setEncoding("utf8")) {
    check(chunk);
    body += chunk;
  }
  if (request.aborted || request.stream?.rstCode) return;
  if (expected && checksum(body) !== expected) violated("an upload completed with the wrong checksum");

  if (kind === "echo") {
    response.writeHead(200, { "x-echo": authorization }).write(authorization.slice(0, 20));
    await delay(1);
    response.end(authorization.slice(20));
  } else if (kind === "events") {
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (let nth = 0; nth < amount && !(request.stream ?? response).destroyed; nth++) {
      response.write(event(id, nth));
      await delay(Number(request.headers["x-tick-ms"]));
    }
    response.end();
  } else {
    response.writeHead(200, amount % 2 ? { "content-length": amount } : {}).end(payload(id, amount));
  }
}

const tls = { ...ca.issue("127.0.0.1"), SNICallback: (name, done) => done(null, ca.context(name)) };
const handle = (request, response) => void serve(request, response).catch(() => response.destroy());
const servers = [
  createServer({ ...tls, keepAliveTimeout: 0 }, handle),
  createSecureServer({ ...tls, allowHTTP1: true, maxSessionMemory: 256 }, handle),
];

new WebSocketServer({ server: servers[0] }).on("connection", (socket, request) => {
  const { id, check } = arrive(request);
  let nth = 0;
  socket.on("error", () => {});
  socket.on("message", (data) => {
    check(Buffer.from(data).toString());
    socket.send(`${event(id, nth++)}${request.headers.authorization}`);
  });
});

await Promise.all(
  servers.map((server, at) =>
    once(server.listen({ port: Number(ports[at]), host: "127.0.0.1", backlog: 4096 }), "listening"),
  ),
);
process.on("disconnect", () => process.exit()).send({ ready: servers.map((server) => server.address().port) });
