import { Finder, type Needle } from "./finder.ts";
import type { Held } from "./held.ts";
import type { Secret } from "./secret.ts";

/** Shorter values would match innocent text. */
const MIN_SECRET_BYTES = 16;

/** Keeps a finder for the recent values of some credentials. Hosts with the same credentials share one. */
export class Watchlist {
  readonly #held: readonly Held[];
  #seen: (readonly Secret[])[] = [];
  #finder: Finder | undefined;
  /** Each earlier finder's union with the current one. */
  #unions = new WeakMap<Finder, Finder>();

  constructor(held: readonly Held[]) {
    this.#held = held;
  }

  get current(): Finder {
    let finder = this.#finder;
    for (let index = 0; index < this.#held.length; index++) {
      if (this.#held[index]?.slot.recent !== this.#seen[index]) finder = undefined;
    }
    if (finder) return finder;
    this.#seen = this.#held.map(({ slot }) => slot.recent);
    this.#unions = new WeakMap();
    return (this.#finder = new Finder(this.#held.flatMap(needlesOf)));
  }

  /** Also finds what `earlier` did, for an exchange that has outlasted several rotations. */
  since(earlier: Finder): Finder {
    const current = this.current;
    if (current === earlier) return current;
    let union = this.#unions.get(earlier);
    if (!union) {
      const dropped = earlier.needles.filter((old) => !current.needles.some(({ text }) => text === old.text));
      union = dropped.length === 0 ? current : new Finder([...current.needles, ...dropped]);
      this.#unions.set(earlier, union);
    }
    return union;
  }
}

/** An origin takes `Bearer TOKEN` or `user:password` apart before it repeats the part that matters. */
function needlesOf({ slot, provider, placeholder }: Held): Needle[] {
  const texts = new Set(slot.recent.flatMap(({ text }) => [text, ...text.split(/[ :]/)]));
  return [...texts]
    .filter((text) => Buffer.byteLength(text) >= MIN_SECRET_BYTES)
    .map((text) => ({ text, provider: provider.name, placeholder }));
}
