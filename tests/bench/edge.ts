// The edge handler in workerd: throughput, growth, memory, writes and start.

import { setTimeout as sleep } from "node:timers/promises";
import { peers } from "./peers.ts";
import { interleave, median, millisOf, type Comparison } from "./statistics.ts";
import { answer, ask, establish, inParallel, inTurn, type Relationship } from "./traffic.ts";
import { startWorker, type Worker } from "./workerd.ts";

const USUAL = { relationships: 20, history: 10 };
const MEMORY_CALLS = 100_000;
/** By then each of a question's recovery alarms has fired. */
const SETTLE_MILLIS = 17_000;

export const populate = (worker: Worker, count: number) =>
  inParallel(count, () => establish(worker));

const gauges = (worker: Worker) =>
  worker.call<{ memoryBytes: number; rowsWritten: number }>("GET", "/gauges");

export async function askMany(
  worker: Worker,
  next: () => Relationship,
  count: number,
): Promise<number> {
  const before = peers.received;
  const millis = await millisOf(() => inParallel(count, () => ask(worker, next())));
  if (peers.received - before !== count) throw new Error("The inbox counted other messages.");
  return (count * 1000) / millis;
}

/** Questions per second: the product, then the baseline. */
export async function throughput(): Promise<Comparison> {
  await using product = await startWorker("product");
  await using baseline = await startWorker("baseline");
  async function side(worker: Worker): Promise<() => Promise<number>> {
    const next = inTurn(await populate(worker, 100));
    await askMany(worker, next, 2000);
    return () => askMany(worker, next, 1000);
  }
  return await interleave(7, await side(product), await side(baseline));
}

/**
 * Each call of the result times one question on each of twenty relationships, one at a time. They are
 * always the same twenty: an object's first question after a pause is slower, whatever its size.
 */
async function withHistory(worker: Worker, scale: number): Promise<() => Promise<number>> {
  const relationships = await populate(worker, USUAL.relationships * scale);
  const next = inTurn(relationships);
  await askMany(worker, next, relationships.length * USUAL.history * scale);
  return async () => {
    const millis: number[] = [];
    for (const relationship of relationships.slice(0, USUAL.relationships)) {
      // An object that was idle has been evicted, on either side.
      await worker.call("GET", relationship.path);
      millis.push(await millisOf(() => ask(worker, relationship)));
    }
    return median(millis);
  };
}

export interface Growth {
  /** Milliseconds per question: at ten times the size, then at the usual. */
  latency: Comparison;
  cpuMillisPerQuestion: number;
  /** After the 20,000 questions, and after all the calls. */
  memoryBytes: [number, number];
}

export async function growth(): Promise<Growth> {
  await using large = await startWorker("product");
  await using usual = await startWorker("product");
  const timeLarge = await withHistory(large, 10);
  const questions = USUAL.relationships * USUAL.history * 100;
  const cpuMillisPerQuestion = (large.cpuSeconds() * 1000) / questions;
  const early = (await gauges(large)).memoryBytes;

  // The larger side's code has been optimized by now, and so must the other's be.
  await askMany(usual, inTurn(await populate(usual, 4)), 2000);
  const timeUsual = await withHistory(usual, 1);
  await sleep(SETTLE_MILLIS);
  const latency = await interleave(7, timeLarge, timeUsual);

  const next = inTurn(await populate(large, 16));
  await inParallel(MEMORY_CALLS - questions, () => large.call("GET", next().path));
  const memoryBytes: [number, number] = [early, (await gauges(large)).memoryBytes];
  return { latency, cpuMillisPerQuestion, memoryBytes };
}

async function rowsEach(
  worker: Worker,
  work: (relationship: Relationship) => Promise<unknown>,
): Promise<number> {
  const relationships = await populate(worker, 20);
  await sleep(SETTLE_MILLIS);
  const before = (await gauges(worker)).rowsWritten;
  await Promise.all(relationships.map(work));
  await sleep(SETTLE_MILLIS);
  return ((await gauges(worker)).rowsWritten - before) / relationships.length;
}

/** To deliver a question, and then to take its answer and send its event. */
export async function rowsWritten(): Promise<{ delivered: number; answered: number }> {
  await using one = await startWorker("product", true);
  await using other = await startWorker("product", true);
  const [delivered, answered] = await Promise.all([
    rowsEach(one, (it) => ask(one, it)),
    rowsEach(other, async (it) => answer(other, it, await ask(other, it))),
  ]);
  return { delivered, answered };
}

/** Milliseconds: the product, then the baseline. */
export function coldStart(): Promise<Comparison> {
  const side = (kind: Worker["kind"]) => async () => {
    await using worker = await startWorker(kind);
    return worker.startMillis;
  };
  return interleave(7, side("product"), side("baseline"));
}
