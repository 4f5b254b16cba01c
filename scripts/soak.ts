// `npm run soak`: the long runs, side by side. docs/contributor/reliability.md says what they check.

import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { fail } from "./lib/cli.ts";
import { capture, type Outcome } from "./lib/process.ts";
import { SIMULATION } from "./lib/simulation.ts";
import { prepareForTests } from "./lib/test-environment.ts";

const USAGE = "Usage: npm run soak -- [--histories N] [--kills N] [--no-upgrade]";
/** A round has its own deployment, which is audited once the kills are over. */
const KILLS_PER_ROUND = 25;
/** A round ends by waiting for leases and retries, and the other rounds use that time. */
const ROUNDS_PER_CORE = 2;

function readOptions(): { histories: number; kills: number; upgrade: boolean } {
  const options = {
    histories: { type: "string", default: "1000000" },
    kills: { type: "string", default: "1000" },
    upgrade: { type: "boolean", default: true },
  } as const;
  function count(name: string, typed: string): number {
    if (!/^\d+([,_]\d{3})*$/.test(typed)) {
      throw new Error(`--${name} takes a whole number, not "${typed}".`);
    }
    return Number(typed.replaceAll(/[,_]/g, ""));
  }
  try {
    const { histories, kills, upgrade } = parseArgs({ options, allowNegative: true }).values;
    return { histories: count("histories", histories), kills: count("kills", kills), upgrade };
  } catch (error) {
    return fail(`${(error as Error).message}\n\n${USAGE}`);
  }
}

const { histories, kills, upgrade } = readOptions();
if (kills > 0) await prepareForTests();

const started = performance.now();
const passed = { histories: 0, kills: 0 };

function say(text: string): void {
  const seconds = Math.round((performance.now() - started) / 1000);
  console.log(`${Math.floor(seconds / 60)} min ${seconds % 60} s: ${text}`);
}

function reportFailure(what: string, { output }: Outcome): void {
  console.error(output);
  say(`${what} failed, as shown above`);
  process.exitCode = 1;
}

async function simulate(): Promise<void> {
  if (histories === 0) return;
  const outcome = await capture("cargo", [...SIMULATION, "--", "--nocapture"], {
    env: { VXP_HISTORIES: String(histories) },
    isShown: true,
  });
  if (!outcome.passed) return reportFailure("the simulation", outcome);
  passed.histories = histories;
  say(`${histories} histories passed`);
}

/** The size of each round that has yet to start. They differ by one at most. */
const roundCount = Math.ceil(kills / KILLS_PER_ROUND);
const rounds = Array.from({ length: roundCount }, (_, at) => Math.floor((kills + at) / roundCount));

async function playRounds(): Promise<void> {
  for (let size = rounds.pop(); size !== undefined; size = rounds.pop()) {
    const env = { VXP_KILLS: String(size) };
    const outcome = await capture(process.execPath, ["tests/faults/restarts.test.js"], { env });
    if (outcome.passed) {
      passed.kills += size;
      say(`${passed.kills} of ${kills} kills passed`);
    } else {
      reportFailure(`a round of ${size} kills`, outcome);
    }
  }
}

async function upgradeFromRelease(): Promise<void> {
  if (!upgrade) return;
  const outcome = await capture(process.execPath, ["tests/storage/upgrade.js"]);
  if (outcome.passed) say("the upgrade from 0.1.0 passed");
  else reportFailure("the upgrade from 0.1.0", outcome);
}

await upgradeFromRelease();
const players = Array.from({ length: ROUNDS_PER_CORE * availableParallelism() }, playRounds);
await Promise.all([simulate(), ...players]);
say(`${passed.histories} of ${histories} histories and ${passed.kills} of ${kills} kills passed`);
