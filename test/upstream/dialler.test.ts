import { once } from "node:events";
import { request } from "node:http";
import { connect, createServer, type Socket } from "node:net";
import { createSecureContext } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { DEFAULT_LIMITS as limits } from "../../src/http/limits.ts";
import { Dialler } from "../../src/upstream/dialler.ts";
import { SYSTEM_NETWORK as network } from "../../src/upstream/network.ts";
import { Router } from "../../src/upstream/router.ts";
import { listen, originCa, startOrigin } from "../support/origin.ts";

const HOST = "api.shop.example";

test("session tickets that are still unread do not fail a connection's first request", async () => {
  const origin = await startOrigin();
  const tickets = Promise.withResolvers<{ to: Socket; bytes: Buffer }>();
  let holding = false;
  origin.server.once("secureConnection", () => (holding = true));
  const relay = await listen(
    createServer({ noDelay: true }, (client) => {
      const server = connect(origin.port, "127.0.0.1").on("error", () => {});
      client.pipe(server).on("data", (bytes: Buffer) => {
        if (holding) tickets.resolve({ to: client, bytes });
        else client.write(bytes);
        holding = false;
      });
    }),
  );
  const router = new Router({ network, pins: new Map([[HOST, ["127.0.0.1"]]]), parent: undefined, limits });
  const dialler = new Dialler({ network, router, limits, roots: () => createSecureContext({ ca: originCa.pem }) });
  const socket = await dialler.dial(await router.direct({ host: HOST, port: relay.port }), ["http/1.1"]);
  onTestFinished(() => void socket.destroy());

  // They reach the kernel in the turn in which the request starts.
  const { to, bytes } = await tickets.promise;
  to.write(bytes);
  const [response] = await once(request({ createConnection: () => socket }).end(), "response");
  expect(response.resume().statusCode).toBe(200);
});
