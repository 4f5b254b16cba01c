// `npm run bench` measures everything; `-- verify size` only those parts. With `--json`, the last line
// is one object of the figures. docs/contributor/performance.md gives the method.

import { parseArgs } from "node:util";
import type { Comparison } from "../tests/bench/statistics.ts";
import { buildPackage } from "./lib/build.ts";
import { fail } from "./lib/cli.ts";

type Figures = Record<string, number>;

const MEGABYTE = 1024 * 1024;

const TARGETS: Record<string, ["≤" | "≥", number]> = {
  browser_gzip_kb: ["≤", 140],
  edge_gzip_kb: ["≤", 1500],
  serial_hops_to_redeem: ["≤", 4],
  serial_hops_to_send: ["≤", 1],
  initiate_vs_js: ["≥", 0.5],
  verify_vs_jose: ["≥", 1],
  latency_at_10x: ["≤", 1.2],
  agent_tick_at_10x: ["≤", 1.2],
  list_at_10x: ["≤", 1.2],
  batch_vs_single: ["≥", 1],
};

function verdict(name: string, value: number): string {
  if (!TARGETS[name]) return "";
  const [sign, bound] = TARGETS[name];
  const isMet = sign === "≤" ? value <= bound : value >= bound;
  return `  (${isMet ? "meets" : "misses"} ${sign} ${bound})`;
}

function compared(name: string, [first, second]: string[], result: Comparison): Figures {
  return {
    [name]: result.ratio,
    [`${name}_lowest`]: result.range[0],
    [`${name}_highest`]: result.range[1],
    [`${first}`]: result.first,
    [`${second}`]: result.second,
  };
}

// Imported late, because they load what the build makes.
const edge = () => import("../tests/bench/edge.ts");

const PARTS: Record<string, () => Promise<Figures>> = {
  async size() {
    const { browser, edge: bundle } = (await import("../tests/bench/sizes.ts")).sizes();
    return { browser_gzip_kb: browser, edge_gzip_kb: bundle };
  },
  async hops() {
    const { serialHops } = await import("../tests/bench/hops.js");
    const { startWorld } = await import("../tests/support/world.js");
    await using cleanUp = new AsyncDisposableStack();
    const atEnd = (close: () => Promise<unknown>) =>
      cleanUp.defer(async () => void (await close()));
    const world = await startWorld({ atEnd });
    await world.edge.restart({ tracing: true });
    const { redeem, send } = await serialHops(world);
    return { serial_hops_to_redeem: redeem, serial_hops_to_send: send };
  },
  async initiate() {
    const sides = ["questions_per_second", "js_questions_per_second"];
    return compared("initiate_vs_js", sides, await (await edge()).throughput());
  },
  async verify() {
    const result = await (await import("../tests/bench/browser.ts")).verification();
    const sides = ["agreements_per_second", "jose_agreements_per_second"];
    return {
      ...compared("verify_vs_jose", sides, result.oneAtATime),
      verify_vs_jose_32_at_once: result.manyAtOnce.ratio,
      bare_signature_vs_jose: result.ceiling.ratio,
      proof_ms: result.proofMillis,
    };
  },
  async growth() {
    const { latency, cpuMillisPerQuestion, memoryBytes } = await (await edge()).growth();
    return {
      ...compared("latency_at_10x", ["latency_10x_ms", "latency_ms"], latency),
      cpu_ms_per_question: cpuMillisPerQuestion,
      wasm_mb_after_20k_calls: memoryBytes[0] / MEGABYTE,
      wasm_mb_after_100k_calls: memoryBytes[1] / MEGABYTE,
    };
  },
  async agent() {
    const result = await (await import("../tests/bench/agent.ts")).tickGrowth();
    return compared("agent_tick_at_10x", ["agent_tick_10x_ms", "agent_tick_ms"], result);
  },
  async list() {
    const result = await (await import("../tests/bench/across.ts")).listGrowth();
    return compared("list_at_10x", ["list_10x_ms", "list_ms"], result);
  },
  async batch() {
    const result = await (await import("../tests/bench/across.ts")).batchThroughput();
    return compared("batch_vs_single", ["batched_per_second", "singles_per_second"], result);
  },
  async rows() {
    const { delivered, answered } = await (await edge()).rowsWritten();
    return { rows_per_question: delivered, rows_per_answered_question: answered };
  },
  server: async () => (await import("../tests/bench/server.js")).oneServer(),
  async start() {
    const { first, second } = await (await edge()).coldStart();
    return { cold_start_ms: first - second, workerd_start_ms: second };
  },
};

const options = { json: { type: "boolean" } } as const;
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const names = positionals.length > 0 ? positionals : Object.keys(PARTS);
const unknown = (name: string) => fail(`${name} is not one of ${Object.keys(PARTS).join(", ")}.`);
const parts = names.map((name) => PARTS[name] ?? unknown(name));

delete process.env.VXP_BUILD;
await buildPackage();

const figures: Figures = {};
for (const part of parts) {
  for (const [name, value] of Object.entries(await part())) {
    figures[name] = Number(value.toPrecision(4));
    console.log(`${name.padEnd(30)}${figures[name]}${verdict(name, value)}`);
  }
}
if (values.json) console.log(JSON.stringify(figures));
process.exit();
