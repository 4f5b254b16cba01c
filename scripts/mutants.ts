// `npm run mutants`: takes one safeguard at a time out of a copy of the source, and requires the
// simulation to notice.

import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fail } from "./lib/cli.ts";
import { capture } from "./lib/process.ts";
import { SIMULATION } from "./lib/simulation.ts";

const COPY = "target/mutants";
const HISTORIES = "20000";

const MUTANTS = [
  {
    fault: "an alarm is set to its own time",
    file: "src/wake/agenda.rs",
    safeguard: "due.max(now.plus_millis(1))",
    without: "due.max(now)",
  },
  {
    fault: "an alarm that fails is not set again",
    file: "crates/service/src/objects/alarm.rs",
    safeguard: "host.set_alarm(deployment.host.now().plus_seconds(RETRY_SECONDS))",
    without: "Err(error)",
  },
  {
    fault: "a decision that was cut short outlives an erasure",
    file: "src/lifecycle/approve.rs",
    safeguard: "Stop::Erasure.came_after(tx, decision.decided_at)?",
    without: "false",
  },
  {
    fault: "a decision that was cut short outlives a revocation",
    file: "src/lifecycle/approve.rs",
    safeguard: "stop::catch_up(tx, &mut delegation, decision.decided_at)?;",
    without: "",
  },
];

rmSync(COPY, { recursive: true, force: true });
for (const path of ["Cargo.toml", "Cargo.lock", "src", "crates", "tests/fuzz"]) {
  cpSync(path, join(COPY, path), { recursive: true });
}

const inCopy = [`--manifest-path=${COPY}/Cargo.toml`, "--target-dir=target"];
for (const { fault, file, safeguard, without } of MUTANTS) {
  const source = readFileSync(file, "utf8");
  if (!source.includes(safeguard)) fail(`${file} no longer has: ${safeguard}`);
  writeFileSync(join(COPY, file), source.replace(safeguard, without));
  const { output } = await capture("cargo", [...SIMULATION, ...inCopy, "every_history"], {
    env: { VXP_HISTORIES: HISTORIES },
  });
  const seed = /VXP_SEED=(\d+)/.exec(output)?.[1];
  if (!seed) fail(`${output}\nThe simulation did not find that ${fault}.`);
  console.log(`History ${seed} finds that ${fault}.`);
  writeFileSync(join(COPY, file), source);
}
