// The page takes no word of its server's for what a company signed: it verifies each JWS itself.

import { verifyAgreement, verifyCompanyRequest, verifyReceipt } from "vxp-relationship/verify";
import type { LinkView, Message } from "../views.ts";

export type VerifiedLink = Awaited<ReturnType<typeof verifyLink>>;
export type VerifiedMessage = Awaited<ReturnType<typeof verifyMessage>>;

const verdicts = new Map<string, unknown>();

/** Keys that cannot be fetched throw, so that outcome is not kept and is tried again. */
async function once<Verdict>(jws: string, verify: (jws: string) => Promise<Verdict>) {
  try {
    if (!verdicts.has(jws)) verdicts.set(jws, await verify(jws));
    return verdicts.get(jws) as Verdict;
  } catch (error) {
    return { valid: false as const, error: (error as Error).message };
  }
}

const parties = (link: LinkView) => ({
  issuer: link.issuer,
  clientId: link.client_id,
  subject: link.subject,
});

// Each is judged as of its arrival: a request is signed for one hour, and is read long after.
async function verifyMessage(link: LinkView, { id, jws, received_at, answer }: Message) {
  const request = await once(jws, (it) =>
    verifyCompanyRequest(it, {
      ...parties(link),
      agreement: link.relationship?.agreement,
      now: received_at,
    }),
  );
  const alert = request.valid ? String(request.claims.content.alert_id) : "";
  const receipt =
    answer &&
    request.valid &&
    (await once(answer.receipt, (it) =>
      verifyReceipt(it, {
        ...parties(link),
        expected: { alert_id: alert, decision: answer.decision },
      }),
    ));
  return { id, request, receipt: receipt || undefined };
}

export async function verifyLink(link: LinkView) {
  const { relationship } = link;
  const agreement =
    relationship &&
    (await once(relationship.agreement, (it) =>
      verifyAgreement(it, { ...parties(link), now: relationship.received_at }),
    ));
  const messages = await Promise.all(link.messages.map((message) => verifyMessage(link, message)));
  return { link, agreement, messages };
}
