import { isToken } from "../http/headers.ts";
import type { Attempt } from "../http/refusal.ts";
import { hasGlob } from "./glob.ts";
import type { MatcherSpec } from "./schema.ts";

/** Allow rules without repeats, in the order in which they came. */
export class RuleSet {
  readonly #rules = new Map<string, MatcherSpec>();

  constructor(first: readonly MatcherSpec[]) {
    for (const rule of first) this.add(rule);
  }

  add(rule: MatcherSpec): void {
    this.#rules.set(JSON.stringify(rule), rule);
  }

  list(): { allow: MatcherSpec }[] {
    return [...this.#rules.values()].map((allow) => ({ allow }));
  }
}

export function isPrintable(text: string): boolean {
  return /^[^\p{C}\p{Zl}\p{Zp}]{1,4096}$/u.test(text);
}

/** Methods and tool names have no escapes, so one that looks like a pattern cannot be granted. */
export function ruleFor(attempt: Attempt, pathPattern: (path: string) => string): MatcherSpec | undefined {
  const isName = (text: string): boolean => isPrintable(text) && !hasGlob(text);
  switch (attempt.protocol) {
    case "rest":
    case "websocket": {
      const { method, path } = attempt;
      return isToken(method) && !/[*|]/.test(method) ? { method, path: pathPattern(path) } : undefined;
    }
    case "graphql": {
      const { type, name, fields } = attempt;
      if (![type, ...fields].every(isName) || (name !== "" && !isName(name))) return undefined;
      // The client chooses an operation's name, so the name adds something only where the fields are not known.
      if (fields.length > 0) return { operation_type: type, fields: [...fields] };
      return name === "" ? { operation_type: type } : { operation_type: type, operation_name: name };
    }
    default: {
      const { method, tool } = attempt;
      if (!isName(method) || (tool !== undefined && !isName(tool))) return undefined;
      return tool === undefined ? { method } : { method, tool };
    }
  }
}
