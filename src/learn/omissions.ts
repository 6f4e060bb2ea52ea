import { formatAuthority, type Authority } from "../http/authority.ts";
import type { Problem } from "../source/problem.ts";

const MOST_NAMED = 5;

/** What was refused and is not proposed, by reason. */
export class Omissions {
  readonly #places = new Map<string, Set<string>>();

  add(authority: Authority, reason: string): void {
    const places = this.#places.getOrInsert(reason, new Set());
    places.add(
      places.size < MOST_NAMED || places.has(formatAuthority(authority)) ? formatAuthority(authority) : "others",
    );
  }

  notes(): Problem[] {
    return [...this.#places].map(([reason, places]) => ({
      severity: "note",
      message: `not learned for ${[...places].join(", ")}: ${reason}`,
    }));
  }
}
