/** `undefined` stands for no record. */
export interface Change {
  key: string;
  expected: string | undefined;
  value: string | undefined;
}

export type Row = [key: string, value: string];

/** Sorts after every character that a key has. */
export const KEY_END = "\x7f";

export const rowsBetween = (rows: Row[], start: string, end: string, limit: number) =>
  rows
    .filter(([key]) => start <= key && key < end)
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .slice(0, limit);

type Awaitable<T> = T | Promise<T>;

/** Text under ASCII keys. It holds the agent's private key and tokens, so guard it as a secret. */
export interface Storage {
  get(key: string): Awaitable<string | undefined>;
  /** The values whose keys start with `prefix`, in any order. */
  list(prefix: string, limit?: number): Awaitable<string[]>;
  /**
   * The first `limit` records whose keys are from `start` up to but not including `end`, in byte order
   * of the keys. Without it, `tick` and the paged lists read all that they choose from.
   */
  scan?(start: string, end: string, limit: number): Awaitable<Row[]>;
  /**
   * In one durable transaction: if every key holds what is `expected`, gives each its `value` and
   * answers true. A wrong true lets a replay or an excess through.
   */
  commit(changes: Change[]): Awaitable<boolean>;
}

export interface Table {
  get(key: string): string | undefined;
  set(key: string, value: string): unknown;
  delete(key: string): unknown;
}

/** `Storage.commit`, for a caller that has the table to itself. */
export function commitTo(table: Table, changes: Change[]): boolean {
  if (changes.some(({ key, expected }) => table.get(key) !== expected)) return false;
  for (const { key, expected, value } of changes) {
    if (value === expected) continue;
    if (value === undefined) table.delete(key);
    else table.set(key, value);
  }
  return true;
}
