import { isUtf8 } from "node:buffer";
import { hasMarker, percentDecode } from "../http/placeholder.ts";
import { Refused } from "../http/refusal.ts";
import { ESCAPED, fieldsOf, percentEncode, withValue } from "./encoding.ts";
import type { Bound } from "./held.ts";
import * as refusals from "./refusals.ts";
import type { Resolver } from "./resolver.ts";
import type { Secret } from "./secret.ts";

/** A body or a WebSocket text message. */
export type Payload =
  | { readonly place: "body"; readonly bytes: Buffer; readonly mediaType: string | undefined }
  | { readonly place: "message"; readonly bytes: Buffer };

/** How many times the agent asked for each credential. */
export type Allowance = Map<Bound, number>;

type SecretOf = (bound: Bound) => Secret;

/** A payload as the agent sent it, before middleware. It is refused now if it would be refused later. */
export function allowanceOf(payload: Payload, resolver: Resolver): Allowance {
  const allowance: Allowance = new Map();
  rewrite(payload, resolver, (bound) => void allowance.set(bound, (allowance.get(bound) ?? 0) + 1));
  return allowance;
}

/** Uses up the allowance, so that middleware can remove a placeholder but never add one. */
export function injectPayload(payload: Payload, allowance: Allowance | undefined, resolver: Resolver): Buffer {
  return rewrite(payload, resolver, (bound) => {
    const left = allowance?.get(bound) ?? 0;
    if (left === 0) throw new Refused(refusals.introduced());
    allowance?.set(bound, left - 1);
    resolver.record(bound, payload.place);
  });
}

function rewrite(payload: Payload, resolver: Resolver, onUse: (bound: Bound) => void): Buffer {
  const { bytes } = payload;
  const format = formatOf(payload);
  if (format !== "other" && !isUtf8(bytes)) throw new Refused(refusals.unreadableBody("it is not UTF-8"));
  const text = bytes.toString(format === "json" || format === "text" ? "utf8" : "latin1");
  if (!hasMarker(text)) return bytes;
  if (format === "other") throw new Refused(refusals.unreadableBody("of its Content-Type"));

  const where = `the ${payload.place}`;
  const secretOf: SecretOf = (bound) => {
    const secret = resolver.secret(bound);
    if (bound.credential.use === "sign") throw new Refused(refusals.wrongPlace(bound, where));
    onUse(bound);
    return secret;
  };
  if (format === "form") return Buffer.from(rewriteForm(text, resolver, secretOf), "latin1");

  const substitute = (part: string): string => resolver.substitute(part, where, (bound) => secretOf(bound).text);
  // A message has no type, so it is JSON if it reads as JSON.
  if ((format === "json" || payload.place === "message") && isJson(text))
    return Buffer.from(rewriteJson(text, substitute));
  if (format === "json") throw new Refused(refusals.unreadableBody("it is not valid JSON"));
  return Buffer.from(substitute(text));
}

function formatOf(payload: Payload): "json" | "form" | "text" | "other" {
  if (payload.place === "message") return "text";
  const { mediaType } = payload;
  if (mediaType === "application/json" || mediaType === "text/json") return "json";
  if (mediaType === "application/x-www-form-urlencoded") return "form";
  return mediaType?.startsWith("text/") ? "text" : "other";
}

function rewriteForm(form: string, resolver: Resolver, secretOf: SecretOf): string {
  return fieldsOf(form)
    .map((field) => {
      if (!hasMarker(field.text)) return field.text;
      if (hasMarker(field.name)) throw new Refused(refusals.malformedPlaceholder("a form field's name"));
      const decoded = percentDecode(field.value.replaceAll("+", " "));
      const value = resolver.substitute(decoded, "the body", (bound) => secretOf(bound).bytes);
      return withValue(field, percentEncode(value, ESCAPED.form).replaceAll(" ", "+"));
    })
    .join("&");
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text.replace(/^\ufeff/, ""));
    return true;
  } catch {
    return false;
  }
}

/** Only the strings that hold a placeholder are written again, so numbers, order and spacing stay as they are. */
function rewriteJson(json: string, substitute: (text: string) => string): string {
  let output = "";
  let done = 0;
  for (let start = json.indexOf('"'); start !== -1;) {
    let end = start + 1;
    while (json[end] !== '"') end += json[end] === "\\" ? 2 : 1;
    const literal = json.slice(start, ++end);
    if (hasMarker(literal)) {
      output += json.slice(done, start) + JSON.stringify(substitute(JSON.parse(literal) as string));
      done = end;
    }
    start = json.indexOf('"', end);
  }
  return output + json.slice(done);
}
