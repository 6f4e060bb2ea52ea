import { spawnSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { acceptWebSockets, registration, startProgram, using } from "../sdk/programs.ts";
import { request, webSocket } from "../support/client.ts";
import { tempDir } from "../support/files.ts";
import { originCa, startOrigin } from "../support/origin.ts";
import { allowing, sallyport, startCommand } from "../support/proxy.ts";
import { available, ROOT } from "../support/tools.ts";

const hasModules = spawnSync("python3", ["-c", "import cryptography, grpc, grpc_tools, jwt"]).status === 0;

/** The service gets the proxy's public key before the proxy has ever run. */
async function startPython(generation: number) {
  const { cert, key } = originCa.issue("localhost");
  const dir = tempDir({ "cert.pem": cert, "key.pem": key });
  const stateDir = join(dir, "state");
  await sallyport(["init", "--state-dir", stateDir]);
  copyFileSync(join(stateDir, "public/jwks.json"), join(dir, "jwks.json"));
  const script = join(ROOT, "test/peers/python/middleware_service.py");
  const port = await startProgram("python3", [script, dir, `${generation}`], /^(\d+)$/m);
  const settings = registration({
    name: "python",
    grpc_endpoint: `https://localhost:${port}`,
    tls_ca_cert_path: "origin-ca.pem",
    max_payload_bytes: 4 * 1024 * 1024,
  });
  return { settings, stateDir };
}

describe.runIf(available("python3 with the modules of test/peers/requirements.txt", hasModules))(
  "a Python service",
  () => {
    test.each([1, 2])("of generation %d verifies tokens and handles every operation", async (generation) => {
      const { settings, stateDir } = await startPython(generation);
      const bodies: string[] = [];
      const origin = await startOrigin(async (incoming, reply) => {
        bodies.push(await text(incoming));
        if (incoming.url === "/events") reply.setHeader("content-type", "text/event-stream").write("data: apple\n\n");
        reply.end(incoming.url === "/bad" ? "forbidden" : "one apple back");
      });
      const messages = acceptWebSockets(origin, () => "heard");
      const policy = {
        ...allowing({ host: "shop.example", port: origin.port }),
        ...using("python", "shop.example", { term: "apple" }),
      };
      const args = ["--state-dir", stateDir, "--sandbox-id", "box-7"];
      const proxy = {
        ...(await startCommand({ policy, settings, hosts: ["shop.example"], args })),
        caFile: join(stateDir, "public/ca.pem"),
      };
      const url = `https://shop.example:${origin.port}`;
      const stamp = "box-7 POST https://shop.example/cart?n=1";

      const response = await request(proxy, `${url}/cart?n=1`, { body: "an apple, é" });
      expect([bodies[0], origin.requests[0].headers["x-python"]]).toEqual(["an [PYTHON], é", stamp]);
      expect([response.text, response.headers["x-python"]]).toEqual(["one [PYTHON] back", stamp]);
      expect((await request(proxy, `${url}/events`)).text).toBe("data: [PYTHON]\n\none [PYTHON] back");
      expect((await request(proxy, url, { method: "HEAD" })).status).toBe(200);

      const denial = { error: "middleware_denied", reason_code: "python_says_no" };
      expect((await request(proxy, url, { body: "forbidden" })).json()).toMatchObject(denial);
      expect((await request(proxy, `${url}/bad`)).json()).toMatchObject(denial);

      const { socket, closed } = await webSocket(proxy, url.replace("https", "wss"));
      for (const message of ["apple pie", ""]) socket.send(message);
      await expect.poll(() => messages).toEqual(["[PYTHON] pie", ""]);
      socket.send("forbidden");
      expect([await closed, messages.length]).toEqual([1008, 2]);

      const examine = (state: string) =>
        sallyport(
          ["middleware", "test", "--config", "sallyport.toml", "--policy", "policy.yaml", "--state-dir", state],
          proxy.dir,
        );
      expect(await examine(stateDir)).toMatchObject({
        status: 0,
        stdout: expect.stringContaining("0 declined, 0 broken"),
      });
      expect(await examine("other-keys")).toMatchObject({
        status: 1,
        stdout: expect.stringContaining("UNAUTHENTICATED"),
      });
    });
  },
);
