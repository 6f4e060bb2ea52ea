/** The byte strings that can stand for one character. */
export type Unit = readonly Buffer[];

/** One form of a secret. It matches any choice of one spelling from each unit, in order. */
export type Pattern = readonly Unit[];

/** Sets of bytes, one bit each. They are fixed, so that which one a secret is written in says next to nothing of it. */
const Alphabet = { hexDump: 1, token: 2, line: 4 } as const;

export interface Form {
  readonly pattern: Pattern;
  /** It holds every byte of every spelling. */
  readonly alphabet: number;
}

/** No form takes more bytes than this for each of the secret's. The longest is base64 with every digit escaped twice. */
export const MAX_GROWTH = 10;

/** The characters of usual tokens, of base64 and of escapes. */
const TOKEN = /^[\w.~:+/=%\\&#;-]+$/;

/** For each byte, the alphabets that hold it. */
export const ALPHABETS_OF = Uint8Array.from({ length: 256 }, (_, byte) => {
  const character = String.fromCharCode(byte);
  return (
    (/[\da-f ]/i.test(character) ? Alphabet.hexDump : 0) |
    (TOKEN.test(character) ? Alphabet.token : 0) |
    (character >= " " ? Alphabet.line : 0)
  );
});

const ENTITIES: Readonly<Record<string, string>> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos" };
const URL_SAFE_BASE64: Readonly<Record<string, string>> = { "+": "-", "/": "_" };

/** The secret as text, in base64 wherever it falls in a longer input, and in hex. Encoders may escape any character. */
export function formsOf(secret: string): Form[] {
  const units = new Map<string, Unit>();
  const unit = (...characters: string[]): Unit => {
    const key = characters.join("");
    const known = units.get(key) ?? toUnit(characters.flatMap(spellingsOf));
    units.set(key, known);
    return known;
  };

  const bytes = Buffer.from(secret);
  const text = Array.from(secret, (character) => unit(character));
  const base64 = [0, 1, 2].map((offset) =>
    Array.from(base64Core(bytes, offset), (digit) => unit(digit, URL_SAFE_BASE64[digit] ?? digit)),
  );
  // S3 answers a bad signature with a hex dump of the request that it checked.
  const hexDump = Array.from(bytes, (byte, index) =>
    toUnit(bothCases(hex(byte, 2)).flatMap((pair) => (index === 0 ? [pair] : [pair, ` ${pair}`]))),
  );
  return [
    { pattern: text, alphabet: TOKEN.test(secret) ? Alphabet.token : Alphabet.line },
    ...base64.map((pattern) => ({ pattern, alphabet: Alphabet.token })),
    { pattern: hexDump, alphabet: Alphabet.hexDump },
  ];
}

/** The digits that depend on these bytes alone, when `offset` bytes of their first group come before them. */
function base64Core(bytes: Buffer, offset: number): string {
  const digits = Buffer.concat([Buffer.alloc(offset), bytes]).toString("base64");
  return digits.slice(Math.ceil((offset * 8) / 6), Math.floor(((offset + bytes.length) * 8) / 6));
}

function spellingsOf(character: string): string[] {
  const bytes = Buffer.from(character);
  const percent = bothCases(Array.from(bytes, (byte) => `%${hex(byte, 2)}`).join(""));
  const spellings = [character, ...percent, ...jsonEscapes(character)];
  if (/[a-z\d]/i.test(character)) return spellings;

  // Punctuation is escaped again when a URL is nested in a URL or JSON in JSON, and HTML has escapes of its own.
  const code = character.codePointAt(0) as number;
  spellings.push(...percent.map((escape) => escape.replaceAll("%", "%25")));
  spellings.push(...jsonEscapes(character).map((escape) => JSON.stringify(escape).slice(1, -1)));
  spellings.push(`&#${code};`, ...bothCases(hex(code, 2)).map((digits) => `&#x${digits};`));
  if (ENTITIES[character]) spellings.push(`&${ENTITIES[character]};`);
  if (character === " ") spellings.push("+");
  if (character === "/") spellings.push("\\\\\\/");
  // Servers read a header's bytes as Latin-1, and write those characters back.
  if (bytes.length > 1) spellings.push(bytes.toString("latin1"), ...jsonEscapes(bytes.toString("latin1")));
  return spellings;
}

function jsonEscapes(text: string): string[] {
  const codes = text.split("").map((unit) => hex(unit.charCodeAt(0), 4));
  const escapes = [codes, codes.map((code) => code.toUpperCase())].map((each) => `\\u${each.join("\\u")}`);
  return /["/\\]/.test(text) ? [...escapes, `\\${text}`] : escapes;
}

function hex(value: number, width: number): string {
  return value.toString(16).padStart(width, "0");
}

function bothCases(text: string): string[] {
  return [text, text.toUpperCase()];
}

function toUnit(spellings: readonly string[]): Unit {
  return [...new Set(spellings)].map((spelling) => Buffer.from(spelling));
}
