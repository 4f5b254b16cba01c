import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A new folder for databases, which the caller removes. `npm test` keeps these in memory if it can. */
export const newStateFolder = (prefix) =>
  mkdtempSync(join(process.env.VXP_TEST_STATE ?? tmpdir(), prefix));
