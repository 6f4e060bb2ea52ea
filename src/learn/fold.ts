import { escapeGlob, hasGlob } from "../policy/glob.ts";

const NUMBER = /^\d+$/;
/** A UUID, a hash or object id, or a ULID. */
const OPAQUE = /^(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?=.*\d)[\da-f]{16,}|[0-7][\da-hjkmnp-tv-z]{25})$/i;
/** Such as `msg_01XFDUDYJgAACzvnptvVoYEL` or `file-Bk5aTq7mZx2LrVd8`. */
const PREFIXED = /^([a-z]{2,12}[_-])(?=.*\d)(?=.*[A-Z]|[\da-f]+$)[A-Za-z\d]{14,}$/;

/** The rule pattern for a path: literal, except that obvious ids become `*`. */
export function foldPath(path: string): string {
  return path.split("/").map(foldSegment).join("/");
}

function foldSegment(segment: string, index: number, segments: readonly string[]): string {
  const prefix = PREFIXED.exec(segment)?.[1];
  if (prefix) return `${prefix}*`;
  // A `*` at the root would open unrelated parts of the site, and a number after `api` is a version.
  const isId = index > 1 && (OPAQUE.test(segment) || (NUMBER.test(segment) && segments[index - 1] !== "api"));
  if (isId) return "*";
  return hasGlob(segment) ? escapeGlob(segment) : segment;
}
