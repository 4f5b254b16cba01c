import { execFile } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";

const run = promisify(execFile);

/** Gives the folder of programs of a virtual environment that has these requirements. It is kept. */
export async function virtualEnvironment(name, requirements) {
  const folder = join(import.meta.dirname, "../../node_modules/.cache", name);
  const [programs, stamp] = [join(folder, "bin"), join(folder, "installed.txt")];
  const wanted = readFileSync(requirements, "utf8");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return programs;
  rmSync(folder, { recursive: true, force: true });
  await run("python3", ["-m", "venv", folder]);
  await run(join(programs, "pip"), ["install", "--quiet", "--requirement", requirements]);
  writeFileSync(stamp, wanted);
  return programs;
}
