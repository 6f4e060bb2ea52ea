import { once } from "node:events";
import { createServer } from "node:http2";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { Channel } from "../../src/middleware/grpc/channel.ts";
import { registrationSchema } from "../../src/middleware/registration.ts";

test("an idle connection to a service is pinged after 10 seconds", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const registration = registrationSchema.parse({
    name: "quiet",
    grpc_endpoint: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    max_payload_bytes: 1,
    allow_insecure_transport: true,
  });
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const channel = await Channel.open(registration, undefined);
  onTestFinished(async () => {
    vi.useRealTimers();
    await channel.close();
    server.close();
  });

  const [[session]] = await Promise.all([once(server, "session"), channel.connect(60_000)]);
  const pinged = once(session, "ping");
  vi.advanceTimersByTime(10_000);
  expect(await pinged).toHaveLength(1);
});
