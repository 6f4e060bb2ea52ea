import type { CompiledEndpoint } from "../endpoint.ts";
import type { Effect, OperationRule } from "../rules.ts";

/** What rules see of a GraphQL operation. */
export interface Operation {
  readonly type: string;
  /** Empty if it has none. */
  readonly name: string;
  /** The root fields. Empty if they are not known, which only a persisted query's registration can cause. */
  readonly fields: readonly string[];
}

/** An allow rule must cover every root field. A deny rule needs only one, and unknown fields could be any. */
export function findOperationRule(
  endpoint: CompiledEndpoint,
  effect: Effect,
  { type, name, fields }: Operation,
): OperationRule | undefined {
  return endpoint[effect].operations.find((rule) => {
    if ((rule.type !== type && rule.type !== "*") || !rule.name(name)) return false;
    if (!rule.field) return true;
    if (fields.length === 0) return effect === "deny";
    return effect === "deny" ? fields.some(rule.field) : fields.every(rule.field);
  });
}
