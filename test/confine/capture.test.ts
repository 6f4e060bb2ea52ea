import { EventEmitter } from "node:events";
import type { Server } from "node:net";
import { expect, test } from "vitest";
import { Capture } from "../../src/confine/capture.ts";

function setUp() {
  const open = new Map<string, EventEmitter>();
  const taken = new Set<number>();
  const seen = { destinations: [] as object[], warnings: [] as string[] };
  const capture = new Capture({
    async listen(address, port) {
      if (taken.has(port)) throw new Error("EADDRINUSE");
      const server = Object.assign(new EventEmitter(), { close: () => open.delete(`${address}:${port}`) });
      open.set(`${address}:${port}`, server);
      return server as unknown as Server;
    },
    accept: (_, destination) => seen.destinations.push(destination),
    warn: (message) => seen.warnings.push(message),
  });
  return { capture, open, taken, ...seen };
}

test("the address that a client dials says which name it meant", async () => {
  const { capture, open, destinations } = setUp();
  const [first, again, second] = await Promise.all(
    ["a.example", "a.example", "b.example"].map((host) => capture.addressOf(host, [443])),
  );
  expect(again).toBe(first);
  for (const address of [second, first]) open.get(`${address}:443`)?.emit("connection");
  expect(destinations).toEqual([
    { host: "b.example", port: 443 },
    { host: "a.example", port: 443 },
  ]);
});

test("endless names hold a bounded number of listeners, keep the ones in use, and never share an address", async () => {
  const { capture, open } = setUp();
  const busy = await capture.addressOf("busy.example", [443]);
  const addresses = new Set([busy]);
  for (let count = 0; count < 5000; count++) {
    addresses.add(await capture.addressOf(`n${count}.example`, [80, 443]));
    await capture.addressOf("busy.example", [443]);
  }
  expect(addresses.size).toBe(5001);
  expect(open.size).toBeLessThanOrEqual(4096);
  expect(open.has(`${busy}:443`)).toBe(true);
});

test("a port that is taken is reported, spares the others, and is tried again", async () => {
  const { capture, open, taken, warnings } = setUp();
  taken.add(5432);
  const address = await capture.addressOf("db.example", [443, 5432]);
  expect([...open.keys()]).toEqual([`${address}:443`]);
  expect(warnings).toEqual([expect.stringContaining("db.example:5432")]);
  taken.clear();
  await capture.addressOf("db.example", [443, 5432]);
  expect(open.has(`${address}:5432`)).toBe(true);
});
