// A backup is one SQLite database, which holds the files of a data folder's live/ in parts.

import { appendFileSync, createReadStream, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { DatabaseSync } from "node:sqlite";
import { crc32 } from "node:zlib";
import { sqlite } from "./tools.ts";

/** The letters "VXP1". Another layout would get another id. */
const APPLICATION_ID = 0x56_58_50_31;
const PART_BYTES = 8 * 1024 * 1024;
const SAFE_NAME = /^(state\.json|[\w$]+\/\w+\.sqlite)$/;

export class ArchiveWriter {
  readonly #database: DatabaseSync;

  constructor(file: string) {
    this.#database = new (sqlite().DatabaseSync)(file);
    this.#database.exec(`
      PRAGMA application_id = ${APPLICATION_ID};
      PRAGMA journal_mode = OFF;
      BEGIN;
      CREATE TABLE parts (name TEXT NOT NULL, bytes BLOB NOT NULL, crc INTEGER NOT NULL)`);
  }

  add(name: string, bytes: Buffer): void {
    this.#database.prepare("INSERT INTO parts VALUES (?, ?, ?)").run(name, bytes, crc32(bytes));
  }

  async addFile(name: string, file: string): Promise<void> {
    for await (const part of createReadStream(file, { highWaterMark: PART_BYTES })) {
      this.add(name, part);
    }
  }

  finish(): void {
    this.#database.exec("COMMIT");
    this.#database.close();
  }
}

export function openArchive(file: string): DatabaseSync {
  const archive = new (sqlite().DatabaseSync)(file, { readOnly: true });
  const isBackup =
    archive.prepare("PRAGMA application_id").get()?.application_id === APPLICATION_ID;
  if (!isBackup) throw new Error('it is not a file that "vxp backup" wrote');
  return archive;
}

/** Gives the names of the files that it wrote. */
export function unpack(archive: DatabaseSync, folder: string): Set<string> {
  const names = new Set<string>();
  const parts = archive.prepare("SELECT name, bytes, crc FROM parts ORDER BY rowid");
  for (const part of parts.iterate()) {
    const { name, bytes, crc } = part as { name: string; bytes: Uint8Array; crc: number };
    if (!SAFE_NAME.test(name) || crc32(bytes) !== crc) throw new Error("the backup is damaged");
    const file = join(folder, name);
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    appendFileSync(file, bytes, { flush: true });
    names.add(name);
  }
  return names;
}
