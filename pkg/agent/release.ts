// Telling a company that a link has ended, as often as it takes (R10).

import type { Context } from "./context.ts";
import { asRefusal, isPassing } from "./error.ts";
import type { StoredLink } from "./kinds.ts";
import { changeLink, heedRetryAfter, isLive, loadKeptLink, markEnded } from "./links.ts";
import { PATHS } from "./paths.ts";
import { DAY, exactNow, nextTry, now } from "./time.ts";

/** The refusals which show that the company holds nothing more. */
const ALREADY_GONE = ["relationship_not_found", "relationship_revoked", "relationship_expired"];
/** How long to keep trying for a grant that never became a relationship. */
const WITHOUT_RELATIONSHIP_SECONDS = 30 * DAY;

function finish({ records }: Context, id: string): Promise<void> {
  return records.transact(async (tx) => {
    const link = await tx.get("link", [id]);
    if (!link) return;
    link.own.release = undefined;
    await tx.put("link", [id], link.own.forgotten ? undefined : link);
  });
}

/** Makes one try if it is due. The next is set first, in case this one never reports. */
export async function releaseIfDue(context: Context, id: string): Promise<void> {
  const link = await context.records.transact(async (tx): Promise<StoredLink | undefined> => {
    const it = await tx.get("link", [id]);
    if (!it?.own.release || it.own.release.at > exactNow()) return undefined;
    Object.assign(it.own.release, nextTry(it.own.release));
    await tx.put("link", [id], it);
    return it;
  });
  if (!link) return;
  const failure = await PATHS[link.via].release(context, link).catch(asRefusal);
  if (!failure || ALREADY_GONE.includes(failure.code)) return finish(context, id);
  // A relationship that still stands is worth another try whatever the refusal, until it expires.
  const standsUntil = link.relationship?.claims.exp;
  const patience = isPassing(failure) ? link.created_at + WITHOUT_RELATIONSHIP_SECONDS : 0;
  if (now() < (standsUntil ?? patience)) await heedRetryAfter(context.records, id, failure);
  else await finish(context, id);
  throw failure;
}

/** Ends a link at once, and makes the telling of its company due. */
export function markRevoked(link: StoredLink): void {
  if (isLive(link)) markEnded(link, "revoked_by_agent");
  // Version 0.1 did not note whether the company had heard.
  const isOwed = link.own.release ?? (!link.ended && link.own.tokens);
  if (isOwed) link.own.release = { at: exactNow(), tries: link.own.release?.tries ?? 0 };
}

export async function revoke(context: Context, id: string): Promise<void> {
  await loadKeptLink(context.records, id);
  await changeLink(context.records, id, markRevoked);
  await releaseIfDue(context, id);
}
