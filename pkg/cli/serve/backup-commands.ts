// `vxp backup` and `vxp restore`

import { existsSync, mkdtempSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { Exit, UsageError, type Command } from "../command.ts";
import { about } from "../files.ts";
import { OWNER_ONLY } from "../secrets-file.ts";
import { print } from "../terminal.ts";
import { ArchiveWriter, openArchive, unpack } from "./archive.ts";
import { writeBackup } from "./backup.ts";
import { DataFolder, STATE_FILE } from "./data.ts";

function readArguments(args: string[]): { file: string; data: DataFolder } {
  const options = { data: { type: "string" } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const [file, ...more] = positionals;
  if (!file || more.length > 0) throw new UsageError("name one backup file");
  return { file, data: new DataFolder(values.data) };
}

export const backup: Command = {
  summary: 'Copy the data of "vxp serve" into one file, also while it serves',
  help: `Usage: vxp backup FILE --data DIR

FILE must not exist, and appears only once it is whole. It holds customers' data, and
neither the keys nor the journal: keep those too.`,

  async run(args) {
    const { file, data } = readArguments(args);
    // Read before any object is, so that the copy reflects at least what its state says.
    const state = data.readState();
    if (!state) throw new Error(`${data.path} holds no data of "vxp serve"`);
    if (existsSync(file)) throw new Error(`${file} exists, and a backup replaces nothing`);
    const folder = about(dirname(file), () => mkdtempSync(`${file}.partial-`));
    try {
      const draft = join(folder, "backup");
      writeFileSync(draft, "", { mode: OWNER_ONLY });
      const count = await writeBackup(data, state, new ArchiveWriter(draft), join(folder, "copy"));
      renameSync(draft, file);
      print(`Wrote ${file}: ${count} objects, ${Math.ceil(statSync(file).size / 1024)} KB.`);
    } finally {
      rmSync(folder, { recursive: true });
    }
    return Exit.done;
  },
};

/** A damaged backup leaves the folder as it was. */
function unpackWhole(file: string, data: DataFolder): void {
  about(file, () => statSync(file));
  const archive = about(file, () => openArchive(file));
  data.claim();
  const clear = () => rmSync(data.restoring, { recursive: true, force: true });
  clear();
  try {
    if (!unpack(archive, data.restoring).has(STATE_FILE)) throw new Error("the backup is damaged");
  } catch (cause) {
    // Without live data, the leftover is what keeps "vxp serve" from starting empty.
    if (existsSync(data.live)) clear();
    throw new Error(`${file}: ${(cause as Error).message}`, { cause });
  }
}

export const restore: Command = {
  summary: 'Put a backup back. The next "vxp serve" replays the journal over it',
  help: `Usage: vxp restore FILE --data DIR

Stop "vxp serve" first. What DIR held is kept in DIR/replaced-TIME, for you to delete.
Before the next "vxp serve" opens its port, it does again every revocation, erasure,
execution and key revocation that the journal has and the backup lacks.`,

  async run(args) {
    const { file, data } = readArguments(args);
    unpackWhole(file, data);
    if (existsSync(data.live)) {
      const kept = join(data.path, `replaced-${new Date().toISOString().replaceAll(":", "")}`);
      renameSync(data.live, kept);
      print(`The earlier data is in ${kept}. No erasure reaches it, so delete it when you can.`);
    }
    renameSync(data.restoring, data.live);
    const journal = data.readState()?.journal?.path;
    print(`Restored ${file}. "vxp serve" will replay ${journal} before it serves.`);
    return Exit.done;
  },
};
