import { describe, expect, test } from "vitest";
import { classifyAddress } from "../../src/policy/addresses.ts";
import { allow, ask, entry, HOST, load, outcome, policyText, program, withEndpoints } from "./support.ts";

const SHOP = { host: HOST, port: 443 };
const CURL = [{ path: "/usr/bin/curl" }];
const UNKNOWN = { kind: "unknown", reason: "it is on another machine" };

describe("admitting a connection", () => {
  test("says whether the host, the port or the program was the cause", async () => {
    const policy = await load(policyText({ shop: entry([{ ports: [443, 8443] }], CURL) }));
    const curl = program("/usr/bin/curl");
    expect(policy.admit({ host: HOST, port: 8443 }, curl).kind).toBe("admission");
    expect(policy.admit({ host: "other.example", port: 443 }, curl)).toMatchObject({
      cause: "host",
      status: 403,
      error: "policy_denied",
      attempts: [],
    });
    expect(policy.admit({ host: HOST, port: 80 }, curl)).toMatchObject({
      cause: "port",
      detail: expect.stringContaining("443, 8443"),
    });
    expect(policy.admit(SHOP, program("/usr/bin/wget"))).toMatchObject({
      cause: "binary",
      detail: "binary '/usr/bin/wget' not allowed in policy 'shop'",
    });
    expect([policy.portsFor(HOST), policy.portsFor("other.example")]).toEqual([[443, 8443], []]);
  });

  test("needs the endpoint and the program in one entry", async () => {
    const policy = await load(
      policyText({ a: entry([{}], [{ path: "/bin/a" }]), b: entry([{ host: "b.example" }], CURL) }),
    );
    expect(outcome(ask(policy, "GET /", { caller: program("/usr/bin/curl") }))).toBe("binary");
  });

  test("lets what a listed program starts inherit its access, and follows links", async () => {
    const realPath = (path) => `${path}.12`;
    const policy = await load(policyText({ shop: entry([{}], [{ path: "/bin/python3" }, { path: "agent" }]) }), {
      realPath,
    });
    const callers = [program("/bin/curl", "/bin/sh", "/bin/python3"), program("/bin/python3.12"), program("agent.12")];
    expect(callers.map((caller) => policy.admit(SHOP, caller).kind)).toEqual(["admission", "admission", "refusal"]);
  });

  test.each([
    ["/**", "admission", false],
    ["**", "admission", false],
    ["/**/*", "refusal", true],
  ])("an unidentified caller under %s gets %s", async (path, kind, needsCaller) => {
    const policy = await load(policyText({ shop: entry([{}], [{ path }]) }));
    expect([policy.admit(SHOP, UNKNOWN).kind, policy.needsCaller(SHOP)]).toEqual([kind, needsCaller]);
  });

  test("explains an unidentified or changed program", async () => {
    const policy = await load(policyText({ shop: entry([{}], CURL) }));
    expect(policy.admit(SHOP, UNKNOWN)).toMatchObject({
      detail: expect.stringContaining("on another machine"),
      hint: expect.stringContaining("--ignore-binaries"),
    });
    expect(policy.admit(SHOP, { kind: "changed", path: "/usr/bin/curl" })).toMatchObject({
      detail: expect.stringContaining("has changed"),
      attempts: undefined,
    });
  });

  test("ignoring binaries wakes entries without any, and pools every program's rules", async () => {
    const text = policyText({
      b: entry([{ protocol: "rest", access: "full" }], []),
      a: entry([{ protocol: "rest", access: "read-only", deny_rules: [{ method: "DELETE", path: "/**" }] }], CURL),
    });
    expect(outcome(ask(await load(text), "POST /", { caller: program("/usr/bin/curl") }))).toBe("rule");
    const policy = await load(text, { ignoreBinaries: true });
    expect([outcome(ask(policy, "POST /")), outcome(ask(policy, "DELETE /"))]).toEqual(["allow", "deny_rule"]);
    expect(policy.admit(SHOP, undefined).policy).toBe("a");
  });

  test.each([
    [{}, { inspected: false, skipTls: false, tcp: false, named: true, restrictsAddresses: false }],
    [{ access: "full" }, { inspected: false }],
    [{ access: "read-only" }, { inspected: true }],
    [
      { tls: "skip", protocol: "rest", access: "full" },
      { inspected: false, skipTls: true },
    ],
    [{ protocol: "tcp" }, { inspected: false, tcp: true }],
    [
      { host: undefined, allowed_ips: ["10.0.0.1"] },
      { named: false, restrictsAddresses: true },
    ],
  ])("under %j gives %j", async (endpoint, expected) => {
    expect((await load(withEndpoints(endpoint))).admit(SHOP, undefined)).toMatchObject(expected);
  });

  test("has a fingerprint that changes only with the meaning of its endpoints", async () => {
    const fingerprint = async (text) => (await load(text)).admit(SHOP, undefined).fingerprint;
    const rules = allow({ method: "GET", path: "/a" });
    const before = await fingerprint(withEndpoints({ rules }));
    const moved = policyText({
      other: entry([{ host: "b.example" }, { enforcement: "enforce", rules, protocol: "rest" }]),
    });
    expect(await fingerprint(moved)).toBe(before);
    expect(await fingerprint(withEndpoints({ rules, enforcement: "audit" }))).not.toBe(before);
    expect(await fingerprint(withEndpoints({ rules: allow({ method: "GET", path: "/b" }) }))).not.toBe(before);
  });
});

