// Moving a link on: waiting for consent, and reading its conversation.

import { POLL_SECONDS, pollDevice } from "./consent.ts";
import type { Context } from "./context.ts";
import { asRefusal } from "./error.ts";
import { changeLink, endLink, loadLink, now, publicLink } from "./links.ts";
import { native } from "./native.ts";
import type { PollOptions } from "./path.ts";
import { poppy } from "./poppy/path.ts";
import type { StoredLink } from "./records.ts";
import type { Link } from "./types.ts";

export const PATHS = { inbox: native, poppy };

/** Sets the next time first, so that a failure is not retried at once and callers do not overlap. */
async function claimTurn({ records }: Context, id: string): Promise<StoredLink | undefined> {
  let isDue = false;
  const link = await changeLink(records, id, (it) => {
    const present = Date.now() / 1000;
    isDue = (it.poll_at ?? Infinity) <= present;
    if (isDue) it.poll_at = present + (it.own.device?.interval ?? POLL_SECONDS);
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
  let link = await loadLink(records, id);
  if (!due) return publicLink(link);

  // Check the deadline after the step, which may have found an approval that was given in time.
  if (link.state === "pending" && now() > link.own.consent_until) {
    link = await endLink(records, link, "lapsed");
  } else if (publicLink(link).state === "expired") {
    link = await endLink(records, link, "expired");
  }
  if (link.poll_at !== undefined && failure) throw failure;
  // Release the delegation or the conversation. The link has ended whether or not this works.
  if (link.state !== "pending" && link.state !== "active") {
    await PATHS[link.via].release(context, link).catch(asRefusal);
  }
  return publicLink(link);
}

export function sleepUntil(seconds: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const wake = () => resolve(signal?.removeEventListener("abort", abort));
    const timer = setTimeout(wake, Math.max(0, Math.ceil(seconds * 1000 - Date.now())));
    signal?.addEventListener("abort", abort, { once: true });
  });
}
