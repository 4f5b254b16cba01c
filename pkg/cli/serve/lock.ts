import { about } from "../files.ts";
import { sqlite } from "./tools.ts";

const SQLITE_BUSY = 5;
/** A connection that was collected as garbage would let go of its lock. */
const held = new Set<object>();

/**
 * Holds a file's lock until this process ends, or throws `refusal`. Node reaches the system's file locks
 * only through SQLite, and unlike a file with a process id they cannot go stale.
 */
export function holdLock(file: string, refusal: string): void {
  const { DatabaseSync } = sqlite();
  const lock = about(file, () => new DatabaseSync(file));
  try {
    lock.exec("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
  } catch (cause) {
    throw (cause as { errcode: number }).errcode === SQLITE_BUSY ? new Error(refusal) : cause;
  }
  held.add(lock);
}
