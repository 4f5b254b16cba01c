import { commitTo, rowsBetween, type Storage } from "./storage.ts";

/** Storage for tests. Its records are lost when the process ends. */
export function memoryStorage(): Storage {
  const records = new Map<string, string>();
  return {
    get: (key) => records.get(key),
    list: (prefix, limit) =>
      [...records].flatMap(([key, value]) => (key.startsWith(prefix) ? value : [])).slice(0, limit),
    scan: (start, end, limit) => rowsBetween([...records], start, end, limit),
    commit: (changes) => commitTo(records, changes),
  };
}
