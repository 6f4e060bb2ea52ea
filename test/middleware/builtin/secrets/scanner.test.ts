import { generateKeyPairSync } from "node:crypto";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fakeKeys, fakeTokens, leaks, seededBytes, SETTINGS } from "../../../../bench/secrets-sample/fakes.ts";
import { secretlintFinds } from "../../../../bench/secrets-sample/secretlint.ts";
import { readConfig } from "../../../../src/middleware/builtin/secrets/config.ts";
import { FORMATS } from "../../../../src/middleware/builtin/secrets/formats.ts";

const tokens = fakeTokens("scanner");
const keys = fakeKeys();
const github = tokens.find(({ kind }) => kind === "github").text;
const defaults = readConfig({});
const issued = `s${seededBytes("placeholder")(32).toString("hex")}_GITHUB_TOKEN`;

function scan(text, config = defaults, cuts = []) {
  const counts = new Map();
  const scanner = config.newScanner(counts);
  const bytes = Buffer.from(text);
  const starts = [0, ...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b)];
  const pieces = starts.map((start, at) => scanner.push(bytes.subarray(start, starts[at + 1]), at === cuts.length));
  return { output: Buffer.concat(pieces).toString(), counts: Object.fromEntries(counts) };
}

test("the sample has every format", () => {
  expect(tokens.map(({ kind }) => kind)).toEqual(FORMATS.map(({ name }) => name));
});

// The formats and the sample have one author, so this guards against a mistake that both share.
test("secretlint recognises the sample's tokens, for the kinds that it has rules for", async () => {
  const kinds =
    "anthropic aws_bedrock cloudflare databricks digitalocean docker doppler figma github gitlab grafana groq huggingface linear notion npm onepassword openai postman rubygems sendgrid sentry shopify slack stripe supabase tailscale vault vercel";
  for (const { kind, text } of tokens.filter((token) => kinds.split(" ").includes(token.kind))) {
    expect(await secretlintFinds(text), kind).toBe(true);
  }
});

describe.each(Object.entries(SETTINGS))("%s", (_name, set) => {
  test("every token is masked once, and the length is kept", () => {
    for (const { kind, text, secret } of tokens) {
      const { output, counts } = scan(set(text));
      expect({ counts, leaks: leaks(output, secret), length: output.length }).toEqual({
        counts: { [kind]: 1 },
        leaks: false,
        length: set(text).length,
      });
    }
  });

  test("every line of every private key is masked", () => {
    for (const key of keys) {
      const { output, counts } = scan(set(key));
      expect({ counts, leaks: leaks(output, key) }).toEqual({ counts: { private_key: 1 }, leaks: false });
    }
  });
});

test("a mask covers the token and nothing else", () => {
  expect(scan(`é ${github}, é`).output).toBe(`é [REDACTED]${"*".repeat(30)}, é`);
});

test("a key that was cut off is masked, and the JSON around it stays as it was", () => {
  const cut = keys[0].split("\n").slice(0, 5).join("\n");
  const { output } = scan(JSON.stringify([{ content: cut }, { role: "user", content: "what next" }]));
  expect(leaks(output, cut)).toBe(false);
  expect(JSON.parse(output)[1]).toEqual({ role: "user", content: "what next" });
});

test("a key is found where an encoder escapes slashes and plus signs", () => {
  const text = JSON.stringify(keys[0]).replaceAll("/", "\\/").replaceAll("+", "\\u002B");
  expect(leaks(JSON.parse(scan(text).output), keys[0])).toBe(false);
});

test("a public key next to a private one is left alone", () => {
  const publicKey = generateKeyPairSync("ed25519").publicKey.export({ format: "pem", type: "spki" });
  expect(scan(keys[3] + publicKey).output.endsWith(publicKey)).toBe(true);
});

test.each([
  ["a word that ends like a prefix", `task-${"aB3dE5gH".repeat(6)}`],
  ["a slug that holds a prefix", "ask-admin-to-approve-the-pull-request-before-merging-it-into-main"],
  ["a documentation token", `ghp_${"x".repeat(36)}`],
  ["the example key of AWS", ["AKIA", "IOSFODNN7", "EXAMPLE"].join("")],
  ["a variable name", "npm_config_registry hf_hub_download"],
  ["a mention of a key's header", `if (pem.startsWith("${keys[0].split("\n")[0]}")) return parse(pem);`],
  ["encoded data", seededBytes("image")(300_000).toString("base64")],
])("%s is not a secret", (_name, text) => {
  expect(scan(text)).toEqual({ output: text, counts: {} });
});

