import { isUtf8 } from "node:buffer";

export class NotText extends Error {
  constructor() {
    super("the content is not UTF-8");
  }
}

/** A lenient decoder would corrupt binary content that a handler then sends on. */
export function strictText(bytes: Buffer): string {
  if (!isUtf8(bytes)) throw new NotText();
  return bytes.toString();
}

/** Stages get header values with one character per byte. Handlers and the wire have them as text. */
export function toBytes(text: string): string {
  return Buffer.from(text).toString("latin1");
}

export function fromBytes(bytes: string): string {
  return Buffer.from(bytes, "latin1").toString();
}
