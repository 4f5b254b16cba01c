const MAX_ENTRIES = 256;

/** Makes a value once per name, and forgets the oldest when there are too many. */
export class BoundedCache<Value> {
  readonly #values = new Map<string, Value>();

  get(name: string, make: () => Value): Value {
    let value = this.#values.get(name);
    if (value === undefined) {
      value = make();
      const [oldest] = this.#values.keys();
      if (oldest !== undefined && this.#values.size >= MAX_ENTRIES) this.#values.delete(oldest);
      this.#values.set(name, value);
    }
    return value;
  }
}
