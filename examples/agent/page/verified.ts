// The page does not trust its server about what a company signed: it verifies each JWS itself.

import type { Proposal } from "vxp-relationship/agent";
import {
  verifyAgreement,
  verifyCompanyRequest,
  verifyProof,
  verifyReceipt,
} from "vxp-relationship/verify";
import type { LinkView, MessageView } from "../views.ts";

export type VerifiedLink = Awaited<ReturnType<typeof verifyLink>>;
export type VerifiedMessage = Awaited<ReturnType<typeof verifyMessage>>;

const verdicts = new Map<string, unknown>();

/**
 * Verifies a JWS once and caches the verdict. A failure to fetch the keys is not cached, so it is tried
 * again.
 */
async function once<Verdict>(signed: string, verify: (signed: string) => Promise<Verdict>) {
  try {
    if (!verdicts.has(signed)) verdicts.set(signed, await verify(signed));
    return verdicts.get(signed) as Verdict;
  } catch (error) {
    return { valid: false as const, error: (error as Error).message };
  }
}

const parties = (link: LinkView) => ({
  issuer: link.issuer,
  clientId: link.client_id,
  subject: link.subject,
});

/** Verifies the proof against the terms that the page shows. */
function checkProof(link: LinkView, { proof, review }: Proposal) {
  if (!proof || !review) return undefined;
  const options = { issuer: link.issuer, clientId: link.client_id, operation: review };
  return once(JSON.stringify([proof.package, review]), async () => {
    const verdict = await verifyProof(proof.package, options);
    if (!verdict.valid && verdict.unavailable) throw new Error(verdict.description);
    return verdict;
  });
}

// Verifies a message as of its arrival, because a request is valid for one hour and may be read long
// after.
async function verifyMessage(link: LinkView, message: MessageView) {
  const { jws, received_at } = message;
  const answer = message.kind === "question" ? message.answer : undefined;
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
  const proof = message.kind === "proposal" ? await checkProof(link, message) : undefined;
  return { message, request, receipt: receipt || undefined, proof };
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
