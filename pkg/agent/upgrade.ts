// Version 0.1 kept no indexes. `tick` adds its records to them a batch at a time, and a call that is
// about one person adds theirs first.

import type { Context } from "./context.ts";
import type { Kinds, StoredLink } from "./kinds.ts";
import { isLive, linksOf, nextCheck } from "./links.ts";
import type { Records } from "./records.ts";
import { now } from "./time.ts";
import type { EndReason } from "./types.ts";

const BATCH = 200;

function reasonOf({ state }: StoredLink): EndReason {
  return (
    state === "revoked" || state === "expired" ? `relationship_${state}` : state
  ) as EndReason;
}

/** Writing a record again puts it in the indexes. */
async function upgradeLink(records: Records, { id, own }: StoredLink): Promise<void> {
  if (own.indexed) return;
  for (const message of await records.list("message", [id])) {
    const key = [id, message.id];
    await records.transact(async (tx) => tx.put("message", key, await tx.get("message", key)));
  }
  await records.transact(async (tx) => {
    const link = await tx.get("link", [id]);
    if (!link) return;
    link.own.indexed = true;
    if (link.state === "active") link.own.check_at ??= nextCheck(link);
    if (!isLive(link) && !link.ended) {
      link.ended = { at: now(), reason: reasonOf(link) };
      // That version did not note whether the company had heard of a revocation.
      const mayStand = link.state === "revoked" && now() < (link.relationship?.claims.exp ?? 0);
      if (mayStand) link.own.release = { at: nextCheck(link), tries: 0 };
    }
    await tx.put("link", [id], link);
  });
}

const progressOf = async ({ records }: Context): Promise<Kinds["upgrade"]> =>
  (await records.get("upgrade", [])) ?? { stage: "subject" };

export const isUpgraded = async (context: Context) => (await progressOf(context)).stage === "done";

/** Upgrades one batch. Two processes may do the same one, which does no harm. */
async function upgradeBatch({ records }: Context, { stage, after }: Kinds["upgrade"]) {
  if (stage === "done") return;
  const rows = await records.scan(stage, { after, limit: BATCH });
  for (const { parts, value } of rows) {
    if (typeof value !== "string") {
      await upgradeLink(records, value);
      continue;
    }
    const [issuer = "", person = ""] = parts;
    await records.transact(async (tx) => {
      if (!(await tx.get("subject", parts)) || (await tx.get("acquaintance", [person, issuer])))
        return;
      await tx.put("acquaintance", [person, issuer], { person, issuer, idle_since: now() });
    });
  }
  const next = stage === "subject" ? "link" : "done";
  const progress = rows.length < BATCH ? { stage: next } : { stage, after: rows.at(-1)?.parts };
  await records.transact((tx) => tx.put("upgrade", [], progress as Kinds["upgrade"]));
}

/** Upgrades a batch of each stage that is left. */
export async function upgradeSome(context: Context): Promise<void> {
  const progress = await progressOf(context);
  await upgradeBatch(context, progress);
  if (progress.stage === "subject") await upgradeBatch(context, await progressOf(context));
}

/** Makes every pseudonym findable by its person. */
export async function upgradeSubjects(context: Context): Promise<void> {
  for (let it = await progressOf(context); it.stage === "subject"; it = await progressOf(context)) {
    await upgradeBatch(context, it);
  }
}

export async function upgradePerson(context: Context, person: string): Promise<void> {
  if (await isUpgraded(context)) return;
  for (const link of await linksOf(context.records, person))
    await upgradeLink(context.records, link);
}
