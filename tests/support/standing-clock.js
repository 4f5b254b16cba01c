// For a workerd whose Worker is not the tests' own, such as the demo's.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Builds standing-clock.rs, and gives the environment that loads it. Only Linux has one. */
export function standingClock() {
  if (process.platform !== "linux") return {};
  const folder = mkdtempSync(join(tmpdir(), "vxp-clock-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  const source = join(import.meta.dirname, "standing-clock.rs");
  const library = join(folder, "standing-clock.so");
  execFileSync("rustc", ["--edition=2024", "--crate-type=cdylib", "-O", "-o", library, source]);
  return { LD_PRELOAD: library };
}
