// All that the agent does unasked. The indexes are in order of time, so only what is due is read.

import { checkIfDue } from "./check.ts";
import type { Context } from "./context.ts";
import { deleteIdlePseudonym, deleteLink, deleteMessage } from "./forget.ts";
import { handOverIfDue } from "./handover.ts";
import { timeOf, timePart } from "./indexes.ts";
import type { Index, Pointer, Target } from "./kinds.ts";
import { endLink, publicLink } from "./links.ts";
import { poll } from "./polling.ts";
import { releaseIfDue } from "./release.ts";
import { exactNow, now } from "./time.ts";
import type { Tick } from "./types.ts";
import { isUpgraded, upgradeSome } from "./upgrade.ts";

export interface TickOptions {
  /** The most jobs to run in this call. The default is 1,000. */
  limit?: number;
  /** How many run at once. The default is 32. */
  concurrency?: number;
}

async function tendLink(context: Context, id: string): Promise<void> {
  const link = await context.records.get("link", [id]);
  if (!link) return;
  if (link.poll_at !== undefined) await poll(context, id, {});
  if (link.state === "active" && publicLink(link).state === "expired") {
    await endLink(context.records, link, "relationship_expired");
  }
  if ((link.own.check_at ?? Infinity) <= now()) await checkIfDue(context, id);
  await releaseIfDue(context, id);
}

const tend = (context: Context, [kind, ...key]: Target) =>
  kind === "link" ? tendLink(context, key[0]) : handOverIfDue(context, key);

async function discard(context: Context, target: Target): Promise<void> {
  const { records } = context;
  if (target[0] === "link") return deleteLink(context, target[1]);
  if (target[0] === "acquaintance") return deleteIdlePseudonym(records, target[1], target[2]);
  const [, linkId, id] = target;
  const link = await records.get("link", [linkId]);
  await records.transact((tx) => deleteMessage(tx, linkId, id, link?.company.issuer ?? ""));
}

/**
 * A process of version 0.1 changes records and not the indexes. An entry that it left behind would be
 * due for ever, so one that is still there after its job is made again from its record.
 */
async function mendIndex({ records }: Context, index: Index, { at, to: [kind, ...key] }: Pointer) {
  if (!(await records.get(index, at))) return;
  await records.transact(async (tx) => {
    await tx.put(index, at, undefined);
    await tx.put(kind, key, await tx.get(kind, key));
  });
}

export async function nextTick(context: Context): Promise<number | undefined> {
  if (!(await isUpgraded(context))) return now();
  const firstIn = async (index: "due" | "aged") => {
    const [first] = await context.records.scan(index, { limit: 1 });
    return first ? timeOf(first.value) : Infinity;
  };
  const { retentionSeconds } = context;
  const deletion = retentionSeconds ? (await firstIn("aged")) + retentionSeconds : Infinity;
  const next = Math.min(await firstIn("due"), deletion);
  return next === Infinity ? undefined : next;
}

export async function tick(context: Context, options: TickOptions): Promise<Tick> {
  const { limit = 1000, concurrency = 32 } = options;
  if (![limit, concurrency].every((count) => Number.isSafeInteger(count) && count > 0)) {
    throw new TypeError("limit and concurrency must be whole numbers from 1");
  }
  await upgradeSome(context);
  const jobsIn = async (index: "due" | "aged", until: number, most: number, run: typeof tend) => {
    const rows = await context.records.scan(index, { through: timePart(until), limit: most });
    return rows.map(({ value }) => ({ index, pointer: value, run }));
  };
  const jobs = await jobsIn("due", exactNow(), limit, tend);
  const { retentionSeconds } = context;
  if (retentionSeconds && jobs.length < limit) {
    jobs.push(
      ...(await jobsIn("aged", exactNow() - retentionSeconds, limit - jobs.length, discard)),
    );
  }
  const failures: Tick["failures"] = [];
  const queue = jobs.values();
  async function work(): Promise<void> {
    for (const { index, pointer, run } of queue) {
      const { to } = pointer;
      const link_id = to[0] === "acquaintance" ? undefined : to[1];
      await run(context, to).catch((error) => failures.push({ link_id, error }));
      await mendIndex(context, index, pointer);
    }
  }
  await Promise.all(Array.from({ length: Math.min(concurrency, jobs.length) }, work));
  return { ran: jobs.length, failures, next_at: await nextTick(context) };
}
