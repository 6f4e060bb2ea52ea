// What the soak's client, origin and middleware agree on.
import { createHash } from "node:crypto";

export const HOSTS = {
  /** Rules, a credential, and middleware in both directions. */
  guarded: "guarded.soak.example",
  /** Rules and a credential. */
  plain: "plain.soak.example",
  /** `tls: skip`. */
  raw: "raw.soak.example",
  /** Allowed by every second policy. */
  flickering: "flickering.soak.example",
  /** Allowed by none. */
  closed: "closed.soak.example",
};

export const SECRET = "soak-secret-5f1c9e0b7a2d4c68b3e1";

/** Every payload is full of this byte, and the middleware replaces each one. One that arrives was not inspected. */
export const UNINSPECTED = "~";
/** The middleware denies a payload that holds this byte. */
export const FORBIDDEN = "!";

export function inspected(text) {
  return text.replaceAll(UNINSPECTED, "+");
}

/** Differs for each id and at each offset, so that swapped, repeated or missing bytes change its checksum. */
export function payload(id, size) {
  let text = "";
  while (text.length < size) text += `${id}${UNINSPECTED}${text.length} `.repeat(32);
  return text.slice(0, size);
}

export function event(id, nth) {
  return `data: ${id}${UNINSPECTED}${nth}\n\n`;
}

export function checksum(text) {
  return createHash("sha1").update(text).digest("hex");
}

export function between(low, high) {
  return low + Math.floor(Math.random() * (high - low + 1));
}

export function pick(items) {
  return items[between(0, items.length - 1)];
}
