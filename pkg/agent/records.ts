// Reading the agent's records, and transactions over any `Storage`.

import { entriesOf } from "./indexes.ts";
import type { Index, Kind, Kinds, Pointer, StoredLink } from "./kinds.ts";
import { type Change, KEY_END, type Row, rowsBetween, type Storage } from "./storage/storage.ts";

export interface Range {
  /** The first parts of every key. */
  within?: string[];
  /** The parts of the last key that was seen. */
  after?: string[];
  /** The last value that the part after `within` may have. */
  through?: string;
  limit: number;
}

const keyOf = (kind: Kind, parts: string[]) =>
  [kind, ...parts].map((part) => `${encodeURIComponent(part)}/`).join("");
const parsed = (text: string | undefined) => (text === undefined ? undefined : JSON.parse(text));

export class Transaction {
  readonly changes = new Map<string, Change>();
  readonly #storage: Storage;

  constructor(storage: Storage) {
    this.#storage = storage;
  }

  async get<K extends Kind>(kind: K, parts: string[]): Promise<Kinds[K] | undefined> {
    return parsed((await this.#change(keyOf(kind, parts))).value);
  }

  /** Writes a record, or deletes it if `value` is `undefined`. */
  async put<K extends Kind>(kind: K, parts: string[], value: Kinds[K] | undefined): Promise<void> {
    const change = await this.#change(keyOf(kind, parts));
    for (const [index, { at }] of entriesOf(kind, parsed(change.value))) {
      await this.put(index, at, undefined);
    }
    for (const [index, pointer] of entriesOf(kind, value))
      await this.put(index, pointer.at, pointer);
    change.value = JSON.stringify(value);
  }

  async #change(key: string): Promise<Change> {
    let change = this.changes.get(key);
    if (!change) {
      const value = await this.#storage.get(key);
      this.changes.set(key, (change = { key, expected: value, value }));
    }
    return change;
  }
}

export class Records {
  readonly #storage: Storage;

  constructor(storage: Storage) {
    this.#storage = storage;
  }

  async get<K extends Kind>(kind: K, parts: string[]): Promise<Kinds[K] | undefined> {
    return parsed(await this.#storage.get(keyOf(kind, parts)));
  }

  async list<K extends Kind>(kind: K, parts: string[], limit?: number): Promise<Kinds[K][]> {
    return (await this.#storage.list(keyOf(kind, parts), limit)).map(parsed);
  }

  /** Records in the order of their keys, each with the parts of its key. */
  async scan<K extends Index | "link" | "subject">(kind: K, range: Range) {
    const { within = [], after, through, limit } = range;
    const prefix = keyOf(kind, within);
    const start = after ? `${keyOf(kind, [...within, ...after])}\x01` : prefix;
    const end = (through === undefined ? prefix : keyOf(kind, [...within, through])) + KEY_END;
    const rows = this.#storage.scan
      ? await this.#storage.scan(start, end, limit)
      : rowsBetween(await this.#everyRow(kind, prefix), start, end, limit);
    return rows.map(([key, value]) => ({
      parts: key.slice(prefix.length).split("/").slice(0, -1).map(decodeURIComponent),
      value: parsed(value) as Kinds[K],
    }));
  }

  /** For a storage without `scan`. A pseudonym does not tell its key, so none is found this way. */
  async #everyRow(kind: Kind, prefix: string): Promise<Row[]> {
    if (kind === "subject") return [];
    const partsOf = (record: StoredLink & Pointer) => (kind === "link" ? [record.id] : record.at);
    return (await this.#storage.list(prefix)).map((it) => [keyOf(kind, partsOf(parsed(it))), it]);
  }

  /** Runs `work` again whenever something that it read has changed, so it must call no company. */
  async transact<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    for (;;) {
      const tx = new Transaction(this.#storage);
      const result = await work(tx);
      if (await this.#storage.commit([...tx.changes.values()])) return result;
    }
  }

  /** Gives the stored record, after storing `fresh` if there was none. */
  ensure<K extends Kind>(kind: K, parts: string[], fresh: Kinds[K]): Promise<Kinds[K]> {
    return this.transact(async (tx) => {
      const value = (await tx.get(kind, parts)) ?? fresh;
      await tx.put(kind, parts, value);
      return value;
    });
  }
}
