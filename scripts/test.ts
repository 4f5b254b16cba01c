// `npm test` runs everything. `npm test -- PATH...` runs only those test files or folders.

import { globSync, statSync } from "node:fs";
import { join } from "node:path";
import { findChromium } from "../tests/support/browser.js";
import { buildPackage } from "./lib/build.ts";
import { fail, typedPath } from "./lib/cli.ts";
import { run } from "./lib/process.ts";

function testFiles(path: string): string[] {
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) return [path];
  const files = globSync("**/*.test.js", { cwd: path }).map((file) => join(path, file));
  return files.length > 0 ? files.toSorted() : fail(`There are no tests at ${path}.`);
}

const chosen = process.argv.slice(2).map(typedPath);
const everything = chosen.length === 0;
const files = (everything ? ["tests"] : chosen).flatMap(testFiles);

// Said now, rather than after minutes of building.
try {
  if (everything) findChromium();
} catch (error) {
  fail((error as Error).message);
}

await buildPackage();
if (everything) {
  const core = ["test", "--package", "vxp-relationship"];
  run("cargo", ...core, "--all-features", "--", "--skip", "simulation");
  process.env.VXP_HISTORIES ??= "10000";
  run("cargo", ...core, "--lib", "--profile", "simulation", "simulation");
}
run(process.execPath, "--test", "--test-reporter=spec", ...files);
