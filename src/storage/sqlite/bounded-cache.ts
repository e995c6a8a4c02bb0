/** Keeps what was used last, up to a total weight. One entry is kept whatever it weighs. */
export class BoundedCache<Value> {
  readonly #entries = new Map<string, { value: Value; weight: number }>();
  #weight = 0;

  constructor(private readonly mostWeight: number) {}

  get(key: string): Value | undefined {
    return this.#entries.get(key)?.value;
  }

  /** Also marks it as just used. */
  set(key: string, value: Value, weight: number): void {
    this.delete(key);
    for (const [oldest] of this.#weight + weight > this.mostWeight ? this.#entries : []) {
      this.delete(oldest);
      if (this.#weight + weight <= this.mostWeight) break;
    }
    this.#entries.set(key, { value, weight });
    this.#weight += weight;
  }

  delete(key: string): void {
    this.#weight -= this.#entries.get(key)?.weight ?? 0;
    this.#entries.delete(key);
  }
}