test("placeholders and their aliases pass, even when a term is part of one", () => {
  const config = readConfig({ terms: ["TOKEN", "resolve"] });
  const aliases = FORMATS.flatMap(({ prefixes }) => prefixes).concat("sk-ant-api03-", "xoxb-1-");
  const text = [
    `openshell:resolve:env:${issued}`,
    encodeURIComponent(`openshell:resolve:env:${issued}`),
    ...aliases.map((prefix) => `${prefix}OPENSHELL-RESOLVE-ENV-${issued}`),
  ].join(" ");
  expect(scan(text, config)).toEqual({ output: text, counts: {} });
});

test("dressing a secret as a placeholder does not hide it", () => {
  const text = `${github}OPENSHELL-RESOLVE-ENV-${issued} openshell:resolve:env:${github} openshell:resolve:env:orion`;
  expect(scan(text, readConfig({ terms: ["orion"] })).counts).toEqual({ github: 2, term: 1 });
});

test("a term is found as JSON, a URL or a form spells it, and the longest wins", () => {
  const config = readConfig({ terms: ["café a/b", "café", "a.c"] });
  const text = String.raw`café a/b|caf\u00e9 a/b|café a\/b|caf%C3%A9%20a%2Fb|caf%C3%A9+a%2Fb|café|abc`;
  const { output, counts } = scan(text, config);
  expect([output.replace(/\[REDACTED\]|\*/g, ""), counts]).toEqual(["||||||abc", { term: 6 }]);
});

test("an ignored kind passes", () => {
  const text = `${github} ${keys[5]}`;
  expect(scan(text, readConfig({ ignore: ["github"] })).counts).toEqual({ private_key: 1 });
  expect(scan(text, readConfig({ ignore: ["private_key"] })).counts).toEqual({ github: 1 });
});

test("the result does not depend on where the stream is cut", async () => {
  const config = readConfig({ terms: ["orion", "orion belt", "TOKEN"] });
  const piece = fc.oneof(
    fc.constantFrom(...tokens.map(({ text }) => text), ...keys.slice(3), keys[3].slice(0, 120)),
    fc.constantFrom(
      " ",
      "\n",
      "\\n",
      "%20",
      "-",
      ".",
      "x",
      "é",
      "sk-",
      "eyJ",
      "orion",
      " belt",
      `openshell:resolve:env:${issued}`,
    ),
  );
  await fc.assert(
    fc.property(
      fc.array(piece, { maxLength: 8 }),
      fc.constantFrom(...Object.values(SETTINGS)),
      fc.array(fc.nat()),
      (pieces, set, cuts) => {
        const text = set(pieces.join(""));
        // Where two masks overlap, which label shows depends on which secret was complete first.
        const masked = (at?: number[]) => {
          const result = scan(text, config, at);
          return { ...result, output: result.output.replace(/[[\]REDACT]/g, "*") };
        };
        expect(masked(cuts)).toEqual(masked());
        expect(masked([...Buffer.from(text).keys()])).toEqual(masked());
      },
    ),
    { seed: 7, numRuns: 200 },
  );
});

test("a finished event is never held back, even in the middle of a key", () => {
  const scanner = readConfig({ terms: ["orion"] }).newScanner(new Map());
  for (const data of [
    "sk-",
    "ori",
    "aws_secret_access_key =",
    github,
    ...keys[3].split("\n").slice(0, 2),
    "-----BEGIN",
  ]) {
    const event = Buffer.from(`data: ${data}\n\n`);
    expect(scanner.push(event, false)).toHaveLength(event.length);
  }
});

test.each(["eyJ", "ya29.", `${keys[0].split("\n")[0]}\n`, "openshell:resolve:env:"])(
  "an endless run after %j is not held",
  (start) => {
    const scanner = readConfig({ terms: ["orion"] }).newScanner(new Map());
    const input = [start, ...Array(100).fill("aB3dE5gH".repeat(128))].map((text) => Buffer.from(text));
    const output = input.map((chunk) => scanner.push(chunk, false));
    expect(Buffer.concat(input).length - Buffer.concat(output).length).toBeLessThan(8200);
  },
);

test("the caller's chunk is never changed", () => {
  const chunk = Buffer.from(`${github} `);
  defaults.newScanner(new Map()).push(chunk, true);
  expect(chunk.toString()).toBe(`${github} `);
});

test.each([
  [{ mode: "block" }, /^mode: /],
  [{ term: ["orion"] }, /term/],
  [{ terms: ["ab"] }, /^terms: 0: /],
  [{ ignore: ["gitub"] }, /^ignore: 0: .*github/],
])("the config %j is refused", (config, message) => {
  expect(() => readConfig(config)).toThrow(message);
});
