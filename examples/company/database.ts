import type { DatabaseSync } from "node:sqlite";
import type { EventInfo, Events } from "vxp-relationship/company";

type Handler = (data: never, event: EventInfo) => unknown;

export function inTransaction<T>(database: DatabaseSync, work: () => T): T {
  database.exec("BEGIN IMMEDIATE");
  try {
    const result = work();
    database.exec("COMMIT");
    return result;
  } catch (error) {
    database.exec("ROLLBACK");
    throw error;
  }
}

/**
 * An event comes at least once. Its id commits with what these synchronous listeners write, so it
 * takes effect only once.
 */
export function eachEventOnce(database: DatabaseSync, listeners: Events[]): Events {
  database.exec("CREATE TABLE IF NOT EXISTS handled_events (id TEXT PRIMARY KEY) STRICT");
  const markHandled = database.prepare("INSERT OR IGNORE INTO handled_events VALUES (?)");

  function once(type: keyof Events): Handler {
    return (data, event) =>
      inTransaction(database, () => {
        if (markHandled.run(event.id).changes === 0) return;
        for (const listener of listeners) void listener[type]?.(data, event);
      });
  }

  const types = listeners.flatMap(Object.keys) as (keyof Events)[];
  return Object.fromEntries(types.map((type) => [type, once(type)]));
}
