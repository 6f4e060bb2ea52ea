import { createRequire } from "node:module";
import type forge from "node-forge";

// Only this part of node-forge is needed, and it loads in a sixth of the time of the whole.
const asn1 = createRequire(import.meta.url)("node-forge/lib/asn1.js") as typeof forge.asn1;
const { Class, Type } = asn1;

/** An ASN.1 value. */
export type Value = forge.asn1.Asn1;

export function encode(value: Value): Buffer {
  return Buffer.from(asn1.toDer(value).getBytes(), "latin1");
}

export function decode(bytes: Buffer): Value {
  // Left to itself, node-forge guesses at structure inside bit strings. Its typings lack the option.
  return asn1.fromDer(bytes.toString("latin1"), { decodeBitStrings: false } as never);
}

export function members(value: Value | undefined): Value[] {
  return Array.isArray(value?.value) ? value.value : [];
}

export function contents(value: Value): Buffer {
  return Buffer.from(value.value as string, "latin1");
}

/** The member of a sequence that has the context tag `[tag]`. */
export function findTagged(parent: Value, tag: number): Value | undefined {
  return members(parent).find((member) => member.tagClass === Class.CONTEXT_SPECIFIC && member.type === tag);
}

export function sequence(...values: Value[]): Value {
  return asn1.create(Class.UNIVERSAL, Type.SEQUENCE, true, values);
}

export function set(...values: Value[]): Value {
  return asn1.create(Class.UNIVERSAL, Type.SET, true, values);
}

export function explicit(tag: number, value: Value): Value {
  return asn1.create(Class.CONTEXT_SPECIFIC, tag, true, [value]);
}

export function implicit(tag: number, bytes: Buffer): Value {
  return asn1.create(Class.CONTEXT_SPECIFIC, tag, false, bytes.toString("latin1"));
}

export function oid(dotted: string): Value {
  return asn1.create(Class.UNIVERSAL, Type.OID, false, asn1.oidToDer(dotted).getBytes());
}

export function integer(bytes: Buffer): Value {
  return primitive(Type.INTEGER, bytes);
}

export function octets(bytes: Buffer): Value {
  return primitive(Type.OCTETSTRING, bytes);
}

export function bits(bytes: Buffer, unused = 0): Value {
  return primitive(Type.BITSTRING, Buffer.concat([Buffer.of(unused), bytes]));
}

export function text(value: string): Value {
  return primitive(Type.UTF8, Buffer.from(value));
}

/** RFC 5280, section 4.1.2.5: two-digit years until 2049. */
export function time(milliseconds: number): Value {
  const date = new Date(milliseconds);
  return date.getUTCFullYear() < 2050
    ? asn1.create(Class.UNIVERSAL, Type.UTCTIME, false, asn1.dateToUtcTime(date))
    : asn1.create(Class.UNIVERSAL, Type.GENERALIZEDTIME, false, asn1.dateToGeneralizedTime(date));
}

export const TRUE = primitive(Type.BOOLEAN, Buffer.of(0xff));
export const NULL = primitive(Type.NULL, Buffer.of());

function primitive(type: forge.asn1.Type, bytes: Buffer): Value {
  return asn1.create(Class.UNIVERSAL, type, false, bytes.toString("latin1"));
}
