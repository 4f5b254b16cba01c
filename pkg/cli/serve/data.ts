// The data folder:
//
//   lock                      held by the process that uses the folder
//   live/state.json           a `State`
//   live/CLASS/ID.sqlite      one object, and metadata.sqlite for the alarms of its class
//   restoring/                a backup that is being unpacked
//   replaced-TIME/            what a restore found in live/

import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { UsageError } from "../command.ts";
import { about, readText } from "../files.ts";
import { holdLock } from "./lock.ts";

export interface ObjectId {
  className: string;
  id: string;
}

export interface State {
  /** The journal of this data, and how many of its bytes the data is known to reflect. */
  journal?: { id: string; path: string; position: number };
  /** The objects that changed while a backup was made, whose alarms it may lack. */
  to_wake?: ObjectId[];
}

export const STATE_FILE = "state.json";

export class DataFolder {
  readonly path: string;
  readonly live: string;
  readonly restoring: string;

  constructor(typed: string | undefined) {
    if (!typed) throw new UsageError("name the data folder with --data DIR");
    this.path = resolve(typed);
    this.live = join(this.path, "live");
    this.restoring = join(this.path, "restoring");
  }

  /** Makes the folder if need be, and keeps every other process out until this one ends. */
  claim(): void {
    about(this.path, () => mkdirSync(this.path, { recursive: true, mode: 0o700 }));
    holdLock(join(this.path, "lock"), `${this.path} is in use by another "vxp serve" or restore`);
  }

  readState(): State | undefined {
    const file = join(this.live, STATE_FILE);
    if (!existsSync(file)) return undefined;
    const text = readText(file);
    return about(file, () => JSON.parse(text));
  }

  writeState(state: State): void {
    const file = join(this.live, STATE_FILE);
    writeFileSync(`${file}.new`, JSON.stringify(state), { flush: true });
    renameSync(`${file}.new`, file);
  }
}
