// What both paths share on the way to a relationship: the device flow, and taking the agreement.

import { type RelationshipEntry, verifyAgreement } from "vxp-relationship/verify";
import { type Context, parties, withLead, withoutKeys } from "./context.ts";
import { AgentError, asRefusal, isPassing } from "./error.ts";
import { Issuer, type Peer } from "./issuer.ts";
import { generateJwk } from "./keys.ts";
import { changeLink, endLink, isLive, markEnded, nextCheck } from "./links.ts";
import type { Transaction } from "./records.ts";
import type { StoredLink } from "./kinds.ts";
import { rule } from "./rules.ts";
import { now } from "./time.ts";

/** RFC 8628 §3.5: the default interval, and what `slow_down` adds to it. */
export const POLL_SECONDS = 5;

/** Who asks for a link, and which link it is to renew. */
export type Asker = Omit<Peer, "own"> & Pick<StoredLink, "person" | "renews">;

export function companyPage({ company, via }: Peer, url: unknown): string {
  rule("checkPage", { url, via, issuer: company.issuer, domain: company.domain });
  return String(url);
}

/** Starts a device authorization, and stores the link that waits for it. */
export async function openLink(
  context: Context,
  peer: Asker,
  parameters: Record<string, string>,
  own: Pick<StoredLink["own"], "asked" | "conversation">,
): Promise<StoredLink> {
  const device = await new Issuer(context.identity, peer).authorize(parameters);
  const url = companyPage(peer, device.verification_uri_complete ?? device.verification_uri);
  const link: StoredLink = {
    id: crypto.randomUUID(),
    ...peer,
    state: "pending",
    created_at: Date.now() / 1000,
    consent: { url, user_code: device.user_code },
    poll_at: now(),
    own: {
      ...own,
      consent_until: now() + device.expires_in,
      device: { code: device.device_code, interval: device.interval ?? POLL_SECONDS },
      received: 0,
      dpop_key: await generateJwk(),
      indexed: true,
    },
  };
  await context.records.transact(async (tx) => {
    await tx.put("link", [link.id], link);
    await tx.put("person", [link.person, link.id], link.id);
  });
  return link;
}

/**
 * Polls the token endpoint once (RFC 8628 §3.4). The link has tokens and no `device` when the person
 * has approved.
 */
export async function pollDevice(context: Context, link: StoredLink, code: string) {
  const { records, identity } = context;
  const outcome = await new Issuer(identity, link).redeem(code).catch(asRefusal);
  if (!(outcome instanceof AgentError)) {
    return changeLink(records, link.id, (it) => {
      Object.assign(it.own, outcome, { device: undefined });
      it.consent = undefined;
    });
  }
  switch (outcome.code) {
    case "authorization_pending":
    case "slow_down":
      return changeLink(records, link.id, (it) => {
        if (!it.own.device) return;
        if (outcome.code === "slow_down") it.own.device.interval += POLL_SECONDS;
        it.poll_at = Date.now() / 1000 + it.own.device.interval;
      });
    case "access_denied":
      return endLink(records, link, "declined");
    case "expired_token":
      return endLink(records, link, "lapsed");
    default:
      // Keep the device code after an error that may pass, including the company's failure to fetch the
      // agent's keys.
      if (isPassing(outcome) || outcome.code === "invalid_client") throw outcome;
      return endLink(records, link, "failed", outcome);
  }
}

async function endRenewed(tx: Transaction, id: string, renewedBy: string): Promise<void> {
  const old = await tx.get("link", [id]);
  if (!old || old.own.forgotten) return;
  old.renewed_by = renewedBy;
  if (isLive(old)) markEnded(old, "relationship_replaced");
  await tx.put("link", [id], old);
}

/** Verifies the agreement (R4, R14). The link becomes active, or fails with the reason. */
export async function takeAgreement(context: Context, link: StoredLink, entry: unknown) {
  const { records } = context;
  const granted = entry as RelationshipEntry;
  const verdict = await verifyAgreement(granted, parties(context, link)).catch(withoutKeys);
  if (!verdict.valid) rule("checkClock", withLead(verdict, granted?.agreement ?? entry));
  try {
    if (!verdict.valid) throw new AgentError(502, verdict.error, verdict.description);
    const { claims } = verdict;
    rule("checkGrant", { agreement: claims, asked: link.own.asked });
    return await changeLink(records, link.id, async (it, tx) => {
      if (it.state !== "pending") return;
      if (await tx.get("agreement", [claims.iss, claims.rel])) {
        throw new AgentError(409, "relationship_exists", "another link holds this relationship");
      }
      await tx.put("agreement", [claims.iss, claims.rel], it.id);
      it.state = "active";
      const agreement = granted.agreement ?? entry;
      it.relationship = { id: claims.rel, agreement, claims, received_at: now() };
      it.consent = it.own.granted = undefined;
      if (it.via === "inbox") it.poll_at = undefined;
      it.own.check_at = nextCheck(it);
      if (it.renews) await endRenewed(tx, it.renews, it.id);
    });
  } catch (error) {
    return endLink(records, link, "failed", asRefusal(error));
  }
}
