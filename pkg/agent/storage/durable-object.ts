import { commitTo, type Storage, type Table } from "./storage.ts";

/** `ctx.storage` of a Durable Object with SQLite. */
export interface ObjectStorage {
  kv: {
    get<T>(key: string): T | undefined;
    put(key: string, value: string): void;
    delete(key: string): unknown;
    list<T>(options: {
      prefix?: string;
      start?: string;
      end?: string;
      limit?: number;
    }): Iterable<[string, T]>;
  };
  transactionSync<T>(work: () => T): T;
}

const NAMESPACE = "vxp-agent/";

/** Keeps its records under `vxp-agent/`, beside whatever else the object stores. */
export function durableObjectStorage(storage: ObjectStorage): Storage {
  const { kv } = storage;
  const table: Table = {
    get: (key) => kv.get<string>(NAMESPACE + key),
    set: (key, value) => kv.put(NAMESPACE + key, value),
    delete: (key) => kv.delete(NAMESPACE + key),
  };
  return {
    get: table.get,
    list: (prefix, limit) =>
      Array.from(kv.list<string>({ prefix: NAMESPACE + prefix, limit }), ([, value]) => value),
    scan: (start, end, limit) =>
      Array.from(
        kv.list<string>({ start: NAMESPACE + start, end: NAMESPACE + end, limit }),
        ([key, value]) => [key.slice(NAMESPACE.length), value],
      ),
    commit: (changes) => storage.transactionSync(() => commitTo(table, changes)),
  };
}
