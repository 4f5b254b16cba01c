// `vxp batch`

import { createHash, randomUUID } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { format, parse, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readBatchFile, type Row } from "../../batch/file.ts";
import { faultsOf, partsOf, requestsOf } from "../../batch/parts.ts";
import { resultCsv } from "../../batch/result.ts";
import type { CompanyClient } from "../../company/client.ts";
import type { Batch, BatchItem } from "../../company/records.ts";
import { stringifyExactly } from "../../shared/json.ts";
import { Exit, UsageError } from "../command.ts";
import { about, readText } from "../files.ts";
import { warn } from "../terminal.ts";
import { everyPage, supportCommand } from "./frame.ts";

const POLL_MS = 500;
/** The edge keeps a batch, and so its idempotency key, for at least this long. */
const RESUMABLE_MS = 7 * 24 * 3600 * 1000;

/** What tells a second run that the file was sent before. */
interface Receipt {
  digest: string;
  run: string;
  started_at: string;
}

/** The start of each part's idempotency key. The same rows give the same keys, and so are sent once. */
function runKey(file: string, rows: Row[], again: boolean): string {
  const hash = createHash("sha256");
  for (const { request } of rows) hash.update(stringifyExactly(request));
  const receiptFile = `${file}.sent.json`;
  const fresh = {
    digest: hash.digest("base64url"),
    run: again ? randomUUID() : "first",
    started_at: new Date().toISOString(),
  };
  if (again || !existsSync(receiptFile)) {
    about(receiptFile, () => writeFileSync(receiptFile, JSON.stringify(fresh)));
  }
  const text = readText(receiptFile);
  const { digest, run, started_at } = about(receiptFile, () => JSON.parse(text) as Receipt);
  if (digest !== fresh.digest || Date.now() - Date.parse(started_at) > RESUMABLE_MS) {
    const why = digest === fresh.digest ? "too long ago to resume" : "and has changed since";
    throw new UsageError(
      `${file} was sent at ${started_at}, ${why}. To send every row anew, add --again`,
    );
  }
  return `file ${digest} ${run}`;
}

function totals(batches: Batch[]): Batch["counts"] {
  const sum = (name: keyof Batch["counts"]) =>
    batches.reduce((all, it) => all + it.counts[name], 0);
  return {
    total: sum("total"),
    pending: sum("pending"),
    accepted: sum("accepted"),
    refused: sum("refused"),
  };
}

async function untilEnded(client: CompanyClient, batches: Batch[]): Promise<void> {
  let shown = "";
  for (;;) {
    const { total, pending, refused } = totals(batches);
    const progress = `${total - pending} of ${total} done, ${refused} refused`;
    if (progress !== shown) warn((shown = progress));
    if (pending === 0) return;
    await sleep(POLL_MS);
    for (const [index, batch] of batches.entries()) {
      if (batch.counts.pending === 0) continue;
      batches[index] = await client.batch(batch.batch_id);
      // Batches start in order, so one that has not begun stands for those behind it.
      if (batches[index].counts.pending === batch.counts.total) break;
    }
  }
}

function resultRow({ line, request }: Row, item: BatchItem | undefined, batch: Batch) {
  const accepted = batch.dry_run ? "reachable" : "accepted";
  return {
    line,
    customer_id: request.target.customer_id,
    target_id: request.target.id,
    action: request.action,
    result: item?.state === "accepted" ? accepted : "refused",
    error: item?.error,
    outbox_id: item?.outbox_id,
    batch_id: batch.batch_id,
  };
}

export const batch = supportCommand({
  summary: "Send a file of requests",
  help: `Usage: vxp batch FILE [OPTIONS]

FILE is JSON lines, each the body of a send, or CSV with the columns customer_id, action,
target_id and summary. Nothing is sent if any row is malformed. Run it again to resume:
no row is sent twice. It exits with 1 if any row was refused.

  --dry-run       Only find out who could be reached
  --result FILE   Where each row's outcome goes (NAME.result.csv, or NAME.dry-run.csv)
  --again         Send every row anew, though the file was sent before`,
  argument: "file",
  options: {
    "dry-run": { type: "boolean" },
    result: { type: "string" },
    again: { type: "boolean" },
  },

  async run({ client, typed: file, values, show }) {
    const dry_run = Boolean(values["dry-run"]);
    const { dir, name } = parse(file);
    const resultFile =
      values.result ?? format({ dir, name, ext: dry_run ? ".dry-run.csv" : ".result.csv" });
    if (resolve(resultFile) === resolve(file))
      throw new UsageError("--result would overwrite FILE");

    const read = readBatchFile(about(file, () => readFileSync(file)));
    const faults = await faultsOf(read, (part) => client.checkBatch(part));
    if (faults.length > 0) {
      for (const { line, description } of faults) warn(`${file}, line ${line}: ${description}`);
      warn("Nothing was sent.");
      return Exit.refused;
    }
    about(resultFile, () => writeFileSync(resultFile, "", { flag: "a" }));

    const key = dry_run ? randomUUID() : runKey(file, read.rows, Boolean(values.again));
    const [parts, batches] = [partsOf(read.rows), [] as Batch[]];
    for (const [index, part] of parts.entries()) {
      const body = { requests: requestsOf(part), dry_run };
      batches.push(await client.createBatch(body, { idempotencyKey: `${key} ${index}` }));
      warn(`Lines ${part[0]?.line} to ${part.at(-1)?.line} are ${batches[index]?.batch_id}`);
    }
    await untilEnded(client, batches);

    const results = [];
    for (const [index, it] of batches.entries()) {
      const items = await everyPage("items", (page) =>
        client.batchItems(it.batch_id, { ...page, limit: 500 }),
      );
      results.push(...(parts[index] ?? []).map((row, at) => resultRow(row, items[at], it)));
    }
    const csv = resultCsv(results);
    about(resultFile, () => writeFileSync(resultFile, csv));
    const counts = totals(batches);
    const outcome = dry_run ? "could be reached. Nothing was sent" : "accepted for delivery";
    show({ batches, counts, result: resultFile }, [
      `${counts.accepted} of ${counts.total} ${outcome}. ${resultFile} has each row's outcome.`,
    ]);
    return counts.refused > 0 ? Exit.refused : Exit.done;
  },
});

export const cancelBatch = supportCommand({
  summary: "Stop a batch",
  help: "Usage: vxp cancel-batch BATCH_ID [OPTIONS]\n\nWhat was sent is not withdrawn.\n",
  argument: "batch's id",

  async run({ client, id, show }) {
    const after = await client.cancelBatch(id);
    const { accepted, pending, total } = after.counts;
    show(after, [
      `The batch is ${after.state}. Of ${total}, ${accepted} were accepted and ${pending} are under way.`,
    ]);
    return after.state === "cancelled" ? Exit.done : Exit.refused;
  },
});
