import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Secret } from "../../src/credentials/secret.ts";
import { providerSchema } from "../../src/credentials/settings.ts";
import { tempDir } from "../support/files.ts";
import { fakeToken, openShop, SHOP, UNAVAILABLE } from "./harness.ts";

const node = (script: string) => ({ command: [process.execPath, "-e", script] });
const valueOf = async ({ send, placeholder }) => {
  const sent = await send(SHOP, { headers: { authorization: placeholder } });
  return sent.headers?.authorization ?? sent;
};

describe("sources", () => {
  const secret = fakeToken();

  test.each([
    ["another variable", { env: "OTHER" }, ""],
    ["a file", { file: "token" }, `${secret}\n`],
    ["a file with stray blanks around it", { file: "token" }, ` ${secret} \t\r\n`],
    ["a file saved on Windows", { file: "token" }, `\ufeff${secret}\r\n`],
    [
      "a field of a JSON file",
      { file: "token", field: "tokens.access" },
      JSON.stringify({ tokens: { access: secret } }),
    ],
    ["a command", node("console.log(process.env.OTHER)"), ""],
  ])("the secret can come from %s", async (_, source, token) => {
    expect(await valueOf(await openShop({ secret: source }, { env: { OTHER: secret }, files: { token } }))).toBe(
      secret,
    );
  });

  test.each([
    ["is not set", { env: "MISSING" }, ""],
    ["no such file", { file: "missing" }, ""],
    ["is empty", { file: "token" }, "\n"],
    ["line break", { file: "token" }, `${secret}\nX-Evil: 1`],
    ["not UTF-8", { file: "token" }, Buffer.from(secret, "utf16le")],
    ["over 8192 bytes", { file: "token" }, secret.padEnd(8193, "x")],
    ["holds a placeholder", { file: "token" }, "openshell:resolve:env:SHOP_TOKEN"],
    ["is not JSON", { file: "token", field: "a" }, secret],
    ["has no text at a.b", { file: "token", field: "a.b" }, JSON.stringify({ a: secret })],
    ["ENOENT", { command: ["./missing"] }, ""],
    ["exit status 3", node("console.error(process.env.OTHER); console.log(process.env.OTHER); process.exit(3)"), ""],
  ])("start-up stops, naming the provider but not the value: %s", async (why, source, token) => {
    const error = await openShop({ secret: source }, { env: { OTHER: secret }, files: { token } }).catch(
      (thrown) => thrown,
    );
    expect(error.message).toMatch(new RegExp(`^shop.secret: error: provider "shop".*${why}`));
    expect(error.message).not.toContain(secret);
  });

  test("a file's path may start at the home folder", async () => {
    vi.stubEnv("HOME", tempDir({ token: secret }));
    onTestFinished(() => void vi.unstubAllEnvs());
    expect(await valueOf(await openShop({ secret: { file: "~/token" } }))).toBe(secret);
  });

  test("a slow command is waited for up to secret_timeout_ms, and then stopped", async () => {
    const slow = node(`setTimeout(console.log, 300, ${JSON.stringify(secret)})`);
    const open = (secret_timeout_ms) => openShop({ secret: slow }, { limits: { secret_timeout_ms } });
    expect(await valueOf(await open(20_000))).toBe(secret);
    await expect(open(299)).rejects.toThrow("secret_timeout_ms");
  });

  test("a secret written in the settings is refused without being repeated", () => {
    const { error } = providerSchema.safeParse({ key: "A", secret });
    expect(error?.issues.map(({ message }) => message)).toEqual([
      expect.stringContaining("a secret is never written here"),
    ]);
  });

  test("a secret does not show when it is printed", () => {
    const value = Secret.parse({ text: secret }, "it");
    expect(inspect(value, { showHidden: true }) + JSON.stringify(value)).not.toContain(secret);
  });
});

describe("changes", () => {
  test("one placeholder follows its file through a rotation, a revocation and a renewal", async () => {
    const [first, second, third] = [fakeToken(), fakeToken(), fakeToken()];
    const shop = await openShop({ secret: { file: "token" } }, { files: { token: first } });
    const file = join(shop.dir, "token");

    writeFileSync(file, second);
    await expect.poll(() => valueOf(shop)).toBe(second);
    rmSync(file);
    await expect
      .poll(() => valueOf(shop))
      .toMatchObject({ ...UNAVAILABLE, detail: expect.stringContaining("SHOP_TOKEN") });
    writeFileSync(file, third);
    await expect.poll(() => valueOf(shop)).toBe(third);
    expect(shop.notices.map(({ provider, state }) => `${provider} ${state}`)).toEqual([
      "shop loaded",
      "shop changed",
      "shop unavailable",
      "shop changed",
    ]);
  });

  test("a command is run again", async () => {
    const source = { ...node("console.log(fs.readFileSync('token', 'utf8'))"), every_seconds: 1 };
    const shop = await openShop({ secret: source }, { files: { token: fakeToken() } });
    const next = fakeToken();
    writeFileSync(join(shop.dir, "token"), next);
    await expect.poll(() => valueOf(shop)).toBe(next);
  });
});
