// Lists and batches in workerd.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { askMany, populate } from "./edge.ts";
import { peers } from "./peers.ts";
import { interleave, median, millisOf, type Comparison } from "./statistics.ts";
import { inTurn } from "./traffic.ts";
import { QUESTION, startWorker, type Worker } from "./workerd.ts";

const SHARDS = 4;
const ROWS_PER_UPDATE = 200;
const CUSTOMERS = 5000;
const BATCH = 1000;
/** By then the marks of one side have reached the index, and cost the other nothing. */
const SETTLE_MILLIS = 17_000;

/** One request in fifty has failed. */
function rowOf(number: number): [string, object] {
  const row = {
    kind: "outbox",
    at: Date.now() - number * 1000,
    customer_id: `customer-${Math.floor(number / 10)}`,
    client_id: peers.clientId,
    action: QUESTION,
    target_id: `P-${number}`,
    state: number % 50 === 0 ? "fallido" : "entregado",
    question_state: number % 50 === 0 ? "undeliverable" : "answered",
  };
  const ids = { outbox_id: "o".repeat(90), relationship_id: "r".repeat(75) };
  return [`outbox/${number}`, { ...row, item: JSON.stringify({ ...row, ...ids }) }];
}

/** Each call of the result times a page of failed requests. */
async function withIndexed(worker: Worker, count: number): Promise<() => Promise<number>> {
  for (let first = 0; first < count; first += ROWS_PER_UPDATE) {
    const rows = Array.from({ length: ROWS_PER_UPDATE }, (_, index) => rowOf(first + index));
    const shard = (first / ROWS_PER_UPDATE) % SHARDS;
    await worker.call("POST", "/index", {
      shard,
      sender: randomUUID(),
      version: 1,
      clears: false,
      changed_at: Date.now(),
      rows,
    });
  }
  async function readPage(): Promise<void> {
    const path = `/company/v1/outbox?delivery=fallido&action=${QUESTION}&limit=25`;
    const { outbox } = await worker.call<{ outbox: object[] }>("GET", path);
    if (outbox.length !== 25) throw new Error("The page is not full.");
  }
  for (let warmUp = 0; warmUp < 300; warmUp++) await readPage();
  return async () => {
    const millis: number[] = [];
    while (millis.length < 50) millis.push(await millisOf(readPage));
    return median(millis);
  };
}

/** Milliseconds for a filtered page: among 100,000 requests, then among 10,000. */
export async function listGrowth(): Promise<Comparison> {
  await using large = await startWorker("product");
  await using usual = await startWorker("product");
  return await interleave(7, await withIndexed(large, 100_000), await withIndexed(usual, 10_000));
}

async function askInBatches(worker: Worker, customers: string[]): Promise<number> {
  const requests = customers.map((customer_id) => ({
    action: QUESTION,
    summary: "Did you place order P-1042?",
    target: { id: "P-1042", customer_id },
  }));
  const expected = peers.received + requests.length;
  const millis = await millisOf(async () => {
    const ids: string[] = [];
    for (let first = 0; first < requests.length; first += BATCH) {
      const body = { requests: requests.slice(first, first + BATCH) };
      const headers = { "idempotency-key": randomUUID() };
      ids.push(
        (await worker.call<{ batch_id: string }>("POST", "/company/v1/batches", body, headers))
          .batch_id,
      );
    }
    for (const id of ids) {
      while (
        (await worker.call<{ state: string }>("GET", `/company/v1/batches/${id}`)).state !== "done"
      )
        await sleep(200);
    }
  });
  if (peers.received !== expected) throw new Error("The inbox counted other messages.");
  return (requests.length * 1000) / millis;
}

/** Questions per second to 5,000 customers: in batches, then as single calls. */
export async function batchThroughput(): Promise<Comparison> {
  await using worker = await startWorker("product");
  const relationships = await populate(worker, CUSTOMERS);
  const settled = (side: () => Promise<number>) => () => sleep(SETTLE_MILLIS).then(side);
  return await interleave(
    2,
    settled(() =>
      askInBatches(
        worker,
        relationships.map(({ customer }) => customer),
      ),
    ),
    settled(() => askMany(worker, inTurn(relationships), CUSTOMERS)),
  );
}
