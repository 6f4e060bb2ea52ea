import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { loadSettings, type ProxyOptions } from "../../src/config/settings.ts";
import { tempDir } from "../support/files.ts";

function load(toml: string | Buffer, options: ProxyOptions = {}) {
  const dir = tempDir({ "conf/sallyport.toml": toml });
  return { dir, settings: loadSettings({ config: join(dir, "conf/sallyport.toml"), env: { HOME: dir }, ...options }) };
}

async function errorsOf(toml: string | Buffer, options: ProxyOptions = {}) {
  const { dir, settings } = load(toml, options);
  return settings.then(
    () => [],
    (error: Error) => error.message.replaceAll(`${dir}/conf/`, "").split("\n"),
  );
}

describe("defaults", () => {
  test("are the bundled policy, loopback and the user's state folder", async () => {
    const home = tempDir();
    expect(await loadSettings({ env: { HOME: home } })).toMatchObject({
      configFile: undefined,
      policyIsBundled: true,
      listen: { host: "127.0.0.1", port: 3128 },
      stateDir: join(home, ".local/state/sallyport"),
    });
  });

  test("come from the user's config folder, but never from a relative one", async () => {
    const home = tempDir({ "xdg/sallyport/policy.yaml": "", "xdg/sallyport/sallyport.toml": 'proxy.sandbox_id = "x"' });
    expect(await loadSettings({ env: { HOME: home, XDG_CONFIG_HOME: join(home, "xdg") } })).toMatchObject({
      policyFile: join(home, "xdg/sallyport/policy.yaml"),
      sandboxId: "x",
    });
    expect((await loadSettings({ env: { HOME: home, XDG_STATE_HOME: "." } })).stateDir).toContain(home);
  });
});

test("paths are relative to the file, and a flag wins over its key", async () => {
  const toml =
    '\ufeff[proxy]\r\npolicy = "p.yaml"\r\nlisten = "[::1]:1"\r\nupstream_ca = "ca.pem"\r\n[limits]\r\nconnections = 7';
  const { dir, settings } = load(toml, { listen: "127.0.0.2:0" });
  expect(await settings).toMatchObject({
    policyFile: join(dir, "conf/p.yaml"),
    upstreamCa: [join(dir, "conf/ca.pem")],
    listen: { host: "127.0.0.2", port: 0 },
    limits: { connections: 7 },
  });
});

test("an OpenShell gateway's file loads", async () => {
  const { dir, settings } = load(`
    [openshell]
    version = 1
    [openshell.gateway]
    bind_address = "127.0.0.1:17670"
    [openshell.gateway.gateway_jwt]
    signing_key_path = "jwt/signing.pem"
    public_key_path = "jwt/public.pem"
    kid_path = "jwt/kid"
    [openshell.drivers.docker]
    network_name = "sandboxes"
    [[openshell.supervisor.middleware]]
    name = "guard"
    grpc_endpoint = "https://guard.example:50051"
    max_payload_bytes = 1024`);
  expect(await settings).toMatchObject({
    registrations: [{ name: "guard" }],
    secretFiles: [join(dir, "conf/jwt/signing.pem")],
  });
});

describe("errors", () => {
  test("come all at once, each with its place, and a suggestion for a misspelt key", async () => {
    const toml = '[proxy]\npolcy = "p"\nresolve = ["a=1.2.3.4", "b"]\n\n[limits]\nconnections = 0\n[provider.x]';
    expect(await errorsOf(toml, { listen: "3128" })).toEqual([
      expect.stringMatching(/^sallyport.toml:2:1: error: unknown key "polcy".*"policy"/),
      expect.stringMatching(/^sallyport.toml:3:25: error: item 2 of "resolve" must be NAME=ADDRESS/),
      'sallyport.toml:6:15: error: "connections" must be at least 1',
      expect.stringMatching(/^sallyport.toml:7:2: error: unknown key "provider".*"providers"/),
      expect.stringMatching(/^error: --listen must be an IP address and a port/),
    ]);
  });

  test.each([
    ["```toml\n[proxy]", /^sallyport.toml:1:\d+: error: .* Markdown fence/],
    ["[proxy]\npolicy\u00a0= 'a'", /^sallyport.toml:2:\d+: error: .* no-break space/],
    ["[proxy", /^sallyport.toml:1:\d+: error: this is not valid TOML/],
    [Buffer.from("\ufeff[proxy]", "utf16le"), /not UTF-8/],
    ['[proxy]\nupstream_no_proxy = "*"', /:2:21: .*without upstream_proxy/],
    ['[proxy]\nupstream_proxy = "http://p.example:1"\nupstream_proxy_auth_file = "a"', /:3:28: .*clear text/],
    ['[clients."../x"]', /:1:\d+: .*letters, digits/],
  ])("%j", async (toml, message) => {
    expect(await errorsOf(toml)).toEqual([expect.stringMatching(message)]);
  });

  test("do not repeat a password that was written into the parent's URL", async () => {
    const [error] = await errorsOf("", { upstreamProxy: "http://user:hunter2@p.example:1" });
    expect(error).toContain("auth file");
    expect(error).not.toContain("hunter2");
  });
});
