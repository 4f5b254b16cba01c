// Moving a link on: waiting for consent, and reading its conversation.

import { POLL_SECONDS, pollDevice } from "./consent.ts";
import type { Context } from "./context.ts";
import { asRefusal } from "./error.ts";
import type { StoredLink } from "./kinds.ts";
import { changeLink, endLink, heedRetryAfter, loadLink, publicLink } from "./links.ts";
import type { PollOptions } from "./path.ts";
import { PATHS } from "./paths.ts";
import { releaseIfDue } from "./release.ts";
import { exactNow, MINUTE, now } from "./time.ts";
import type { Link } from "./types.ts";

const MAX_IDLE_POLL_SECONDS = 5 * MINUTE;

/** A conversation is read less often the longer nothing has come: after a tenth of that time. */
function pauseOf({ state, relationship, own }: StoredLink): number {
  if (state === "pending") return own.device?.interval ?? POLL_SECONDS;
  const idle = now() - (own.conversation?.last_news ?? relationship?.received_at ?? 0);
  return Math.min(MAX_IDLE_POLL_SECONDS, Math.max(POLL_SECONDS, idle / 10));
}

/** Sets the next time first, so that a failure is not retried at once and callers do not overlap. */
async function claimTurn({ records }: Context, id: string): Promise<StoredLink | undefined> {
  let isDue = false;
  const link = await changeLink(records, id, (it) => {
    isDue = (it.poll_at ?? Infinity) <= exactNow();
    if (isDue) it.poll_at = exactNow() + pauseOf(it);
  });
  return isDue ? link : undefined;
}

async function step(context: Context, due: StoredLink, options: PollOptions): Promise<void> {
  const link = due.own.device ? await pollDevice(context, due, due.own.device.code) : due;
  if (link.own.device || link.poll_at === undefined) return;
  await PATHS[link.via].advance(context, link, options);
}

export async function poll(context: Context, id: string, options: PollOptions): Promise<Link> {
  const { records } = context;
  const due = await claimTurn(context, id);
  const failure = due && (await step(context, due, options).catch(asRefusal));
  if (failure) await heedRetryAfter(records, id, failure);
  let link = await loadLink(records, id);
  if (!due) return publicLink(link);
  // Check the deadline after the step, which may have found an approval that was given in time.
  if (link.state === "pending" && now() > link.own.consent_until) {
    link = await endLink(records, link, "lapsed");
  } else if (publicLink(link).state === "expired") {
    link = await endLink(records, link, "relationship_expired");
  }
  if (link.poll_at !== undefined && failure) throw failure;
  // What fails here is left to `tick`.
  await releaseIfDue(context, id).catch(asRefusal);
  if (link.renews) await releaseIfDue(context, link.renews).catch(asRefusal);
  return publicLink(link);
}
