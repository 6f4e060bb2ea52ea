import { execFileSync } from "node:child_process";
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { connect, TLSSocket } from "node:tls";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { CertificateAuthority } from "../../src/certificates/authority.ts";
import { loadRoots, publishTrust } from "../../src/certificates/roots.ts";
import { DEFAULT_LIMITS } from "../../src/http/limits.ts";
import { StateFolder } from "../../src/state/folder.ts";
import { tempDir, writeFiles } from "../support/files.ts";
import { needs } from "../support/tools.ts";

const DAY = 24 * 60 * 60 * 1000;

const open = async (dir = tempDir(), limits = {}) =>
  CertificateAuthority.open(await StateFolder.open(dir), { ...DEFAULT_LIMITS, ...limits });
const read = (dir, name) => readFileSync(join(dir, name), "utf8");

/** Resolves once a verifying client has accepted the CA's leaf for `host`. */
async function handshake(ca, host, trust) {
  const server = createServer((socket) => {
    new TLSSocket(socket, { isServer: true, secureContext: ca.context(host) }).on("error", () => {}).resume();
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const client = connect({ host: "127.0.0.1", port: server.address().port, servername: host, ...trust });
  await once(client, "secureConnect").finally(() => client.destroy());
  return true;
}

function travelTo(time) {
  vi.useFakeTimers({ toFake: ["Date"], now: time });
  onTestFinished(() => void vi.useRealTimers());
}

describe("leaves", () => {
  test("name one host or address", async () => {
    const ca = await open();
    const long = `${"a".repeat(63)}.${"b".repeat(63)}.example`;
    const names = ["a_b.example", long, "192.0.2.1", "2001:db8::1"].map(
      (host) => new X509Certificate(ca.issue(host).cert).subjectAltName,
    );
    expect(names).toEqual([
      "DNS:a_b.example",
      `DNS:${long}`,
      "IP Address:192.0.2.1",
      "IP Address:2001:DB8:0:0:0:0:0:1",
    ]);
  });

  test("have distinct, positive, unpadded serial numbers", async () => {
    const ca = await open();
    const serials = Array.from({ length: 300 }, () => new X509Certificate(ca.issue("a.example").cert).serialNumber);
    expect(new Set(serials.filter((serial) => /^[1-7][0-9A-F]{31}$/.test(serial))).size).toBe(300);
  });

  test.each(["2030-06-01", "2049-12-20"])("issued on %s start a day back and last 30 days", async (date) => {
    travelTo(new Date(date));
    const { validFrom, validTo } = new X509Certificate((await open()).issue("a.example").cert);
    expect([validFrom, validTo].map((time) => (Date.parse(time) - Date.now()) / DAY)).toEqual([-1, 30]);
  });

  test("are reused, and renewed when the clock has moved either way", async () => {
    const ca = await open();
    const first = ca.context("a.example");
    expect(ca.context("a.example")).toBe(first);
    travelTo(Date.now() + 2 * DAY);
    const second = ca.context("a.example");
    expect(second).not.toBe(first);
    vi.useRealTimers();
    expect(ca.context("a.example")).not.toBe(second);
  });

  test("in use survive a flood of new names, and the others are dropped", async () => {
    const ca = await open(tempDir(), { cached_certificates: 3 });
    const [busy, idle] = [ca.context("busy.example"), ca.context("idle.example")];
    for (let i = 0; i < 10; i++) {
      ca.context(`host${i}.example`);
      expect(ca.context("busy.example")).toBe(busy);
    }
    expect(ca.context("idle.example")).not.toBe(idle);
  });
});

describe("the CA", () => {
  test("is the same for proxies that start at once, and after a restart", async () => {
    const dir = tempDir();
    const cas = [...(await Promise.all([open(dir), open(dir), open(dir)])), await open(dir)];
    for (const ca of cas) expect(await handshake(ca, "a.example", { ca: read(dir, "ca-cert.pem") })).toBe(true);
  });

  test("is completed when a kill left only its key", async () => {
    const dir = tempDir();
    await open(dir);
    const key = read(dir, "ca-key.pem");
    rmSync(join(dir, "ca-cert.pem"));
    const ca = await open(dir);
    expect(await handshake(ca, "a.example", { ca: ca.pem })).toBe(true);
    expect(read(dir, "ca-key.pem")).toBe(key);
  });

  test("gets no new key beside an old certificate", async () => {
    const dir = tempDir({ "ca-cert.pem": (await open()).pem });
    await expect(open(dir)).rejects.toThrow(/ca-key.pem is missing/);
    expect(existsSync(join(dir, "ca-key.pem"))).toBe(false);
  });

  test("loads from files saved with a byte-order mark and CRLF", async () => {
    const dir = tempDir();
    const { pem } = await open(dir);
    for (const name of ["ca-key.pem", "ca-cert.pem"]) {
      writeFiles(dir, { [name]: `\uFEFF${read(dir, name).replaceAll("\n", "\r\n")}` });
    }
    expect((await open(dir)).pem).toBe(pem);
  });

  test("is refused, with the cause, when it cannot work", async () => {
    const dir = tempDir();
    const ca = await open(dir);
    const leaf = ca.issue("a.example");
    const pair = (key, cert) => open(tempDir({ "ca-key.pem": key, "ca-cert.pem": cert }));
    await expect(pair(leaf.key, ca.pem)).rejects.toThrow(/no certificate .* belongs to the key/);
    await expect(pair(leaf.key, leaf.cert)).rejects.toThrow(/is not a CA/);
    await expect(pair("junk", ca.pem)).rejects.toThrow(/no readable PEM private key/);
    await expect(pair(leaf.key, ca.pem + ca.pem.slice(0, 90))).rejects.toThrow(/cut short/);
    travelTo(Date.now() + 4000 * DAY);
    await expect(open(dir)).rejects.toThrow(/expired on/);
  });

  test.runIf(needs("openssl")).each(["rsa:2048", "ec -pkeyopt ec_paramgen_curve:P-384", "ed25519"])(
    "can be the operator's intermediate, with a key of type %s",
    async (keyType) => {
      const dir = tempDir();
      const openssl = (line) => execFileSync("openssl", line.split(" "), { cwd: dir, stdio: "pipe" }).toString();
      const request = `req -x509 -nodes -days 2 -addext keyUsage=critical,keyCertSign -newkey ${keyType}`;
      openssl(`${request} -keyout root.key -out root.pem -subj /CN=Root`);
      openssl(`${request} -keyout ca-key.pem -out own.pem -utf8 -subj /C=DE/O=Müller -CA root.pem -CAkey root.key`);
      writeFiles(dir, { "ca-cert.pem": read(dir, "root.pem") + read(dir, "ca-key.pem") + read(dir, "own.pem") });

      const ca = await open(dir);
      expect(ca.pem).not.toContain("PRIVATE");
      expect(await handshake(ca, "a.example", { ca: read(dir, "root.pem") })).toBe(true);
      expect(await handshake(ca, "a.example", { ca: ca.pem })).toBe(true);
      writeFiles(dir, { "leaf.pem": ca.issue("a.example").cert });
      expect(openssl("verify -x509_strict -CAfile root.pem -untrusted leaf.pem leaf.pem")).toContain("OK");
    },
  );
});

describe("roots", () => {
  test("vouch for the operator's CA and no other", async () => {
    const [added, other] = [await open(), await open()];
    const roots = await loadRoots([join(tempDir({ "ca.pem": added.pem }), "ca.pem")]);
    expect(await handshake(added, "a.example", { secureContext: roots.context() })).toBe(true);
    await expect(handshake(other, "a.example", { secureContext: roots.context() })).rejects.toThrow(/unable to verify/);
  });

  test("are published with the CA, without a key that shared a file with one", async () => {
    const state = await StateFolder.open(tempDir());
    const [ca, added] = [await open(state.dir), await open()];
    const file = join(tempDir({ "both.pem": added.issue("a.example").key + added.pem }), "both.pem");
    await publishTrust(state, ca, await loadRoots([file]));
    expect(read(state.publicDir, "ca.pem")).toBe(ca.pem);
    expect(read(state.publicDir, "ca-bundle.pem")).toBe((await loadRoots([])).pem + added.pem + ca.pem);
    expect((await loadRoots([])).pem).toContain("BEGIN CERTIFICATE");
  });

  test("refuse a file that is missing or not PEM", async () => {
    const dir = tempDir({ "ca.der": new X509Certificate((await open()).pem).raw });
    await expect(loadRoots([join(dir, "ca.der")])).rejects.toThrow(/ca.der holds no PEM certificate/);
    await expect(loadRoots([join(dir, "none.pem")])).rejects.toThrow(/cannot read the CA file/);
  });
});
