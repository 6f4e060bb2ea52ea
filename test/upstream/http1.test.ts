import type { Socket } from "node:net";
import { expect, test } from "vitest";
import { defineMiddleware } from "../../src/sdk/index.ts";
import { request } from "../support/client.ts";
import { echo, startOrigin } from "../support/origin.ts";
import { allowing, startEmbedded } from "../support/proxy.ts";

const HOST = "api.shop.example";

test("a POST moves to a new connection if the pooled one is spoilt before anything is sent", async () => {
  let pooled: Socket | undefined;
  const origin = await startOrigin((incoming, response) => {
    pooled = incoming.socket;
    return echo(incoming, response);
  });
  // The stray bytes reach the kernel in the turn in which the request takes the connection.
  const spoiler = defineMiddleware({
    name: "spoiler",
    request: () => void pooled?.write("HTTP/1.1 408 Request Timeout\r\nContent-Length: 0\r\n\r\n"),
  });
  const proxy = await startEmbedded({
    policy: {
      ...allowing({ host: HOST, port: origin.port }),
      network_middlewares: { spoiler: { middleware: "spoiler", endpoints: { include: [HOST] } } },
    },
    hosts: [HOST],
    options: { middleware: { spoiler } },
  });

  for (const body of ["first", "second"]) {
    const response = await request(proxy, `https://${HOST}:${origin.port}/`, { method: "POST", body });
    expect([response.status, response.json().body]).toEqual([200, body]);
  }
  expect(origin.requests).toHaveLength(2);
});
