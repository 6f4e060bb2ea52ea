import { randomBytes } from "node:crypto";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Scrubber } from "../../src/credentials/scrubber.ts";
import { Secret } from "../../src/credentials/secret.ts";
import { Slot } from "../../src/credentials/slot.ts";
import { Watchlist } from "../../src/credentials/watchlist.ts";
import { DEFAULT_LIMITS } from "../../src/http/limits.ts";
import { cut, cuts, encodingName, ENCODINGS } from "./echoes.ts";

const SEED = { seed: 20_270_102 };

function watch(...secrets: string[]) {
  const slots = secrets.map(() => new Slot());
  const set = (text: string, index = 0) => slots[index].set(Secret.parse({ text }, "it") as Secret, 0);
  secrets.forEach(set);
  const watchlist = new Watchlist(
    slots.map((slot) => ({ slot, provider: { name: "shop" }, placeholder: "PH" })) as never,
  );
  const notes = [];
  return {
    set,
    notes,
    open: () => new Scrubber(watchlist, { note: (note) => notes.push(note) } as never, DEFAULT_LIMITS),
  };
}

function stream(scrubber: Scrubber, chunks: (Buffer | string)[]) {
  return Buffer.concat([...chunks.map((chunk) => scrubber.push(Buffer.from(chunk))), scrubber.flush()]);
}

const token = () => `tok_${randomBytes(18).toString("hex")}`;
const stars = (text: string) => "*".repeat(text.length);
const anySecret = fc
  .string({
    unit: fc.constantFrom(...Array.from("abcXYZ0125u-_+/=%\\\"&' ;é€😀")),
    minLength: 16,
    maxLength: 140,
    size: "max",
  })
  .filter((text) => text.trim() === text);

