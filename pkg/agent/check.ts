// Asking a company what has changed: when a caller wants to know, when it is due, and after a hint.

import type { Context } from "./context.ts";
import { asRefusal, isPassing } from "./error.ts";
import type { StoredLink, StoredMessage } from "./kinds.ts";
import { changeLink, loadLink, nextCheck, publicLink, SOON_SECONDS } from "./links.ts";
import { readQuestion } from "./native.ts";
import { PATHS } from "./paths.ts";
import { Negotiation } from "./proposals.ts";
import { releaseIfDue } from "./release.ts";
import { HOUR, MINUTE, now } from "./time.ts";

const HINTED_READS_PER_MINUTE = 10;

/** A link's messages of which the company may yet say something new. */
async function unsettledOf({ records }: Context, link: StoredLink): Promise<StoredMessage[]> {
  if (link.via === "poppy") return [];
  const pointers = await records.list("unsettled", [link.id]);
  const found = await Promise.all(pointers.map(({ at }) => records.get("message", at)));
  return found.filter((message) => message !== undefined);
}

async function readMessage(context: Context, link: StoredLink, message: StoredMessage) {
  try {
    if (message.kind === "question") await readQuestion(context, link, message);
    else await (await Negotiation.open(context, message)).review();
  } catch (error) {
    // A company that will not tell of one message may still tell of the others.
    if (isPassing(asRefusal(error))) throw error;
  }
}

async function readRelationship(context: Context, link: StoredLink): Promise<void> {
  if (publicLink(link).state !== "active") return;
  const failure = await PATHS[link.via].check(context, link).catch(asRefusal);
  // A refusal that ended the link is the answer.
  if (failure && (await loadLink(context.records, link.id)).state === "active") throw failure;
  await releaseIfDue(context, link.id).catch(asRefusal);
}

/** Reads the relationship, and then each of its messages that is not settled. */
export async function check(context: Context, link: StoredLink): Promise<void> {
  await readRelationship(context, link);
  if ((await loadLink(context.records, link.id)).state !== "active") return;
  for (const message of await unsettledOf(context, link)) await readMessage(context, link, message);
}

export async function checkIfDue(context: Context, id: string): Promise<void> {
  let claimed: number | undefined;
  const link = await changeLink(context.records, id, ({ own }) => {
    claimed = (own.check_at ?? Infinity) <= now() ? now() + SOON_SECONDS : undefined;
    own.check_at = claimed ?? own.check_at;
  });
  if (claimed === undefined) return;
  await check(context, link).catch(async (error) => {
    // A lasting refusal would only be repeated, so it waits longer than an outage does.
    if (!isPassing(asRefusal(error))) await postpone(now() + HOUR);
    throw error;
  });
  const isRecent = ({ received_at }: StoredMessage) => now() < received_at + HOUR;
  const awaitsNews =
    !link.company.status_hints && (await unsettledOf(context, link)).some(isRecent);
  if (!awaitsNews) await postpone(nextCheck(link));

  /** A message or a hint that came meanwhile has set an earlier time, which stands. */
  function postpone(until: number) {
    return changeLink(context.records, id, ({ own }) => {
      if (own.check_at === claimed) own.check_at = until;
    });
  }
}

/**
 * Anyone can post a hint, so it is believed in nothing: it only causes a read from the company. Past a
 * few a minute, and when the read fails, the link's next check is brought forward instead.
 */
export async function takeHint(context: Context, hint: Record<string, unknown>): Promise<void> {
  const { records } = context;
  const { iss, relationship_id, alert_id, request_id } = hint;
  const id = await records.get("agreement", [String(iss), String(relationship_id)]);
  if (id === undefined) return;
  const checkBy = ({ state, own }: StoredLink, at: number) => {
    if (state === "active") own.check_at = Math.min(own.check_at ?? at, at);
  };
  let mayRead = false;
  const link = await changeLink(records, id, (it) => {
    const { own } = it;
    if (!own.hinted || own.hinted.until <= now()) own.hinted = { reads: 0, until: now() + MINUTE };
    mayRead = own.hinted.reads < HINTED_READS_PER_MINUTE && it.via === "inbox";
    if (mayRead) own.hinted.reads++;
    else if (it.via === "inbox") checkBy(it, own.hinted.until);
  });
  if (!mayRead) return;
  const isNamed = ({ kind, content }: StoredMessage) =>
    kind === "question" ? content.alert_id === alert_id : content.request_id === request_id;
  try {
    if (alert_id === undefined && request_id === undefined)
      return await readRelationship(context, link);
    const message = (await unsettledOf(context, link)).find(isNamed);
    if (message) await readMessage(context, link, message);
  } catch (error) {
    const wait = Math.max(MINUTE, asRefusal(error).retryAfter ?? 0);
    await changeLink(records, id, (it) => checkBy(it, now() + wait));
  }
}
