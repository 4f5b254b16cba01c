// What one machine holds under `vxp serve`. It reads /proc, so it needs Linux.

import { execFileSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { exited } from "../cli/vxp.js";
import { ServedEdge } from "../serve/served.js";
import { ok } from "../support/http.js";
import { startWorld } from "../support/world.js";
import { millisOf } from "./statistics.ts";
import { inParallel } from "./traffic.ts";

const CUSTOMERS = 5000;
const seconds = async (work) => (await millisOf(work)) / 1000;

/** Of a process and all that it has started. */
function peakMegabytes(pid) {
  const own = readFileSync(`/proc/${pid}/status`, "utf8").match(/VmHWM:\s+(\d+)/)[1] / 1024;
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
  return children.reduce((sum, child) => sum + peakMegabytes(child), own);
}

export async function oneServer() {
  await using cleanUp = new AsyncDisposableStack();
  const atEnd = (close) => cleanUp.defer(close);
  const { edge, establish } = await startWorld({ Runtime: ServedEdge, atEnd });
  await establish();
  const links = await inParallel(CUSTOMERS, () => establish());
  const asking = await seconds(() =>
    inParallel(CUSTOMERS, async (index) => {
      if (ok(await links[index].send(), 201).delivery !== "entregado") throw new Error("Not sent.");
    }),
  );
  const memory = peakMegabytes(edge.run.pid);
  const backup = await seconds(async () => exited(await edge.vxp("backup", "backup"), 0));
  await edge.run.stop();
  const disk = parseInt(execFileSync("du", ["-sk", edge.project.path("data")]));
  const restore = await seconds(async () => exited(await edge.vxp("restore", "backup"), 0));
  return {
    server_questions_per_second: CUSTOMERS / asking,
    server_peak_mb: memory,
    server_disk_kb_per_customer: disk / CUSTOMERS,
    server_backup_kb_per_customer: statSync(edge.project.path("backup")).size / 1024 / CUSTOMERS,
    server_backup_seconds: backup,
    server_restore_seconds: restore,
    server_start_seconds: await seconds(() => edge.start()),
  };
}
