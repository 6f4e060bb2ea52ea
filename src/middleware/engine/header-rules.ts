import { isUtf8 } from "node:buffer";
import { INTEGRITY_HEADERS } from "../../http/coding.ts";
import { type HeaderList, HOP_BY_HOP, isToken } from "../../http/headers.ts";
import { headerHasMarker } from "../../http/placeholder.ts";
import { type Dialect, type HeaderEdit, StageFailure } from "../stage.ts";

const MAX_EDITS = 64;
const MAX_EDIT_BYTES = 32 * 1024;

const FRAMING = [...HOP_BY_HOP, "trailer"];
const REQUEST_FRAMING: ReadonlySet<string> = new Set([...FRAMING, "host", "content-length"]);
const REQUEST_HIDDEN: ReadonlySet<string> = new Set([...REQUEST_FRAMING, "authorization", "cookie", "expect"]);
const RESPONSE_FRAMING: ReadonlySet<string> = new Set(FRAMING);
const RESPONSE_HIDDEN: ReadonlySet<string> = new Set([
  ...FRAMING,
  "authentication-info",
  "proxy-authentication-info",
  "set-cookie",
  "www-authenticate",
]);
const RESPONSE_READ_ONLY: ReadonlySet<string> = new Set(["content-encoding", "content-length", "content-range"]);

/** What one stage may see and change of one message's headers and trailers. */
export class HeaderRules {
  readonly #request: boolean;
  readonly #dialect: Dialect;
  readonly #connection: readonly string[];

  constructor(direction: "request" | "response", dialect: Dialect, connection: readonly string[]) {
    this.#request = direction === "request";
    this.#dialect = dialect;
    this.#connection = connection;
  }

  visible(headers: HeaderList): HeaderList {
    return headers.filter((name) => !this.#hidden(name, headers));
  }

  /** All of the edits in order, or a failure and none. */
  apply(list: HeaderList, edits: readonly HeaderEdit[] | undefined, part: "headers" | "trailers"): HeaderList {
    if (edits === undefined || edits.length === 0) return list;
    const bounded = this.#dialect !== "native";
    if (bounded && edits.length > MAX_EDITS) throw new StageFailure("header_mutation_count_over_capacity");

    let edited = list;
    let bytes = 0;
    for (const edit of edits) {
      const name = edit.name.toLowerCase();
      const problem = this.#problem(edit, name, list, part);
      if (problem) throw new StageFailure(problem);
      bytes += name.length + (edit.action === "remove" ? 0 : edit.value.length);
      if (bounded && bytes > MAX_EDIT_BYTES) throw new StageFailure("header_mutation_bytes_over_capacity");

      if (edit.action === "remove") edited = edited.without(name);
      else if (edit.action === "overwrite") edited = edited.set(name, edit.value);
      else if (edit.action === "append" || !edited.has(name)) edited = edited.append(name, edit.value);
    }
    return edited;
  }

  #problem(edit: HeaderEdit, name: string, list: HeaderList, part: "headers" | "trailers"): string | undefined {
    const writes = edit.action !== "remove";
    if (!isToken(edit.name)) return "header_mutation_invalid_name";
    if (this.#hidden(name, list) || this.#readOnly(name, writes && part === "headers")) {
      return "header_mutation_protected_header";
    }
    if (writes && part === "trailers" && !list.has(name)) return "trailer_mutation_absent_name";
    if (this.#connection.includes(name)) return "header_mutation_hop_by_hop_header";
    if (!writes) return undefined;
    if (/[^\t\x20-\x7e\x80-\xff]/.test(edit.value)) return "header_mutation_unsafe_value";
    // A built-in that redacts part of a value writes back the placeholder that stood beside it.
    if (this.#dialect !== "native" && headerHasMarker(edit.value)) return "header_mutation_credential_placeholder";
    return undefined;
  }

  #hidden(name: string, list: HeaderList): boolean {
    if (this.#dialect === "native") return (this.#request ? REQUEST_FRAMING : RESPONSE_FRAMING).has(name);
    if (name.startsWith("x-openshell-credential")) return true;
    if (!this.#request) return RESPONSE_HIDDEN.has(name);
    if (REQUEST_HIDDEN.has(name) || name.startsWith("x-amz-")) return true;
    return this.#dialect === "hooks" && list.all(name).some(headerHasMarker);
  }

  #readOnly(name: string, writesHeader: boolean): boolean {
    if (this.#request) return this.#dialect !== "legacy" && name === "content-encoding";
    return RESPONSE_READ_ONLY.has(name) || (writesHeader && this.#dialect === "legacy" && INTEGRITY_HEADERS.has(name));
  }
}

/** A credential or framing header of a response has no business among its trailers. */
export function isProtectedTrailer(name: string): boolean {
  return RESPONSE_HIDDEN.has(name) || name === "content-length";
}

export function withoutIntegrity(list: HeaderList): HeaderList {
  return list.filter((name) => !INTEGRITY_HEADERS.has(name));
}

/** The text of a header value, or undefined if its bytes are not UTF-8. */
export function headerText(value: string): string | undefined {
  if (!/[\x80-\xff]/.test(value)) return value;
  const bytes = Buffer.from(value, "latin1");
  return isUtf8(bytes) ? bytes.toString() : undefined;
}
