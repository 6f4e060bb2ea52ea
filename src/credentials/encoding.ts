import { percentDecode } from "../http/placeholder.ts";

/** The characters that must be escaped in each part of a request. */
export const ESCAPED = {
  query: /[^\w.~-]/g,
  path: /[^\w.~!$&'()*+,;=:@-]/g,
  form: /[^\w.* -]/g,
} as const;

/** `bytes` holds one character for each byte. */
export function percentEncode(bytes: string, escaped: RegExp): string {
  return bytes.replace(escaped, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`);
}

export interface Field {
  /** The whole `name=value`, as sent. */
  readonly text: string;
  /** Decoded. */
  readonly name: string;
  /** As sent. */
  readonly value: string;
}

/** The fields of a query or a form, in order. */
export function fieldsOf(encoded: string): Field[] {
  return encoded.split("&").map((text) => {
    const equals = text.indexOf("=");
    const name = equals === -1 ? text : text.slice(0, equals);
    return { text, name: name.includes("%") ? percentDecode(name) : name, value: text.slice(name.length + 1) };
  });
}

export function withValue({ text, value }: Field, replacement: string): string {
  return text.slice(0, text.length - value.length) + replacement;
}

/** Text from a string of UTF-8 bytes. */
export function fromBytes(bytes: string): string {
  return Buffer.from(bytes, "latin1").toString();
}
