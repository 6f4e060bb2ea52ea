import { isUtf8 } from "node:buffer";
import type { Refusal } from "../../http/refusal.ts";
import { isMap } from "../../source/document.ts";
import { type Hearing, refuseRequest } from "../hearing.ts";
import { comment } from "../hints.ts";
import type { Verdict } from "../policy.ts";
import { Unreadable } from "./unreadable.ts";

const QUOTE = 0x22;
const COLON = 0x3a;
const BACKSLASH = 0x5c;

/** Parses JSON that every parser reads the same way. */
export function parseJson(bytes: Buffer): unknown {
  if (bytes.length === 0) throw new Unreadable("the body is empty");
  if (!isUtf8(bytes)) throw new Unreadable("it is not UTF-8");
  let value: unknown;
  try {
    value = JSON.parse(bytes.toString());
  } catch {
    throw new Unreadable("it is not valid JSON");
  }
  if (membersWritten(bytes) !== membersKept(value)) throw new Unreadable("a JSON object repeats a key");
  return value;
}

/** In valid JSON, each colon outside a string belongs to one member. */
function membersWritten(bytes: Buffer): number {
  let count = 0;
  let inString = false;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) inString = !inString;
    else if (byte === BACKSLASH) at++;
    else if (byte === COLON && !inString) count++;
  }
  return count;
}

function membersKept(root: unknown): number {
  let count = 0;
  const pending = [root];
  for (const value of pending) {
    if (typeof value !== "object" || value === null) continue;
    const children = Object.values(value);
    if (!Array.isArray(value)) count += children.length;
    for (const child of children) if (typeof child === "object") pending.push(child);
  }
  return count;
}

/** One message or a batch. */
export function itemsOf(value: unknown): unknown[] {
  if (!Array.isArray(value)) return [value];
  if (value.length === 0) throw new Unreadable("the batch is empty");
  return value;
}

/** An object whose members `names` will be judged. Some decoders, Go's among them, would take `Name` for `name`. */
export function objectWith(value: unknown, names: readonly string[], what: string): Record<string, unknown> {
  if (!isMap(value)) throw new Unreadable(`${what} is not a JSON object`);
  for (const key of Object.keys(value)) {
    if (names.includes(key)) continue;
    const name = names.find((each) => foldCase(each) === foldCase(key));
    if (name !== undefined) throw new Unreadable(`${what} spells "${name}" in another letter case`);
  }
  return value;
}

export function foldCase(text: string): string {
  return text.toUpperCase().toLowerCase();
}

/** Refuses, from its head alone, a request whose body the origin would not read as the rules do. */
export function checkEnvelope(hearing: Hearing, error: string): Refusal | undefined {
  const { upgrade, headers } = hearing.request;
  if (upgrade !== undefined) {
    return refuseRequest(hearing, {
      error: "unsupported_l7_protocol",
      detail: `an endpoint of protocol ${hearing.endpoint.protocol} cannot be upgraded`,
      hint: comment('Send the request without "Upgrade", or give the path an endpoint with "protocol: websocket".'),
    });
  }
  const types = headers.all("content-type").join(";").toLowerCase();
  const coded = headers.items("content-encoding").some((coding) => coding !== "identity");
  if (!coded && !/multipart\/|charset\s*=(?!\s*"?(?:utf-?8|us-ascii)"?\s*(?:;|$))/.test(types)) return undefined;
  return refuseRequest(hearing, {
    status: 400,
    error,
    detail: `a ${coded ? "compressed" : "multipart or non-UTF-8"} body cannot be inspected`,
    hint: comment("Send the body as plain JSON in UTF-8."),
  });
}

/** What cannot be read is refused even under `enforcement: audit`. */
export function orRefuse(hearing: Hearing, what: string, judge: () => Verdict): Verdict {
  try {
    return judge();
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    const hint = comment(`No rule can allow this. Send a well-formed, unambiguous ${what}.`);
    return refuseRequest(hearing, { detail: `${what} rejected: ${error.message}`, hint, ...error.reply });
  }
}
