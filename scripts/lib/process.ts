import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";

/** Runs a program with its output on standard error, and ends this process if it fails. */
export function run(program: string, ...args: string[]): void {
  const { status, error } = spawnSync(program, args, {
    stdio: ["ignore", process.stderr, process.stderr],
  });
  if (error) console.error(`Could not run ${program}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

export interface Outcome {
  passed: boolean;
  /** Standard output and standard error together. It is empty if they were shown. */
  output: string;
}

/** Runs a program beside other work. Its output is kept for later, unless it `isShown`. */
export async function capture(
  program: string,
  args: string[],
  { env = {}, isShown = false } = {},
): Promise<Outcome> {
  const stdio = isShown ? "inherit" : "pipe";
  const child = spawn(program, args, {
    env: { ...process.env, ...env },
    stdio: ["ignore", stdio, stdio],
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding("utf8").on("data", (text) => (output += text));
  }
  const [status] = await once(child, "close");
  return { passed: status === 0, output };
}

export function outputOf(program: string, ...args: string[]): string {
  return execFileSync(program, args, {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  }).trim();
}
