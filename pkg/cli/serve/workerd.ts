// The workerd process.

import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Duplex } from "node:stream";
import { workerdProgram } from "./tools.ts";
import { writeWorkerdConfig, type Project, type Purpose } from "./workerd-config.ts";

/** How long the requests in progress may take after a stop. Work that is cut off resumes at the next start. */
const DRAIN_MILLIS = 10_000;

/**
 * If this process is killed, its lock on the data is gone, so workerd must not outlive it. A shell waits
 * on descriptor 4 and kills workerd when that closes without a line.
 */
const TIED_TO_PARENT = '(read _ <&4 || kill -9 $$) 3>&- >/dev/null 2>&1 & exec "$@" 4<&-';

export interface Workerd {
  /** Settles when the process has ended, with its exit code or signal. */
  ended: Promise<string>;
  stop(): Promise<unknown>;
}

/** Returns once workerd listens. */
export async function startWorkerd(project: Project, purpose: Purpose): Promise<Workerd> {
  const command = [workerdProgram(), "serve", writeWorkerdConfig(project, purpose)];
  const child = spawn("sh", ["-c", TIED_TO_PARENT, "workerd", ...command, "--control-fd=3"], {
    env: { ...process.env, ...project.secrets },
    stdio: ["ignore", "inherit", "inherit", "pipe", "pipe"],
    // Ctrl-C is for this process alone, which passes it on as a request to drain.
    detached: true,
  });
  const [control, tie] = child.stdio.slice(3) as [Duplex, Duplex];
  const ended = once(child, "exit").then(([code, signal]) => {
    tie.on("error", () => {}).end("\n");
    return String(signal ?? code);
  });
  const outcome = await Promise.race([once(control, "data"), ended]);
  if (typeof outcome === "string") throw new Error("workerd did not start, and says why above");

  function stop(): Promise<unknown> {
    child.kill("SIGTERM");
    const overdue = setTimeout(() => child.kill("SIGKILL"), DRAIN_MILLIS);
    return ended.finally(() => clearTimeout(overdue));
  }
  return { ended, stop };
}
