import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A new folder for databases, which the caller removes. `npm test` keeps these in memory if it can. */
export const newStateFolder = (prefix) =>
  mkdtempSync(join(process.env.VXP_TEST_STATE ?? tmpdir(), prefix));

/** One that is removed when the process ends. Its name has a space and an accent, as users' folders do. */
export function temporaryFolder() {
  const folder = newStateFolder("vxp state ñ-");
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
