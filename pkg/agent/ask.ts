// Asking for a relationship, for the first time or again.

import type { Context } from "./context.ts";
import { discover } from "./discover.ts";
import { AgentError } from "./error.ts";
import type { StoredLink } from "./kinds.ts";
import { linksOf, loadKeptLink } from "./links.ts";
import { askNatively } from "./native.ts";
import { checkWish } from "./options.ts";
import { askInWords } from "./poppy/ask.ts";
import type { Records } from "./records.ts";
import { now } from "./time.ts";
import type { Wish } from "./types.ts";

/** Poppy §5.1: the pseudonym is random, stays the same, and differs at each company. */
function pseudonym(records: Records, issuer: string, person: string): Promise<string> {
  return records.transact(async (tx) => {
    const subject = (await tx.get("subject", [issuer, person])) ?? crypto.randomUUID();
    await tx.put("subject", [issuer, person], subject);
    // It counts as idle until retention finds a link, since the request may yet fail.
    await tx.put("acquaintance", [person, issuer], { person, issuer, idle_since: now() });
    return subject;
  });
}

export async function ask(context: Context, wish: Wish, renews?: string): Promise<StoredLink> {
  checkWish(wish);
  const { person, via = "inbox" } = wish;
  const company = await discover(context.identity.origin, wish.company, via);
  const subject = await pseudonym(context.records, company.issuer, person);
  const asker = { person, company, subject, via, renews };
  return wish.via === "poppy"
    ? askInWords(context, asker, wish.text)
    : askNatively(context, asker, wish);
}

/** Asks for what the person allowed last time. A renewal that still waits for them is given again. */
export async function renew(context: Context, id: string): Promise<StoredLink> {
  const { person, company, via, relationship } = await loadKeptLink(context.records, id);
  if (!relationship)
    throw new AgentError(409, "not_renewable", "the link never had a relationship");
  const isWaiting = ({ renews, state, own }: StoredLink) =>
    renews === id && state === "pending" && now() < own.consent_until;
  const waiting = (await linksOf(context.records, person)).find(isWaiting);
  if (waiting) return waiting;
  const { actions, limits, iat, exp } = relationship.claims;
  const terms =
    via === "poppy"
      ? { via, text: `Please renew my VXP relationship: ${actions.join(", ")}` }
      : { actions, max_per_day: limits.max_per_day, duration_seconds: exp - iat };
  return ask(context, { company: company.domain, person, ...terms }, id);
}