describe("scrubbing a stream", () => {
  test("masks any secret in any encoding, however the stream is cut, and keeps the length", async () => {
    const padding = fc.nat(300).map((length) => "\n".repeat(length));
    await fc.assert(
      fc.property(anySecret, encodingName, padding, padding, cuts, (secret, name, before, after, points) => {
        const input = Buffer.from(before + ENCODINGS[name](secret) + after);
        const { open } = watch(secret);
        const output = stream(open(), cut(input, points));
        expect(output.equals(open().message(input))).toBe(true);
        // Base64 keeps the digits at each end that also depend on other bytes.
        const edge = name.startsWith("base64") ? "[^*\\n]{0,14}" : "";
        expect(output.toString()).toMatch(new RegExp(`^${before}${edge}\\*{16,}${edge}${after}$`));
        expect(output.length).toBe(input.length);
      }),
      { ...SEED, numRuns: 400 },
    );
  });

  test("changes no byte of a stream that holds only parts of the secret", async () => {
    const secret = token();
    const { open, notes } = watch(secret);
    const nearMiss = fc
      .tuple(encodingName, fc.nat(secret.length - 3))
      .map(([name, end]) => ENCODINGS[name](secret.slice(0, end)));
    const part = fc.oneof(
      nearMiss.map((text) => Buffer.from(`${text}\n`)),
      fc.uint8Array({ maxLength: 200 }).map((bytes) => Buffer.from(bytes)),
    );
    await fc.assert(
      fc.property(fc.array(part), nearMiss, cuts, (parts, last, points) => {
        const input = Buffer.concat([Buffer.from("\n"), ...parts, Buffer.from(last)]);
        expect(stream(open(), cut(input, points)).equals(input)).toBe(true);
      }),
      { ...SEED, numRuns: 200 },
    );
    expect(notes).toEqual([]);
  });

  test("passes each event on whole and uncopied, and holds back only a last word that starts like the secret", () => {
    const secret = token();
    const scrubber = watch(secret).open();
    const event = Buffer.from('data: {"text":"tok_ is how it starts"}\n\n');
    expect(scrubber.push(event)).toBe(event);
    expect(scrubber.push(Buffer.from(`data: ${secret.slice(0, 9)}`)).toString()).toBe("data: ");
    expect(scrubber.push(Buffer.from("!\n\n")).toString()).toBe(`${secret.slice(0, 9)}!\n\n`);
  });

  test("treats a right guess at more of the secret just as a wrong one, in every encoding", async () => {
    const hex = (length: number) =>
      fc.string({ unit: fc.constantFrom(..."0123456789abcdef".split("")), minLength: length, maxLength: length });
    const ending = fc.constantFrom("", "!", " ", "\n", "0".repeat(50), "0".repeat(500));
    const start = fc.constantFrom("tok", "a/+", 'é"!');
    await fc.assert(
      fc.property(
        start,
        hex(24),
        hex(24),
        fc.nat(20),
        encodingName,
        ending,
        (known, rest, other, right, name, after) => {
          const guess = known + rest.slice(0, right);
          const bytes = [...Buffer.from(`<${ENCODINGS[name](guess)}${after}`)];
          const seen = (secret: string) => {
            const scrubber = watch(secret).open();
            return [...bytes.map((byte) => scrubber.push(Buffer.of(byte))), scrubber.flush()].join("|");
          };
          expect(seen(`${known}${rest}z`)).toBe(seen(`${known}${other}y`));
        },
      ),
      { ...SEED, numRuns: 150 },
    );
  });

  test("lets go of a word that starts like the secret once it is too long to be one", () => {
    const secret = token();
    const word = Buffer.from(secret.slice(0, 9).padEnd(10 * secret.length, "z"));
    expect(watch(secret).open().push(word)).toBe(word);
  });

  test("masks both of two secrets that overlap, wherever the cut falls", () => {
    const [left, shared, right] = [token(), token(), token()];
    const { open } = watch(left + shared, shared + right);
    const input = Buffer.from(`<${left}${shared}${right}>`);
    for (let at = 1; at < input.length; at++) {
      expect(stream(open(), cut(input, [at, at + 7])).toString()).toBe(`<${stars(left + shared + right)}>`);
    }
  });

  test("masks the longest secret that is allowed, and one that is all backslashes", () => {
    for (const secret of [randomBytes(4096).toString("hex"), "\\".repeat(32)]) {
      const echo = JSON.stringify(secret);
      expect(stream(watch(secret).open(), cut(Buffer.from(echo), [1000, 5000])).toString()).toBe(
        `"${stars(echo.slice(2))}"`,
      );
    }
  });

  test("masks the token of a secret that has a space at its end, a scheme word or a user name", () => {
    const secret = token();
    for (const stored of [`${secret} `, `Bearer ${secret}`, `deploy:${secret}`]) {
      expect(stream(watch(stored).open(), [`<${secret}>`]).toString()).toBe(`<${stars(secret)}>`);
    }
  });

  test("leaves a value of under 16 bytes alone", () => {
    expect(
      stream(watch("fifteen-letters", "sixteen--letters").open(), ["fifteen-letters sixteen--letters"]).toString(),
    ).toBe(`fifteen-letters ${"*".repeat(16)}`);
  });

  test("an exchange that outlasts many rotations masks its own secret and the newest", () => {
    const values = Array.from({ length: 8 }, token);
    const { open, set } = watch(values[0]);
    const scrubber = open();
    for (const value of values) set(value);
    expect(stream(scrubber, [values[0], " ", values[7]]).toString()).toMatch(/^\*+ \*+$/);
    expect(stream(open(), [values[6]]).toString()).toBe(stars(values[6]));
  });

  test("reports a stream of echoes once", () => {
    const secret = token();
    const { open, notes } = watch(secret);
    stream(open(), [`${secret} ${secret}\n`, `${secret}\n`]);
    expect(notes).toEqual([{ kind: "credential", provider: "shop", action: "scrubbed", place: "body", count: 2 }]);
  });
});
