import { once } from "node:events";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { StateFolder } from "../../src/state/folder.ts";
import { tempDir } from "../support/files.ts";
import { fakeToken, MISMATCH, openShop, SHOP, UNAVAILABLE } from "./harness.ts";
import { tokenServer } from "./token-server.ts";

async function setUp() {
  const tokens = tokenServer();
  const listener = createServer((request, response) => void tokens.handler(request, response)).listen(0, "127.0.0.1");
  onTestFinished(() => void listener.close());
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  const state = await StateFolder.open(tempDir());
  const env = { REFRESH: tokens.refreshToken, CLIENT: fakeToken() };

  async function open(refresh: object = { refresh_token: { env: "REFRESH" } }, table = {}, setup = {}) {
    const token_url = `http://127.0.0.1:${port}/token`;
    const shop = await openShop(
      { refresh: { token_url, client_id: "agent", ...refresh }, ...table },
      { env, state, ...setup },
    );
    const current = async () => {
      const sent = await shop.send(SHOP, { headers: { authorization: shop.placeholder } });
      return sent.headers?.authorization ?? sent;
    };
    return { ...shop, current };
  }
  const stored = () =>
    join(
      state.dir,
      "tokens",
      readdirSync(join(state.dir, "tokens")).find((name) => name.endsWith(".json")),
    );
  return { tokens, env, state, port, open, stored };
}

/** Moves the wall clock, as the passing of time or a laptop's sleep does. Timers are left alone. */
function skip(seconds: number) {
  if (!vi.isFakeTimers()) vi.useFakeTimers({ toFake: ["Date"], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  vi.setSystemTime(Date.now() + seconds * 1000);
}

test("client credentials get a token, and a new one before it expires", async () => {
  const { tokens, env, open } = await setUp();
  const { current, agent, notices } = await open({ client_secret: { env: "CLIENT" }, scopes: ["read", "write"] });
  expect(tokens.forms).toEqual([
    { grant_type: "client_credentials", client_id: "agent", client_secret: env.CLIENT, scope: "read write" },
  ]);
  expect(Object.keys(agent)).toEqual(["SHOP_TOKEN"]);
  expect(await current()).toBe(tokens.issued[0]);

  skip(3301);
  await expect.poll(() => notices.at(-1).state).toBe("refreshed");
  expect([tokens.issued.length, await current()]).toEqual([2, tokens.issued[1]]);
});

test("a rotated refresh token is stored privately and used after a restart", async () => {
  const { tokens, open, stored } = await setUp();
  await (await open()).vault.close();
  expect(readFileSync(stored(), "utf8")).toContain(tokens.refreshToken);
  expect(statSync(stored()).mode & 0o777).toBe(0o600);

  skip(4000);
  expect(await (await open()).current()).toBe(tokens.issued[1]);
  expect(tokens.reused).toBe(0);
});

test("proxies that share a state folder share each refresh", async () => {
  const { tokens, open } = await setUp();
  const proxies = await Promise.all([open(), open(), open()]);
  skip(3400);
  for (const { notices } of proxies)
    await expect.poll(() => notices.some(({ state }) => state === "refreshed")).toBe(true);
  expect(await Promise.all(proxies.map(({ current }) => current()))).toEqual(Array(3).fill(tokens.issued[1]));
  expect(tokens.forms).toHaveLength(2);
});

test("while refreshes fail the old token serves until it expires, and then a retry restores service", async () => {
  const { tokens, open } = await setUp();
  const { current, notices } = await open();
  tokens.intercept = (response) => response.writeHead(500).end(tokens.refreshToken);
  skip(3400);
  await expect.poll(() => notices.at(-1).message).toContain("status 500");
  expect(await current()).toBe(tokens.issued[0]);

  skip(300);
  expect(await current()).toMatchObject(UNAVAILABLE);
  await expect.poll(() => notices.at(-1).state).toBe("unavailable");
  expect(JSON.stringify(notices)).not.toContain(tokens.refreshToken);

  tokens.intercept = undefined;
  skip(60);
  await expect.poll(current).toMatch(/^at_/);
});

test("a rotated token is kept when the rest of the answer is useless", async () => {
  const { tokens, open } = await setUp();
  tokens.intercept = (response) => response.end(JSON.stringify({ refresh_token: (tokens.refreshToken = fakeToken()) }));
  await expect(open()).rejects.toThrow(/provider "shop".*access_token/);
  tokens.intercept = undefined;
  expect(await (await open()).current()).toBe(tokens.issued[0]);
});

test("a rotated token that cannot be written is still used for the next refresh", async () => {
  const { tokens, open, state } = await setUp();
  const { notices } = await open();
  vi.spyOn(state, "write").mockRejectedValue(new Error("the disk is full"));
  for (const count of [1, 2]) {
    skip(3400);
    await expect.poll(() => notices.filter((notice) => notice.state === "refreshed").length).toBe(count);
  }
  expect([tokens.reused, notices[1].message]).toEqual([0, expect.stringContaining("the disk is full")]);
});

test("stopping waits for a refresh in flight", async () => {
  const { tokens, open, stored } = await setUp();
  const { vault } = await open();
  let closing;
  tokens.intercept = () => void (closing = vault.close());
  skip(3400);
  await expect.poll(() => closing !== undefined).toBe(true);
  await closing;
  expect(readFileSync(stored(), "utf8")).toContain(tokens.issued[1]);
});

test("start-up refuses a read-only state folder, a damaged record, a redirect and a silent endpoint", async () => {
  const { tokens, open, stored } = await setUp();
  await expect(open(undefined, {}, { state: { dir: "/state", writable: false } })).rejects.toThrow(
    "/state is read-only",
  );
  expect(tokens.forms).toEqual([]);

  await (await open()).vault.close();
  writeFileSync(stored(), "{");
  await expect(open()).rejects.toThrow("is damaged");

  const client = { client_secret: { env: "CLIENT" } };
  tokens.intercept = (response) => response.writeHead(307, { location: "/elsewhere" }).end();
  await expect(open(client)).rejects.toThrow("status 307");
  tokens.intercept = (response) => once(response, "close");
  await expect(open(client, {}, { limits: { secret_timeout_ms: 50 } })).rejects.toThrow("timeout");
});

test.each(["/Token/", "/%2Ftoken"])(
  "the agent cannot take its token to the endpoint that issues tokens, as %s",
  async (path) => {
    const { open, port } = await setUp();
    const table = { endpoints: [`127.0.0.1:${port}`] };
    const { begin, bearer } = await open(undefined, table);
    const { host, request, trace } = begin(`https://127.0.0.1:${port}${path}`, bearer);
    expect(host.inject(request, request, undefined, trace)).toMatchObject({
      ...MISMATCH,
      detail: expect.stringContaining("new secrets"),
    });
  },
);