describe("addresses", () => {
  test.each([
    ["blocked", "127.9.9.9 0.1.2.3 169.254.169.254 224.0.0.1 255.255.255.255 100.100.100.200 168.63.129.16 nonsense"],
    ["blocked", ":: ::1 fe80::1 fe80::1%eth0 ff02::1 fd00:ec2::254 ::ffff:127.0.0.1 ::ffff:7f00:1 ::127.0.0.1"],
    ["blocked", "64:ff9b::a9fe:a9fe 64:ff9b:1::7f00:1 2002:7f00:1:: 2002:6464:64c8::1"],
    [
      "private",
      "10.1.2.3 172.31.0.1 192.168.1.1 100.64.0.1 198.18.0.1 203.0.113.9 fd12::1 ::ffff:10.0.0.1 64:ff9b::a00:1",
    ],
    ["public", "172.32.0.1 93.184.216.34 2606:4700::1 64:ff9b::808:808 2002:808:808::1"],
  ])("%s: %s", (expected, addresses) => {
    for (const address of addresses.split(" "))
      expect([address, classifyAddress(address)]).toEqual([address, expected]);
  });

  const WILDCARD = { host: "*.shop.example" };
  test.each([
    [{}, ["10.0.0.1", "93.184.216.34"], true],
    [{}, ["93.184.216.34", "127.0.0.1"], false],
    [WILDCARD, ["93.184.216.34"], true],
    [WILDCARD, ["93.184.216.34", "10.0.0.1"], false],
    [{ ...WILDCARD, allowed_ips: ["10.0.0.0/24", "fd12::/64"] }, ["10.0.0.1", "fd12::9"], true],
    [{ allowed_ips: ["10.0.0.0/24"] }, ["93.184.216.34"], false],
    [{ allowed_ips: ["100.64.0.0/10"] }, ["100.100.100.200"], false],
    [{ port: 6443 }, ["93.184.216.34"], false],
    [{ port: 6443 }, [], false],
    [{ ...WILDCARD, port: 6443 }, ["93.184.216.34"], true],
    [{ protocol: "rest", access: "full", enforcement: "audit" }, ["169.254.169.254"], false],
  ])("under %j, %j passes: %s", async (endpoint, addresses, passes) => {
    const admission = (await load(withEndpoints(endpoint))).admit({ ...SHOP, port: endpoint.port ?? 443 }, undefined);
    expect(admission.checkAddresses(addresses)?.error).toBe(passes ? undefined : "ssrf_denied");
  });

  test("a wildcard alone does not admit a private literal", async () => {
    const admission = (await load(withEndpoints({ host: "10.0.*.*" }))).admit(
      { host: "10.0.0.1", port: 443 },
      undefined,
    );
    expect(admission.checkAddresses(["10.0.0.1"]).cause).toBe("address");
  });

  test("a wildcard does not open a control plane's port on a public literal", async () => {
    const policy = await load(withEndpoints({ host: "93.184.*.*", port: 6443 }));
    const admission = policy.admit({ host: "93.184.216.34", port: 6443 }, undefined);
    expect(admission.checkAddresses(["93.184.216.34"])?.cause).toBe("address");
  });

  test("the hint for this machine gives the flag to add", async () => {
    const admission = (await load(withEndpoints({ host: "localhost" }))).admit(
      { host: "localhost", port: 443 },
      undefined,
    );
    expect(admission.checkAddresses(["127.0.0.1"]).hint).toContain("--resolve localhost=127.0.0.1");
  });

  test.each(["2852039166:80", "[::ffff:7f00:1]:80", "cluster.example:6443"])(
    "%s is never offered as an entry",
    async (host) => {
      const refusal = ask(await load(withEndpoints({})), "GET /", { host });
      expect(refusal.attempts).toBeUndefined();
      expect(refusal.hint).not.toContain("endpoints:");
    },
  );
});
