// What sallyport/secrets finds, what it wrongly flags, and how fast it is. Usage: node bench/secrets-sample/main.ts
import { readdirSync, readFileSync } from "node:fs";
import { cpus } from "node:os";
import { join, relative, resolve } from "node:path";
import { readConfig } from "../../src/middleware/builtin/secrets/config.ts";
import { FORMATS } from "../../src/middleware/builtin/secrets/formats.ts";
import { fakeKeys, fakeTokens, leaks, seededBytes, SETTINGS, type Sample } from "./fakes.ts";
import { secretlintFinds } from "./secretlint.ts";

const MIB = 1024 * 1024;
const config = readConfig({});

function scan(bytes: Buffer, chunkBytes = 64 * 1024): { counts: Map<string, number>; output: Buffer[] } {
  const counts = new Map<string, number>();
  const scanner = config.newScanner(counts);
  const output: Buffer[] = [];
  for (let at = 0; at < bytes.length; at += chunkBytes)
    output.push(scanner.push(bytes.subarray(at, at + chunkBytes), false));
  output.push(scanner.push(Buffer.alloc(0), true));
  return { counts, output };
}

async function madeUpSecrets(): Promise<void> {
  const secrets: Sample[] = [];
  for (let round = 0; round < 10; round++)
    secrets.push(...fakeTokens(round), ...fakeKeys().map((key) => ({ text: key, secret: key })));
  const table: Record<string, Record<string, number>> = {};
  for (const [name, set] of Object.entries(SETTINGS)) {
    const row = (table[name] = { planted: secrets.length, masked: 0, "secretlint reports": 0 });
    for (const { text, secret } of secrets) {
      const { counts, output } = scan(Buffer.from(set(text)), 17);
      if (counts.size > 0 && !leaks(Buffer.concat(output).toString(), secret)) row.masked++;
      if (await secretlintFinds(set(text))) row["secretlint reports"]++;
    }
  }
  console.table(table);
}

/** Code, documentation and binaries that other people wrote, fixed by the lock file. */
function dependencies(): void {
  const root = resolve(import.meta.dirname, "../../node_modules");
  const files = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((file) => !relative(root, file).startsWith("."));
  let size = 0;
  for (const file of files) {
    const bytes = readFileSync(file);
    size += bytes.length;
    for (const [kind, count] of scan(bytes).counts) console.log(`  ${count} ${kind} in ${relative(root, file)}`);
  }
  console.log(`node_modules: ${files.length} files, ${Math.round(size / MIB)} MiB; every finding is listed above`);
}

function randomData(): void {
  const random = seededBytes("noise");
  for (const encoding of ["latin1", "base64", "base64url", "hex"] as const) {
    let findings = 0;
    for (let block = 0; block < 64; block++) {
      const bytes = Buffer.from(random(4 * MIB).toString(encoding), "latin1").subarray(0, 4 * MIB);
      for (const count of scan(bytes).counts.values()) findings += count;
    }
    console.log(`256 MiB of random data as ${encoding}: ${findings} findings`);
  }
}

/** In MiB for each second of processor time, so that a busy machine changes it little. */
function speed(text: string, size: number): number {
  const bytes = Buffer.alloc(size, text);
  const before = process.cpuUsage();
  scan(bytes);
  const { user, system } = process.cpuUsage(before);
  return Math.round(size / MIB / ((user + system) / 1e6));
}

function speeds(): void {
  const code = readFileSync(resolve(import.meta.dirname, "../../node_modules/@types/node/fs.d.ts"), "utf8");
  const header = `${fakeKeys()[0]?.split("\n")[0]}\n`;
  const baits = [header, header + ". ".repeat(100), ...FORMATS.flatMap(({ prefixes }) => prefixes)];
  const { text: worst } = baits
    .flatMap((bait) => ["", " ", ".", "-", "%2F", "OPENSHELL"].map((filler) => bait + filler))
    .map((text) => ({ text, rate: speed(text, MIB / 4) }))
    .reduce((slowest, each) => (each.rate < slowest.rate ? each : slowest));
  const inputs = {
    "code and prose in JSON": JSON.stringify(code),
    base64: seededBytes("image")(MIB).toString("base64"),
    "nothing but tokens": fakeTokens("speed")
      .map(({ text }) => `${text}\n`)
      .join(""),
    [`the slowest bait, ${JSON.stringify(worst)} repeated`]: worst,
  };
  const row = (text: string) => ({ "MiB/s on 4 MiB": speed(text, 4 * MIB), "on 32 MiB": speed(text, 32 * MIB) });
  console.table(Object.fromEntries(Object.entries(inputs).map(([name, text]) => [name, row(text)])));
}

console.log(`Node ${process.version}, ${cpus()[0]?.model}`);
await madeUpSecrets();
dependencies();
randomData();
speeds();
