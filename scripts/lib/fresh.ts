import { createHash } from "node:crypto";
import { existsSync, globSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

interface Step {
  /** A file among the step's outputs, where the digest of its inputs is kept. */
  stamp: string;
  inputs: string[];
  settings?: string;
}

/** Runs a build step unless its inputs are what they were the last time. */
export async function unlessFresh(step: Step, build: () => void | Promise<void>): Promise<void> {
  const hash = createHash("sha256").update(step.settings ?? "");
  for (const file of globSync(step.inputs).toSorted()) {
    if (statSync(file).isFile()) hash.update(file).update(readFileSync(file));
  }
  const digest = hash.digest("hex");
  if (existsSync(step.stamp) && readFileSync(step.stamp, "utf8") === digest) return;
  await build();
  mkdirSync(dirname(step.stamp), { recursive: true });
  writeFileSync(step.stamp, digest);
}
