// Reading and changing stored links and their messages.

import { AgentError } from "./error.ts";
import type { Records, StoredLink, Transaction } from "./records.ts";
import type { Link, Message, MessageRef } from "./types.ts";

export const now = () => Math.floor(Date.now() / 1000);

type Reader = Pick<Transaction, "get">;

export async function loadLink(reader: Reader, id: string): Promise<StoredLink> {
  const link = await reader.get("link", [id]);
  if (!link) throw new AgentError(404, "link_not_found", "there is no such link");
  return link;
}

export function publicLink(stored: StoredLink): Link {
  const { own: _, ...link } = stored;
  const hasRunOut = link.state === "active" && now() >= (link.relationship?.claims.exp ?? 0);
  return hasRunOut ? { ...link, state: "expired" } : link;
}

export function changeLink(
  records: Records,
  id: string,
  change: (link: StoredLink, tx: Transaction) => unknown,
): Promise<StoredLink> {
  return records.transact(async (tx) => {
    const link = await loadLink(tx, id);
    await change(link, tx);
    await tx.put("link", [id], link);
    return link;
  });
}

/** Ends a link, unless it has left `from`, the state that the caller saw. */
export function endLink(
  records: Records,
  { id, state: from }: Link,
  state: Link["state"],
  failure?: AgentError,
): Promise<StoredLink> {
  return changeLink(records, id, (link) => {
    if (link.state !== from || !["pending", "active"].includes(from)) return;
    // A sign-in that expired with its relationship looks like a revocation, so check for expiry first.
    link.state = publicLink(link).state === "expired" ? "expired" : state;
    link.failure = failure && { error: failure.code, description: failure.message };
    link.consent = link.poll_at = link.own.device = link.own.granted = undefined;
  });
}

/** A company does not announce a revocation, so its refusals are how the agent learns of one. */
export async function noteRefusal(records: Records, link: Link, refused: AgentError) {
  const { code } = refused;
  if (code === "relationship_revoked") await endLink(records, link, "revoked");
  if (code === "relationship_expired") await endLink(records, link, "expired");
  if (code === "conversation_not_found") await endLink(records, link, "failed", refused);
}

export type OfKind<Kind> = Extract<Message, { kind: Kind }>;

export async function loadMessage<Kind extends Message["kind"]>(
  reader: Reader,
  { link_id, id }: MessageRef,
  kind: Kind,
): Promise<OfKind<Kind>> {
  const message = await reader.get("message", [link_id, id]);
  if (message?.kind !== kind) {
    throw new AgentError(404, "message_not_found", `there is no such ${kind}`);
  }
  return message as OfKind<Kind>;
}

export function changeMessage<Held extends Message>(
  records: Records,
  message: Held,
  members: Partial<Held>,
): Promise<void> {
  return records.transact(async (tx) => {
    const current = await loadMessage(tx, message, message.kind);
    await tx.put("message", [message.link_id, message.id], { ...current, ...members });
  });
}

/** Deletes a link but keeps the pseudonym, so that the company recognises the person next time. */
export function deleteLink(records: Records, id: string): Promise<void> {
  return records.transact(async (tx) => {
    const link = await tx.get("link", [id]);
    if (!link) return;
    const { issuer } = link.company;
    for (const message of await records.list("message", [id])) {
      await tx.put("message", [id, message.id], undefined);
      await tx.put("unverified", [id, message.id], undefined);
      await tx.put("seen", [issuer, message.id], undefined);
      if (message.kind !== "proposal") continue;
      await tx.put("request", [String(message.content.request_id)], undefined);
    }
    if (link.relationship) await tx.put("agreement", [issuer, link.relationship.id], undefined);
    await tx.put("person", [link.person, id], undefined);
    await tx.put("link", [id], undefined);
  });
}
