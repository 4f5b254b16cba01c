// What is kept for each person beside the agent's own records, in the same `Storage`.

import { base64url } from "jose";
import type { Storage } from "vxp-relationship/agent";

export const randomId = (bytes = 16): string =>
  base64url.encode(crypto.getRandomValues(new Uint8Array(bytes)));

export async function digestOf(value: unknown): Promise<string> {
  const bytes = new TextEncoder().encode(JSON.stringify(value));
  return base64url.encode(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)));
}

/** One short list for each person. Its key is a hash, so that it does not name them. */
export class PersonLists<Item> {
  readonly #storage: Storage;
  readonly #kind: string;

  constructor(storage: Storage, kind: string) {
    this.#storage = storage;
    this.#kind = kind;
  }

  async read(person: string): Promise<Item[]> {
    return JSON.parse((await this.#storage.get(await this.#key(person))) ?? "[]");
  }

  /** Stores the list that `work` gives. It runs again if another caller wrote first. */
  async change(person: string, work: (items: Item[]) => Item[]): Promise<Item[]> {
    const key = await this.#key(person);
    for (;;) {
      const expected = await this.#storage.get(key);
      const items = work(JSON.parse(expected ?? "[]"));
      const value = items.length > 0 ? JSON.stringify(items) : undefined;
      if (await this.#storage.commit([{ key, expected, value }])) return items;
    }
  }

  async #key(person: string): Promise<string> {
    return `mcp/${this.#kind}/${await digestOf(person)}`;
  }
}

/** A random key that every server of the agent shares. It is made on first use. */
export async function sharedKey(storage: Storage): Promise<string> {
  const key = "mcp/key";
  for (;;) {
    const stored = await storage.get(key);
    if (stored) return stored;
    await storage.commit([{ key, expected: undefined, value: randomId(32) }]);
  }
}
