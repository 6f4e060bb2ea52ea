import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { visit } from "../admin/fixtures.ts";
import { open, request } from "../support/client.ts";
import { startOrigin } from "../support/origin.ts";
import { allowing, startEmbedded } from "../support/proxy.ts";
import { startService } from "../support/service.ts";

const options = { admin: "127.0.0.1:0" };

test("readiness follows a required service down and up, with no traffic to show it", async () => {
  const [required, optional] = [await startService(), await startService()];
  const endpoints = { include: ["api.example"] };
  const { proxy } = await startEmbedded({
    policy: {
      ...allowing({ host: "api.example", port: 443 }),
      network_middlewares: {
        must: { middleware: "required", order: 1, endpoints },
        may: { middleware: "optional", order: 2, on_error: "fail_open", endpoints },
      },
    },
    settings: required.toml("required") + optional.toml("optional"),
    options,
  });
  const get = (path: string) => visit(proxy.admin!.url + path);

  optional.kill();
  await expect.poll(async () => (await get("/metrics")).body).toContain('sallyport_service_up{service="optional"} 0');
  expect((await get("/readyz")).status).toBe(200);
  required.kill();
  await expect
    .poll(() => get("/readyz"))
    .toMatchObject({ status: 503, body: expect.stringContaining("service required is down") });
  expect((await get("/healthz")).status).toBe(200);
  await required.restart();
  await expect.poll(() => get("/readyz")).toMatchObject({ status: 200 });
});

test("metrics follow traffic and reloads, and a proxy that is stopping is not ready", async () => {
  const origin = await startOrigin((_, response) => response.write("first"));
  const via = await startEmbedded({
    policy: allowing({ host: "api.example", port: origin.port }),
    hosts: ["api.example"],
    options,
  });
  const { proxy } = via;
  const stream = await open(via, `https://api.example:${origin.port}/`);
  await request(via, "https://unlisted.example/");
  writeFileSync(via.policyFile, "version: [");
  await proxy.reload();
  expect((await visit(`${proxy.admin!.url}/metrics`)).body.split("\n")).toEqual(
    expect.arrayContaining([
      'sallyport_open_streams{kind="request"} 1',
      'sallyport_decisions_total{kind="connect",verdict="denied",cause="host"} 1',
      'sallyport_reloads_total{result="rejected"} 1',
      "sallyport_policy_stale 1",
    ]),
  );

  const closed = proxy.close();
  await expect.poll(() => visit(`${proxy.admin!.url}/readyz`)).toMatchObject({ status: 503 });
  stream.stream.destroy();
  await closed;
});

test("the discovery document leads to the published keys", async () => {
  const { proxy } = await startEmbedded({ options });
  const discovery = JSON.parse((await visit(`${proxy.admin!.url}/.well-known/openid-configuration`)).body);
  expect(discovery.jwks_uri).toBe(`${proxy.admin!.url}/.well-known/jwks.json`);
  expect(JSON.parse((await visit(discovery.jwks_uri)).body)).toEqual(
    JSON.parse(readFileSync(join(proxy.publicDir, "jwks.json"), "utf8")),
  );
});

test("an agent gets neither the token nor a way to the listener", async () => {
  const via = await startEmbedded({ hosts: ["admin.example"], options });
  const { port, hash } = new URL(via.proxy.admin!.consoleUrl);
  const token = new URLSearchParams(hash.slice(1)).get("token")!;
  writeFileSync(via.policyFile, JSON.stringify(allowing({ host: "admin.example", port: Number(port) })));
  expect(await via.proxy.reload()).toEqual([]);

  expect((await request(via, `http://admin.example:${port}/metrics`)).status).toBe(403);
  await via.stop();
  expect(token.length).toBeGreaterThanOrEqual(32);
  expect(JSON.stringify(via.environment()) + via.auditText()).not.toContain(token);
});
