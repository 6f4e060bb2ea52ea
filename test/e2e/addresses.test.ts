import { writeFileSync } from "node:fs";
import { Socket, connect } from "node:net";
import { expect, test } from "vitest";
import { converse, dial, request } from "../support/client.ts";
import { echo, startOrigin } from "../support/origin.ts";
import { allowing, startEmbedded } from "../support/proxy.ts";

const PUBLIC = "93.184.215.14";

/** A proxy whose resolver is a table and whose dialler only records, so that no fault can reach anything. */
async function setUp(endpoints: object[], answers: () => string[], options = {}) {
  const resolved: string[] = [];
  const dialled: (string | undefined)[] = [];
  const network = {
    resolve: async (host) => (resolved.push(host), answers()),
    connect({ host }: { host?: string }) {
      dialled.push(host);
      const socket = new Socket();
      setImmediate(() => socket.destroy(Object.assign(new Error("recorded"), { code: "ECONNREFUSED" })));
      return socket;
    },
  };
  const proxy = await startEmbedded({ policy: allowing(...endpoints), options: { network, ...options } });
  return { proxy, resolved, dialled, errorOf: async (url) => (await request(proxy, url)).json().error };
}

const exact = { host: "api.shop.example", ports: [80, 443] };
const wildcard = { host: "*.shop.example", ports: [80, 443] };
const DIALLED = "upstream_unreachable";

test.each([
  [exact, [PUBLIC], DIALLED],
  [exact, ["10.1.2.3"], DIALLED],
  [exact, ["127.0.0.1"], "ssrf_denied"],
  [exact, ["169.254.169.254"], "ssrf_denied"],
  [exact, ["100.100.100.200"], "ssrf_denied"],
  [exact, ["::ffff:7f00:1"], "ssrf_denied"],
  [exact, ["64:ff9b::a9fe:a9fe"], "ssrf_denied"],
  [exact, ["fe80::1%eth0"], "ssrf_denied"],
  [exact, [PUBLIC, "127.0.0.1"], "ssrf_denied"],
  [exact, [], "upstream_dns_failure"],
  [exact, ["localhost"], "upstream_dns_failure"],
  [wildcard, [PUBLIC], DIALLED],
  [wildcard, ["10.1.2.3"], "ssrf_denied"],
  [{ ...wildcard, allowed_ips: ["10.1.0.0/16"] }, ["10.1.2.3"], DIALLED],
  [{ ...wildcard, allowed_ips: ["10.1.0.0/16"] }, [PUBLIC], "ssrf_denied"],
])("%j resolving to %j gives %s", async (endpoint, addresses, error) => {
  const { errorOf, dialled } = await setUp([endpoint], () => addresses);
  for (const scheme of ["http", "https"]) expect(await errorOf(`${scheme}://api.shop.example/`)).toBe(error);
  expect(dialled).toEqual(error === DIALLED ? [...addresses, ...addresses] : []);
});

test.each(["2130706433", "0x7f.1", "0177.0.0.1", "127.1", "0", "[::ffff:127.0.0.1]", "[0:0::1]", "[64:ff9b::7f00:1]"])(
  "%s is judged by its value",
  async (host) => {
    const { proxy, resolved, dialled } = await setUp([{ port: 80, allowed_ips: ["10.0.0.0/8"] }], () => ["10.0.0.1"]);
    expect(await converse(await dial(proxy.port), `GET http://${host}/ HTTP/1.1\r\n\r\n`)).toContain("ssrf_denied");
    expect([resolved, dialled]).toEqual([[], []]);
  },
);

test("the address that was checked is the one dialled, whatever the name resolves to next", async () => {
  const answers = [[PUBLIC], ["169.254.169.254"]];
  const { errorOf, dialled } = await setUp([exact], () => answers.shift() ?? []);
  expect(await errorOf("https://api.shop.example/")).toBe(DIALLED);
  expect(dialled).toEqual([PUBLIC]);
});

test("a refused name, or a refused plain request, causes no look-up", async () => {
  const { proxy, errorOf, resolved } = await setUp([{ ...wildcard, access: "read-only" }], () => [PUBLIC]);
  expect(await errorOf("https://stolen-data.evil.example/")).toBe("policy_denied");
  expect((await request(proxy, "http://stolen-data.shop.example/", { body: "x" })).status).toBe(403);
  expect(resolved).toEqual([]);
});

test("a pin does not open loopback to an endpoint that names no host", async () => {
  const options = { resolve: ["api.shop.example=127.0.0.1"] };
  const { errorOf, dialled } = await setUp([{ port: 80, allowed_ips: ["10.0.0.0/8"] }], () => [], options);
  expect([await errorOf("http://api.shop.example/"), dialled]).toEqual(["ssrf_denied", []]);
});

test("not even a pin reaches the proxy's own listeners", async () => {
  const { proxy, errorOf, dialled } = await setUp([], () => [], {
    resolve: ["self.example=127.0.0.1"],
    admin: "127.0.0.1:0",
  });
  const ports = [proxy.port, Number(new URL(proxy.proxy.admin?.url ?? "").port)];
  writeFileSync(proxy.policyFile, JSON.stringify(allowing({ host: "self.example", ports })));
  await proxy.proxy.reload();
  for (const port of ports) expect(await errorOf(`http://self.example:${port}/`)).toBe("ssrf_denied");
  expect(dialled).toEqual([]);
});

test("an address that never answers is passed over for the next", async () => {
  const origin = await startOrigin(echo);
  const silent = new Socket();
  const network = {
    resolve: async () => [],
    connect: (options) => (options.host === "::1" ? silent : connect(options)),
  };
  const proxy = await startEmbedded({
    policy: allowing({ host: "api.shop.example", port: origin.port }),
    options: { network, resolve: ["api.shop.example=::1", "api.shop.example=127.0.0.1"] },
  });
  expect((await request(proxy, `https://api.shop.example:${origin.port}/`)).status).toBe(200);
  expect(silent.destroyed).toBe(true);
});
