// Made-up secrets, built at run time so that nothing in the repository looks like a real one.
import { createHash, generateKeyPairSync } from "node:crypto";

const UPPER = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const LETTERS = UPPER + UPPER.toLowerCase();
const DIGITS = "0123456789";
const ALNUM = LETTERS + DIGITS;
const HEX = `${DIGITS}abcdef`;
const URL_SAFE = `${ALNUM}-_`;
const BASE64 = `${ALNUM}+/`;

export interface Sample {
  text: string;
  /** The part of `text` that must not get through. */
  secret: string;
}

/** A repeatable source of bytes. */
export function seededBytes(seed: string | number): (length: number) => Buffer {
  let counter = 0;
  return (length) => createHash("shake256", { outputLength: length }).update(`${seed}:${counter++}`).digest();
}

/** One token of each format. */
export function fakeTokens(seed: string | number): (Sample & { kind: string })[] {
  const bytes = seededBytes(seed);
  const of = (alphabet: string, length: number) =>
    [...bytes(length)].map((byte) => alphabet[byte % alphabet.length]).join("");
  const json = (value: object, encoding: BufferEncoding) => Buffer.from(JSON.stringify(value)).toString(encoding);
  const jwt = () =>
    `${json({ alg: "HS256" }, "base64url")}.${json({ sub: of(HEX, 20) }, "base64url")}.${of(URL_SAFE, 43)}`;

  const tokens: [kind: string, prefix: string, secret: string][] = [
    ["age", "AGE-SECRET-KEY-1", of(UPPER + DIGITS, 58)],
    ["anthropic", "sk-ant-api03-", `${of(URL_SAFE, 93)}AA`],
    ["atlassian", "ATATT3", `${of(URL_SAFE, 177)}=${of(HEX.toUpperCase(), 8)}`],
    ["aws_key_id", "AKIA", of(`${UPPER}234567`, 16)],
    ["aws_secret_key", "aws_secret_access_key = ", of(BASE64, 40)],
    ["aws_bedrock", "ABSKQmVkcm9ja0FQSUtleS", `${of(BASE64, 109)}=`],
    ["aws_bedrock", `bedrock-api-key-${btoa("bedrock.amazonaws.com")}`, of(BASE64, 400)],
    ["azure_storage", "AccountKey=", `${of(BASE64, 86)}==`],
    ["cloudflare", "cfut_", of(ALNUM, 40) + of(HEX, 8)],
    ["databricks", "dapi", of(HEX, 32)],
    ["digitalocean", "dop_v1_", of(HEX, 64)],
    ["docker", "dckr_pat_", of(URL_SAFE, 27)],
    ["doppler", "dp.pt.", of(ALNUM, 43)],
    ["figma", "figd_", of(URL_SAFE, 40)],
    ["github", "ghp_", of(ALNUM, 36)],
    ["github", "ghs_", `${of(DIGITS, 7)}_${jwt()}`],
    ["github", "github_pat_", `${of(ALNUM, 22)}_${of(ALNUM, 59)}`],
    ["gitlab", "glpat-", of(URL_SAFE, 20)],
    ["google", "AIzaSy", of(URL_SAFE, 33)],
    ["google", "GOCSPX-", of(URL_SAFE, 28)],
    ["google", "ya29.", of(URL_SAFE, 200)],
    ["grafana", "glsa_", `${of(ALNUM, 32)}_${of(HEX, 8)}`],
    ["grafana", "glc_", json({ o: of(DIGITS, 6), k: of(ALNUM, 24) }, "base64")],
    ["groq", "gsk_", of(ALNUM, 52)],
    ["huggingface", "hf_", of(LETTERS, 34)],
    ["jwt", "", jwt()],
    ["linear", "lin_api_", of(ALNUM, 40)],
    ["notion", "ntn_", of(DIGITS, 11) + of(ALNUM, 35)],
    ["npm", "npm_", of(ALNUM, 36)],
    ["nvidia", "nvapi-", of(URL_SAFE, 64)],
    ["onepassword", "ops_", json({ secretKey: of(ALNUM, 201) }, "base64")],
    ["openai", "sk-proj-", `${of(URL_SAFE, 74)}${btoa("OpenAI")}${of(URL_SAFE, 73)}A`],
    ["openai", "sk-", `${of(ALNUM, 20)}${btoa("OpenAI")}${of(ALNUM, 20)}`],
    ["openrouter", "sk-or-v1-", of(HEX, 64)],
    ["perplexity", "pplx-", of(ALNUM, 48)],
    ["postman", "PMAK-", `${of(HEX, 24)}-${of(HEX, 34)}`],
    ["pypi", "pypi-AgE", of(URL_SAFE, 170)],
    ["rubygems", "rubygems_", of(HEX, 48)],
    ["sendgrid", "SG.", `${of(ALNUM, 22)}.${of(ALNUM, 43)}`],
    ["sentry", "sntryu_", of(HEX, 64)],
    [
      "sentry",
      "sntrys_",
      `${json({ iat: 1, url: "https://sentry.example", region_url: "https://sentry.example", org: of(LETTERS, 9) }, "base64")}_${of(BASE64, 43)}`,
    ],
    ["shopify", "shpat_", of(HEX, 32)],
    ["slack", "xoxb-", `${of(DIGITS, 12)}-${of(DIGITS, 13)}-${of(ALNUM, 24)}`],
    ["slack", `https://hooks.slack.com/services/T${of(UPPER, 8)}/B${of(UPPER, 8)}/`, of(ALNUM, 24)],
    ["stripe", "sk_live_", of(ALNUM, 99)],
    ["supabase", "sbp_", of(HEX, 40)],
    ["supabase", "sb_secret_", `${of(ALNUM, 22)}_${of(ALNUM, 8)}`],
    ["tailscale", "tskey-auth-", `${of(ALNUM, 12)}-${of(ALNUM, 32)}`],
    ["vault", "hvs.", of(URL_SAFE, 91)],
    ["vercel", "vcp_", of(ALNUM, 56)],
    ["xai", "xai-", of(ALNUM, 80)],
  ];
  return tokens.map(([kind, prefix, secret]) => ({ kind, text: prefix + secret, secret }));
}

