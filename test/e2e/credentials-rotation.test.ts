import { once } from "node:events";
import { readdirSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Pool } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { fakeToken } from "../credentials/harness.ts";
import { tokenServer } from "../credentials/token-server.ts";
import { request, secureTunnel } from "../support/client.ts";
import { tempDir } from "../support/files.ts";
import { startOrigin } from "../support/origin.ts";
import { allowing, sallyport, startCommand } from "../support/proxy.ts";

const HOST = "api.shop.example";

/** An origin that takes any token in `valid` and repeats it, and the setup of a proxy for it. */
async function shop(valid: string[], providerLines: string) {
  const used = new Set<string>();
  const { port } = await startOrigin(({ headers: { authorization } }, response) => {
    used.add(authorization);
    response.writeHead(valid.includes(authorization) ? 200 : 401).end(`<${authorization}>`);
  });
  const settings = `[providers.shop]\nkey = "SHOP_TOKEN"\nendpoints = ["${HOST}:${port}"]\n${providerLines}`;
  return {
    used,
    port,
    setup: { settings, policy: allowing({ host: HOST, port }), hosts: [HOST, "auth.shop.example"] },
  };
}

/** Keeps eight connections busy with one placeholder, and counts each distinct outcome. */
async function load(proxy: Awaited<ReturnType<typeof startCommand>>, port: number) {
  const headers = { authorization: (await proxy.environment()).SHOP_TOKEN };
  let connections = 0;
  const pool = new Pool(`https://${HOST}:${port}`, {
    connections: 8,
    connect(_, done) {
      connections++;
      secureTunnel(proxy, HOST, port).then(
        (socket) => done(null, socket),
        (error) => done(error, null),
      );
    },
  });
  onTestFinished(() => pool.destroy());
  async function ask() {
    const { statusCode, body } = await pool.request({ method: "GET", path: "/", headers });
    return `${statusCode} ${(await body.text()).replace(/\*+/, "*")}`;
  }

  const outcomes = new Set<string>();
  let running = true;
  const workers = Array.from({ length: 8 }, async () => {
    while (running) outcomes.add(await ask().catch((error) => ((running = false), String(error))));
  });
  async function stop() {
    running = false;
    await Promise.all(workers);
    return { outcomes: [...outcomes], connections };
  }
  return { ask, stop };
}

async function oauth() {
  const tokens = tokenServer();
  const { port } = await startOrigin(tokens.handler);
  const lines = `[providers.shop.refresh]
token_url = "https://auth.shop.example:${port}/token"
client_id = "agent"
refresh_token = { env = "REFRESH" }`;
  const { setup, ...origin } = await shop(tokens.issued, lines);
  return { tokens, ...origin, setup: { ...setup, env: { REFRESH: tokens.refreshToken } } };
}

test("a file is rotated under load with no failed request, on open connections, until it is revoked", async () => {
  const valid = Array.from({ length: 5 }, () => fakeToken());
  const { used, port, setup } = await shop(valid, 'secret = { file = "token" }');
  const proxy = await startCommand({ ...setup, files: { token: valid[0] } });
  const file = join(proxy.dir, "token");
  const { ask, stop } = await load(proxy, port);

  for (const [index, token] of valid.entries()) {
    // In place and by rename, in turn.
    writeFileSync(index % 2 ? `${file}.new` : file, `${token}\n`);
    if (index % 2) renameSync(`${file}.new`, file);
    await expect.poll(() => used.has(token)).toBe(true);
  }
  expect(await stop()).toEqual({ outcomes: ["200 <*>"], connections: 8 });

  rmSync(file);
  await expect.poll(ask).toMatch(/^403 .*credential_unavailable/s);
  await proxy.stop();
  expect(proxy.auditText()).toContain("no such file");
});

test("an OAuth token is refreshed under load with no failed request", async () => {
  const { tokens, used, port, setup } = await oauth();
  // It is refreshed at half its life, which leaves a slow machine plenty of time.
  tokens.expiresIn = 10;
  const proxy = await startCommand(setup);
  const { stop } = await load(proxy, port);
  await expect.poll(() => used.size).toBeGreaterThan(1);
  expect((await stop()).outcomes).toEqual(["200 <*>"]);
  expect(tokens.reused).toBe(0);
});

test("a kill during a refresh leaves a state folder that opens, with the rotated token in it", async () => {
  const { tokens, port, setup } = await oauth();
  const stateDir = join(tempDir(), "state");
  const args = ["--state-dir", stateDir];
  tokens.expiresIn = 1;
  const killed = await startCommand({ ...setup, args });
  tokens.intercept = async (response) => {
    killed.child.kill("SIGKILL");
    await once(response, "close");
    response.end();
  };
  await killed.exited;
  expect(tokens.refreshToken).not.toBe(setup.env.REFRESH);

  // The lock that it left would be waited out; making it old saves the test that wait.
  const lock = readdirSync(join(stateDir, "tokens")).find((name) => name.endsWith(".lock"));
  utimesSync(join(stateDir, "tokens", lock), 0, 0);
  Object.assign(tokens, { intercept: undefined, expiresIn: 3600 });
  const proxy = await startCommand({ ...setup, args });
  const { SHOP_TOKEN } = await proxy.environment(...args);
  const via = { ...proxy, caFile: join(stateDir, "public/ca.pem") };
  expect((await request(via, `https://${HOST}:${port}/`, { headers: { authorization: SHOP_TOKEN } })).status).toBe(200);
  expect(tokens.reused).toBe(0);
  expect(readFileSync(join(stateDir, "tokens", lock.replace(".lock", "")), "utf8")).toContain(tokens.refreshToken);
});

test("a placeholder that was printed before the proxy started works, and is refused as a secret", async () => {
  const secret = fakeToken();
  const { port, setup } = await shop([secret], "");
  const home = tempDir({ "sallyport.toml": setup.settings });
  const args = ["--state-dir", join(home, "state")];
  const where = [...args, "--config", "sallyport.toml"];
  const { SHOP_TOKEN } = JSON.parse((await sallyport(["env", "--format", "json", ...where], home)).stdout);

  const serve = (env = {}) => sallyport(["serve", "--listen", "127.0.0.1:0", ...where], home, env);
  expect(await serve()).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/toml:1:\d+: error: provider "shop".*not set/),
  });
  expect(await serve({ SHOP_TOKEN })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("holds a placeholder"),
  });

  const proxy = await startCommand({ ...setup, args, env: { SHOP_TOKEN: secret } });
  const via = { ...proxy, caFile: join(home, "state/public/ca.pem") };
  expect((await request(via, `https://${HOST}:${port}/`, { headers: { authorization: SHOP_TOKEN } })).status).toBe(200);
});
