import { MINUTE } from "../model/durations.js";
import { StilltrueError } from "../model/errors.js";
import { countIn } from "../util/maps.js";

/** Counts requests by key, a minute at a time. Each minute starts empty, which bounds its memory. */
export class RateLimit {
  readonly #counts = new Map<string, number>();
  #endsAt = 0;

  constructor(private readonly perMinute: number) {}

  /** Over the limit, it tells `retryAfter` the seconds to wait, and throws. */
  count(key: string, retryAfter: (seconds: number) => void): void {
    const now = performance.now();
    if (now >= this.#endsAt) {
      this.#counts.clear();
      this.#endsAt = now + MINUTE;
    }
    if (countIn(this.#counts, key) <= this.perMinute) return;
    const seconds = Math.ceil((this.#endsAt - now) / 1000);
    retryAfter(seconds);
    throw new StilltrueError(
      "rate-limited",
      `Over ${this.perMinute} requests in a minute. Try again in ${seconds} s.`,
    );
  }
}
