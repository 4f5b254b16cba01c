import { execFile } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";

const run = promisify(execFile);

/** Installs a requirements file in a venv, which later runs use again. Gives the folder of its programs. */
export async function pythonWith(requirements, name) {
  const venv = join(import.meta.dirname, "../../node_modules/.cache", name);
  const [programs, stamp] = [join(venv, "bin"), join(venv, "installed.txt")];
  const wanted = readFileSync(requirements, "utf8");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return programs;
  rmSync(venv, { recursive: true, force: true });
  await run("python3", ["-m", "venv", venv]);
  await run(join(programs, "pip"), ["install", "--quiet", "--requirement", requirements]);
  writeFileSync(stamp, wanted);
  return programs;
}
