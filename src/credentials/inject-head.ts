import type { HeaderList } from "../http/headers.ts";
import { decodeBasic, hasMarker, headerHasMarker, percentDecode } from "../http/placeholder.ts";
import { Refused } from "../http/refusal.ts";
import type { Target } from "../http/target.ts";
import { ESCAPED, fieldsOf, percentEncode, withValue } from "./encoding.ts";
import type { Bound } from "./held.ts";
import { splitAtSlot, type Place } from "./place.ts";
import * as refusals from "./refusals.ts";
import type { Resolver } from "./resolver.ts";

const SCHEME_WORD = /^([\w.-]+)[ \t]+/;

/** `sent` is what the agent itself sent: a placeholder that is not there, in that same header, is not replaced. */
export function injectHeaders(headers: HeaderList, sent: HeaderList, resolver: Resolver): HeaderList {
  for (let at = 0; at < headers.raw.length; at += 2) {
    if (hasMarker(headers.raw[at] as string)) throw new Refused(refusals.malformedPlaceholder("a header's name"));
  }
  return headers.mapValues((name, value) => {
    if (!headerHasMarker(value)) return value;
    if (headers !== sent && !sent.all(name).includes(value)) throw new Refused(refusals.introduced());
    return injectHeader(name, value, resolver);
  });
}

function injectHeader(name: string, value: string, resolver: Resolver): string {
  const where = `the ${name} header`;
  const secret = (bound: Bound): string => secretIn("header", name, bound, where, resolver);
  if (hasMarker(value)) {
    const scheme = SCHEME_WORD.exec(value);
    if (!scheme || hasMarker(scheme[0])) return secret(resolver.whole(value, where));
    return `${scheme[1]} ${secret(resolver.whole(value.slice(scheme[0].length), where))}`;
  }
  const pair = resolver.substitute(decodeBasic(value) as string, where, secret);
  // A client that finds a placeholder alone before the @ of a URL takes its first colon for the separator.
  return `Basic ${Buffer.from(pair.includes(":") ? pair : `${pair}:`, "latin1").toString("base64")}`;
}

export function injectTarget(target: Target, sent: Target, resolver: Resolver): Target {
  const inPath = hasMarker(target.path);
  const inQuery = target.query !== undefined && hasMarker(target.query);
  if (!inPath && !inQuery) return target;
  if (target.path !== sent.path || target.query !== sent.query) throw new Refused(refusals.introduced());
  return {
    ...target,
    path: inPath ? injectPath(target.path, resolver) : target.path,
    query: inQuery ? injectQuery(target.query, resolver) : target.query,
  };
}

function injectQuery(query: string, resolver: Resolver): string {
  const where = "that query parameter";
  return fieldsOf(query)
    .map((field) => {
      if (!hasMarker(field.text)) return field.text;
      if (hasMarker(field.name)) throw new Refused(refusals.malformedPlaceholder("a query parameter's name"));
      const secret = (bound: Bound): string => secretIn("query", field.name, bound, where, resolver);
      const value = resolver.substitute(percentDecode(field.value), where, secret);
      return withValue(field, percentEncode(value, ESCAPED.query));
    })
    .join("&");
}

/** Only the template's slot changes: every other byte goes out as the policy judged it. */
function injectPath(path: string, resolver: Resolver): string {
  const where = "that part of the path";
  const found: Bound[] = [];
  resolver.substitute(percentDecode(path), "the path", (bound) => (found.push(bound), ""));
  const [bound] = found;
  if (!bound) throw new Refused(refusals.malformedPlaceholder("the path"));
  const secret = resolver.secret(bound).bytes;

  const template = bound.credential.places.find(({ kind }) => kind === "path")?.name;
  const [before = "", slot = "", after = ""] = (template && splitAtSlot(template, path)) || [];
  if (found.length > 1 || !hasMarker(slot)) throw new Refused(refusals.wrongPlace(bound, where));
  resolver.whole(percentDecode(slot), "the path");
  if (/[/\\?#]|^\.\.?(?:;|$)/.test(secret)) throw new Refused(refusals.unfitForPath(bound));
  resolver.record(bound, "path");
  return before + percentEncode(secret, ESCAPED.path) + after;
}

function secretIn(kind: Place["kind"], name: string, bound: Bound, where: string, resolver: Resolver): string {
  const secret = resolver.secret(bound);
  if (!bound.credential.places.some((place) => place.kind === kind && place.name === name)) {
    throw new Refused(refusals.wrongPlace(bound, where));
  }
  resolver.record(bound, kind);
  return secret.bytes;
}
