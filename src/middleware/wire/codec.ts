/** A 64-bit integer as protobufjs decodes it. It is never `===` a number: read it with `toNumber`. */
export type Int64 = number | { toNumber(): number };

/** What an encoder accepts: any field may be left out. Set one member of a oneof at most. */
export type Init<T> = T extends Buffer
  ? Uint8Array
  : T extends readonly (infer Item)[]
    ? readonly Init<Item>[]
    : T extends Int64 | string | boolean | null | undefined
      ? T
      : { readonly [Key in keyof T]?: Init<T[Key]> };

export interface Codec<T> {
  encode(message: Init<T>): { finish(): Buffer };
  /** Throws on malformed input. Byte fields share the input's memory. */
  decode(bytes: Buffer): T;
}

/** Exact up to 2^53, which is above every limit of the protocol. */
export function toNumber(value: Int64): number {
  return typeof value === "number" ? value : value.toNumber();
}

/** The size that the protocol's limits count. */
export function encodedSize<T>(codec: Codec<T>, message: Init<T>): number {
  return codec.encode(message).finish().length;
}
