/** Headers that describe one connection and are never forwarded (RFC 9110, section 7.6.1). */
export const HOP_BY_HOP: ReadonlySet<string> = new Set([
  "connection",
  "keep-alive",
  "proxy-authenticate",
  "proxy-authorization",
  "proxy-connection",
  "te",
  "transfer-encoding",
  "upgrade",
]);

export function isToken(text: string): boolean {
  return /^[\w!#$%&'*+.^`|~-]+$/.test(text);
}

/**
 * An immutable header or trailer list that keeps order, letter case and repeats.
 * Values hold one character per byte, as on the wire. Look-ups take lower-case names.
 */
export class HeaderList {
  static readonly empty = new HeaderList([]);

  /** Name, value, name, value, as in Node's `rawHeaders`. */
  readonly raw: readonly string[];
  /** The lower-case name of each line. */
  readonly names: readonly string[];

  constructor(raw: readonly string[], names: readonly string[] = lowerCaseNames(raw)) {
    this.raw = raw;
    this.names = names;
  }

  static from(lines: Iterable<readonly [string, string]>): HeaderList {
    return new HeaderList([...lines].flat());
  }

  get size(): number {
    return this.names.length;
  }

  has(name: string): boolean {
    return this.names.includes(name);
  }

  /** The first value. */
  get(name: string): string | undefined {
    const line = this.names.indexOf(name);
    return line === -1 ? undefined : this.raw[2 * line + 1];
  }

  all(name: string): string[] {
    const values: string[] = [];
    for (let line = this.names.indexOf(name); line !== -1; line = this.names.indexOf(name, line + 1)) {
      values.push(this.raw[2 * line + 1] as string);
    }
    return values;
  }

  /** The items of a comma-separated header across all its lines, trimmed and in lower case. Empty items are kept. */
  items(name: string): string[] {
    const values = this.all(name);
    if (values.length === 0) return values;
    return values
      .join(",")
      .toLowerCase()
      .split(",")
      .map((item) => item.trim());
  }

  /** `Content-Type` in lower case, without parameters. */
  get mediaType(): string | undefined {
    return this.get("content-type")?.split(";", 1)[0]?.trim().toLowerCase();
  }

  /** Each line as its lower-case name and its value. */
  entries(): [name: string, value: string][] {
    return this.names.map((name, line) => [name, this.raw[2 * line + 1] as string]);
  }

  filter(keep: (name: string, value: string) => boolean): HeaderList {
    const raw: string[] = [];
    const names: string[] = [];
    for (let line = 0; line < this.names.length; line++) {
      const name = this.names[line] as string;
      const value = this.raw[2 * line + 1] as string;
      if (!keep(name, value)) continue;
      raw.push(this.raw[2 * line] as string, value);
      names.push(name);
    }
    return names.length === this.names.length ? this : new HeaderList(raw, names);
  }

  /** Returns this same list when no value changed. */
  mapValues(change: (name: string, value: string) => string): HeaderList {
    let raw: string[] | undefined;
    for (let line = 0; line < this.names.length; line++) {
      const value = this.raw[2 * line + 1] as string;
      const changed = change(this.names[line] as string, value);
      if (changed !== value) (raw ??= this.raw.slice())[2 * line + 1] = changed;
    }
    return raw ? new HeaderList(raw, this.names) : this;
  }

  without(unwanted: string): HeaderList {
    return this.has(unwanted) ? this.filter((name) => name !== unwanted) : this;
  }

  append(name: string, value: string): HeaderList {
    return new HeaderList([...this.raw, name, value], [...this.names, name.toLowerCase()]);
  }

  /** Removes every line of that name and adds one at the end. */
  set(name: string, value: string): HeaderList {
    return this.without(name.toLowerCase()).append(name, value);
  }
}

function lowerCaseNames(raw: readonly string[]): string[] {
  const names: string[] = [];
  for (let at = 0; at < raw.length; at += 2) names.push((raw[at] as string).toLowerCase());
  return names;
}

/** What is left to forward. `connection` holds the items of the message's `Connection` header. */
export function endToEnd(headers: HeaderList, connection: readonly string[]): HeaderList {
  return headers.filter((name) => !HOP_BY_HOP.has(name) && !connection.includes(name));
}