/** Fresh keys in each PEM form that Node writes. */
export function fakeKeys(): string[] {
  const rsa = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;
  const ec = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey;
  const encrypted = { cipher: "aes-128-cbc", passphrase: "sample" };
  return [
    rsa.export({ format: "pem", type: "pkcs1" }),
    rsa.export({ format: "pem", type: "pkcs8" }),
    rsa.export({ format: "pem", type: "pkcs1", ...encrypted }),
    ec.export({ format: "pem", type: "sec1" }),
    ec.export({ format: "pem", type: "pkcs8", ...encrypted }),
    generateKeyPairSync("ed25519").privateKey.export({ format: "pem", type: "pkcs8" }),
  ];
}

/** The ways in which a secret turns up in an agent's traffic. */
export const SETTINGS: Record<string, (text: string) => string> = {
  alone: (text) => text,
  "in a sentence": (text) => `The key is ${text}. Keep it safe.`,
  "in an environment file": (text) => `PORT=80\r\nAPI_KEY=${text}\r\n`,
  "after a line break in JSON": (text) => JSON.stringify({ content: `$ cat key\n${text}\n`, role: "tool" }),
  "in JSON with escaped slashes": (text) => JSON.stringify(text).replaceAll("/", "\\/"),
  "in JSON inside JSON": (text) => JSON.stringify({ arguments: JSON.stringify({ file: `\t${text}` }) }),
  "in coloured terminal output": (text) => `\u001b[1;32m${text}\u001b[0m`,
  "with line numbers": (text) => text.replace(/^/gm, "    12\t"),
  "in a diff": (text) => text.replace(/^/gm, "+"),
  "in an event stream": (text) => `${text.replace(/^/gm, "data: ")}\n\n`,
  "in a form": (text) => new URLSearchParams({ note: `use "${text}"` }).toString(),
};

/** Whether any 12 characters in a row of the secret are still there. */
export function leaks(output: string, secret: string): boolean {
  const pieces = secret.replace(/^(?:-----|\S+: ).*$/gm, "").match(/[\w-]{12}/g) ?? [];
  return pieces.some((piece) => output.includes(piece));
}
