import type { Duration, Struct, Value } from "../generated/messages.ts";
import { toNumber } from "./codec.ts";

/** A plain object given to an encoder in place of a `Struct` would silently encode as empty. */
export function toStruct(object: object): Struct {
  return {
    fields: Object.fromEntries(Object.entries(object).map(([key, value]) => [key.toWellFormed(), toValue(value)])),
  };
}

function toValue(value: unknown): Value {
  if (value === null || value === undefined) return { nullValue: 0 };
  if (typeof value === "string") return { stringValue: value.toWellFormed() };
  if (typeof value === "boolean") return { boolValue: value };
  if (Array.isArray(value)) return { listValue: { values: value.map(toValue) } };
  return typeof value === "object" ? { structValue: toStruct(value) } : { numberValue: Number(value) };
}

export function fromStruct(struct: Struct | null | undefined): Record<string, unknown> {
  return Object.fromEntries(Object.entries(struct?.fields ?? {}).map(([key, value]) => [key, fromValue(value)]));
}

function fromValue(value: Value): unknown {
  if (value.structValue) return fromStruct(value.structValue);
  if (value.listValue) return value.listValue.values.map(fromValue);
  return value.stringValue ?? value.numberValue ?? value.boolValue ?? null;
}

export function toDuration(milliseconds: number): Duration {
  return { seconds: Math.floor(milliseconds / 1000), nanos: Math.round((milliseconds % 1000) * 1e6) };
}

/** In milliseconds. */
export function fromDuration({ seconds, nanos }: Duration): number {
  return toNumber(seconds) * 1000 + nanos / 1e6;
}
