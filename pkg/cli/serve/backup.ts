// Copies a data folder while it may be in use. Each object is copied whole, at some moment of the backup.

import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import type { ArchiveWriter } from "./archive.ts";
import { STATE_FILE, type DataFolder, type State } from "./data.ts";
import { sqlite } from "./tools.ts";

const ALARMS = "metadata.sqlite";
/** A file's time can lag the clock. */
const CLOCK_SLACK_MILLIS = 2000;
const BUSY_MILLIS = 10_000;
/** All pages in one step, since a copy in several steps starts again after each write. */
const ALL_PAGES = 2 ** 31 - 1;

async function copyDatabase(file: string, copy: string): Promise<void> {
  const { DatabaseSync, backup } = sqlite();
  const source = new DatabaseSync(file, { readOnly: true, timeout: BUSY_MILLIS });
  rmSync(copy, { force: true });
  await backup(source, copy, { rate: ALL_PAGES }).finally(() => source.close());
}

function hasChanged(file: string, since: number): boolean {
  const written = [file, `${file}-wal`].map((it) => statSync(it, { throwIfNoEntry: false }));
  return written.some((it) => it && it.size > 0 && it.mtimeMs >= since);
}

/** Gives the number of objects. `scratch` is a path for one database's copy. */
export async function writeBackup(
  data: DataFolder,
  state: State,
  archive: ArchiveWriter,
  scratch: string,
): Promise<number> {
  const started = Date.now() - CLOCK_SLACK_MILLIS;
  const toWake = state.to_wake ?? [];
  let count = 0;
  const add = async (name: string) => {
    await copyDatabase(join(data.live, name), scratch);
    await archive.addFile(name, scratch);
  };
  const classes = readdirSync(data.live, { withFileTypes: true }).filter((it) => it.isDirectory());
  for (const { name: className } of classes) {
    const folder = join(data.live, className);
    // The alarms go first. So an object that has not changed since the start has its own among them.
    if (existsSync(join(folder, ALARMS))) await add(`${className}/${ALARMS}`);
    for (const file of readdirSync(folder).filter((it) => /^[\da-f]+\.sqlite$/.test(it))) {
      await add(`${className}/${file}`);
      const id = basename(file, ".sqlite");
      if (hasChanged(join(folder, file), started)) toWake.push({ className, id });
      count++;
    }
  }
  archive.add(STATE_FILE, Buffer.from(JSON.stringify({ ...state, to_wake: toWake })));
  archive.finish();
  return count;
}
