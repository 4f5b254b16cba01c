// Reading and changing stored links.

import { AgentError } from "./error.ts";
import type { StoredLink, StoredMessage } from "./kinds.ts";
import type { Records, Transaction } from "./records.ts";
import { DAY, exactNow, HOUR, MINUTE, now } from "./time.ts";
import type { EndReason, Link } from "./types.ts";

/** How soon a check that failed is repeated, or one that left something awaited with no hint to come. */
export const SOON_SECONDS = 5 * MINUTE;

export type Reader = Pick<Transaction, "get">;

export const noLink = () => new AgentError(404, "link_not_found", "there is no such link");

export async function loadLink(reader: Reader, id: string): Promise<StoredLink> {
  const link = await reader.get("link", [id]);
  if (!link) throw noLink();
  return link;
}

/** Loads a link for a caller, to whom one that was forgotten is gone. */
export async function loadKeptLink(reader: Reader, id: string): Promise<StoredLink> {
  const link = await loadLink(reader, id);
  if (link.own.forgotten) throw noLink();
  return link;
}

export async function linksOf(records: Records, person: string): Promise<StoredLink[]> {
  const ids = await records.list("person", [person]);
  const found = await Promise.all(ids.map((id) => records.get("link", [id])));
  return found.filter((link) => link !== undefined);
}

export const isLive = ({ state }: Link) => state === "pending" || state === "active";

export function publicLink(stored: StoredLink): Link {
  const { own, ...link } = stored;
  const at = link.relationship?.claims.exp ?? 0;
  if (link.state === "active" && now() >= at) {
    return { ...link, state: "expired", ended: { at, reason: "relationship_expired" } };
  }
  const isUntold = own.release && link.ended?.reason === "revoked_by_agent";
  return isUntold ? { ...link, revocation_pending: true } : link;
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

/** The time of an active link's next routine check. It is spread, so that links do not fall due together. */
export function nextCheck({ company, via }: Link): number {
  // In a conversation a check is a message, so it is rare there too.
  const interval = company.status_hints || via === "poppy" ? DAY : 6 * HOUR;
  return now() + Math.round(interval * (1 - Math.random() / 4));
}

/** When to look at a message that has just arrived, if that is sooner than the link's routine. */
export function firstCheck({ via, company }: StoredLink, { kind }: StoredMessage): number {
  if (via === "poppy" || kind === "notice") return Infinity;
  // Only its review tells when a proposal expires.
  if (kind === "proposal") return now();
  return company.status_hints ? Infinity : now() + SOON_SECONDS;
}

function stateAfter(reason: EndReason): Link["state"] {
  if (reason === "declined" || reason === "lapsed" || reason === "failed") return reason;
  return reason === "relationship_expired" ? "expired" : "revoked";
}

/** Ends a link that is pending or active, and notes whether the company must be told. */
export function markEnded(link: StoredLink, reason: EndReason): void {
  // A sign-in that expired with its relationship looks like a revocation, so check for expiry first.
  link.ended = publicLink(link).ended ?? { at: now(), reason };
  link.state = stateAfter(link.ended.reason);
  link.consent = link.poll_at = link.own.device = link.own.granted = link.own.check_at = undefined;
  const isOwnDoing = reason === "revoked_by_agent" || reason === "relationship_replaced";
  // A conversation and a sign-in outlast their relationship, and so does a grant that was not taken.
  const holdsSomething = link.via === "poppy" || !link.relationship || isOwnDoing;
  if (link.own.tokens && holdsSomething) link.own.release = { at: exactNow(), tries: 0 };
}

/** Ends a link, unless it has left `from`, the state that the caller saw. */
export function endLink(
  records: Records,
  { id, state: from }: Link,
  reason: EndReason,
  failure?: AgentError,
): Promise<StoredLink> {
  return changeLink(records, id, (link) => {
    if (link.state !== from || !isLive(link)) return;
    markEnded(link, reason);
    link.failure = failure && { error: failure.code, description: failure.message };
  });
}

/** Ends the link if the company's refusal shows that it has ended there. */
export async function noteRefusal(records: Records, link: Link, refused: AgentError) {
  const { code } = refused;
  const isEnd =
    code === "relationship_revoked" ||
    code === "relationship_expired" ||
    code === "relationship_not_found";
  if (isEnd) await endLink(records, link, code);
  if (code === "conversation_not_found") await endLink(records, link, "failed", refused);
}

/** Poppy §5.6: holds back the link's own next calls for as long as the company asked. */
export async function heedRetryAfter(records: Records, id: string, { retryAfter }: AgentError) {
  if (retryAfter === undefined) return;
  const notBefore = (at: number) => Math.max(at, exactNow() + retryAfter);
  await changeLink(records, id, (link) => {
    link.poll_at &&= notBefore(link.poll_at);
    link.own.check_at &&= notBefore(link.own.check_at);
    if (link.own.release) link.own.release.at = notBefore(link.own.release.at);
  });
}
