// `npm test` runs everything. `npm test -- PATH...` runs only those test files or folders.

import { existsSync, globSync, mkdtempSync, rmSync, statfsSync, statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, matchesGlob } from "node:path";
import { pipeline } from "node:stream/promises";
import { run } from "node:test";
import { spec } from "node:test/reporters";
import { findChromium } from "../tests/support/browser.js";
import { fail, typedPath } from "./lib/cli.ts";
import { capture, type Outcome } from "./lib/process.ts";
import { SIMULATION } from "./lib/simulation.ts";
import { prepareForTests } from "./lib/test-environment.ts";

/** A test file spends much of its time waiting for a timeout or a retry. */
const FILES_PER_CORE = 3;

/** These start first, so that the run does not end with one long file and idle cores. */
const LONG_FILES = [
  "{demo/story,personal/page,personal/outages,console/pages,browser/next,cli/package}.*",
  "{faults,serve,across}/*",
  "{browser,demo,personal}/*",
  "operations/{crash,execution,failed-writes}.*",
  "edge/{crash,delivery,events,panic,strangers}.*",
  "poppy/questions.*",
  "{cli,mcp,verify,agent}/*",
];

/** Linux's folder in memory. In a container it is often too small. */
const MEMORY = { folder: "/dev/shm", bytesNeeded: 2 ** 31 };

/** workerd waits for the disk after every write, which would be half of a typical file's time. */
function keepStateInMemory(): void {
  if (!existsSync(MEMORY.folder)) return;
  const { bavail, bsize } = statfsSync(MEMORY.folder);
  if (bavail * bsize < MEMORY.bytesNeeded) return;
  const folder = mkdtempSync(join(MEMORY.folder, "vxp-"));
  process.env.VXP_TEST_STATE = folder;
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
}

function rank(file: string): number {
  const index = LONG_FILES.findIndex((glob) => matchesGlob(file, `**/tests/${glob}`));
  return index === -1 ? LONG_FILES.length : index;
}

function testFiles(path: string): string[] {
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) return [path];
  const files = globSync("**/*.test.js", { cwd: path }).map((file) => join(path, file));
  return files.length > 0 ? files.toSorted() : fail(`There are no tests at ${path}.`);
}

async function runJavaScript(files: string[]): Promise<void> {
  const events = run({
    files: files.toSorted((one, other) => rank(one) - rank(other)),
    concurrency: FILES_PER_CORE * availableParallelism(),
  });
  events.on("test:fail", () => (process.exitCode = 1));
  await pipeline(events, new spec(), process.stdout, { end: false });
}

/** At a low priority, because the JavaScript tests run against real timeouts and these do not. */
async function runRust(): Promise<Outcome[]> {
  const cargo = (args: string[]) => capture("nice", ["-n", "5", "cargo", ...args]);
  process.env.VXP_HISTORIES ??= "2000";
  return [
    await cargo(["test", "--package=vxp-relationship", "--all-features"]),
    await cargo(SIMULATION),
  ];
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

await prepareForTests();
keepStateInMemory();
const [rust] = await Promise.all([everything ? runRust() : [], runJavaScript(files)]);
const javaScriptFailed = Boolean(process.exitCode);
for (const { output } of rust) console.log(output);
if (javaScriptFailed) console.error("JavaScript tests failed. They are listed after their totals.");
if (rust.some(({ passed }) => !passed)) {
  console.error("Rust tests failed.");
  process.exitCode = 1;
}
