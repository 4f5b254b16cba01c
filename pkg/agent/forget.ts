// Deleting: a message, a link, a person, and whatever retention says is over.

import type { Context } from "./context.ts";
import { asRefusal } from "./error.ts";
import type { StoredLink, StoredMessage } from "./kinds.ts";
import { changeLink, linksOf } from "./links.ts";
import type { Records, Transaction } from "./records.ts";
import { markRevoked, releaseIfDue } from "./release.ts";
import { exactNow, now } from "./time.ts";
import { upgradeSubjects } from "./upgrade.ts";

export async function deleteMessage(tx: Transaction, linkId: string, id: string, issuer: string) {
  const message: StoredMessage | undefined = await tx.get("message", [linkId, id]);
  if (!message) return;
  await tx.put("message", [linkId, id], undefined);
  await tx.put("unverified", [linkId, id], undefined);
  await tx.put("seen", [issuer, id], undefined);
  if (message.replaces) await tx.put("successor", [linkId, message.replaces], undefined);
  if (message.kind === "proposal") {
    await tx.put("request", [String(message.content.request_id)], undefined);
  }
}

/** What the release of a deleted link needs. It no longer says whose the link was. */
function remainsOf(link: StoredLink): StoredLink | undefined {
  const { id, company, subject, via, state, created_at, relationship, own } = link;
  // Requests go to the newest open conversation, so one that nobody reads would cut off the others.
  const hasConversation = own.tokens && own.conversation?.id && !link.ended;
  const closing = { at: exactNow(), tries: 0, keeps_grant: true } as const;
  const release = own.release ?? (hasConversation ? closing : undefined);
  if (!release) return undefined;
  const { tokens, dpop_key, consent_until } = own;
  const conversation = own.conversation && { ...own.conversation, ask: undefined, said: undefined };
  const kept = { tokens, dpop_key, consent_until, conversation, release, asked: {}, received: 0 };
  const ended = state === "pending" || state === "active" ? "revoked" : state;
  const named = { id, person: "", company, subject, via, state: ended, created_at, relationship };
  return { ...named, own: { ...kept, forgotten: true, indexed: true } } as StoredLink;
}

/** Deletes a link with its messages. The pseudonym stays, so that the company knows the person again. */
export async function deleteLink(context: Context, id: string): Promise<void> {
  const { records } = context;
  for (let isDeleted = false; !isDeleted;) {
    const link = await records.get("link", [id]);
    if (!link || link.own.forgotten) return;
    const { person, company } = link;
    for (const message of await records.list("message", [id])) {
      await records.transact((tx) => deleteMessage(tx, id, message.id, company.issuer));
    }
    isDeleted = await records.transact(async (tx) => {
      const current = await tx.get("link", [id]);
      if (!current || current.own.forgotten) return true;
      // A message that has arrived meanwhile must go first.
      if (current.own.received !== link.own.received) return false;
      if (current.relationship) {
        await tx.put("agreement", [company.issuer, current.relationship.id], undefined);
      }
      await tx.put("person", [person, id], undefined);
      await tx.put("link", [id], remainsOf(current));
      const acquaintance = { person, issuer: company.issuer, idle_since: now() };
      await tx.put("acquaintance", [person, company.issuer], acquaintance);
      return true;
    });
  }
  await releaseIfDue(context, id).catch(asRefusal);
}

/** Deletes a person's pseudonym at an issuer, unless they have a link there. */
export function deleteIdlePseudonym(records: Records, person: string, issuer: string) {
  return records.transact(async (tx) => {
    if ((await tx.get("acquaintance", [person, issuer]))?.idle_since === undefined) return;
    const isInUse = (await linksOf(records, person)).some((it) => it.company.issuer === issuer);
    await tx.put("acquaintance", [person, issuer], isInUse ? { person, issuer } : undefined);
    if (!isInUse) await tx.put("subject", [issuer, person], undefined);
  });
}

/** Revokes a person's relationships, and deletes every record that names them. */
export async function erase(context: Context, person: string): Promise<void> {
  const { records } = context;
  await upgradeSubjects(context);
  const links = await linksOf(records, person);
  await Promise.all(
    links.map(async ({ id }) => {
      await changeLink(records, id, markRevoked);
      await deleteLink(context, id);
    }),
  );
  for (const { issuer } of await records.list("acquaintance", [person])) {
    await records.transact(async (tx) => {
      await tx.put("acquaintance", [person, issuer], undefined);
      await tx.put("subject", [issuer, person], undefined);
    });
  }
}
