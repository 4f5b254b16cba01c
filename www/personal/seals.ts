// The agent verified each signed thing before it stored it. This browser checks again, and no card waits
// for that, because it needs the company's keys.

import { html, nothing } from "lit-html";
import type { Message, Proposal, Question } from "vxp-relationship/agent";
import { verifyAgreement, verifyCompanyRequest } from "vxp-relationship/verify";
import { verifyProof, verifyReceipt } from "vxp-relationship/verify";
import { readable } from "../../pkg/mcp/words.ts";
import type { LinkView } from "../../pkg/personal/views.ts";
import type { Screen } from "./screen.ts";

const RETRY_MS = 60_000;

type Verdict =
  { valid: true; claims?: object } | { valid: false; error: string; unavailable?: string };

/** By what was signed. There is no verdict while the keys cannot be had. */
const verdicts = new Map<string, Verdict | undefined>();

async function judge(screen: Screen, signed: string, verify: () => Promise<Verdict>) {
  verdicts.set(signed, undefined);
  const verdict = await verify().catch(() => undefined);
  if (verdict && (verdict.valid || !verdict.unavailable)) verdicts.set(signed, verdict);
  else setTimeout(() => verdicts.delete(signed), RETRY_MS);
  screen.draw();
}

function seal(screen: Screen, name: string, signed: string, verify: () => Promise<Verdict>) {
  if (!verdicts.has(signed)) void judge(screen, signed, verify);
  const verdict = verdicts.get(signed);
  if (!verdict) return html`<p class="seal muted">${name} verified by your agent</p>`;
  if (!verdict.valid) {
    return html`<p class="seal bad">${name} not verified here: ${readable(verdict.error)}</p>`;
  }
  return html`<details class="seal good">
    <summary>${name} verified in this browser</summary>
    <pre>${JSON.stringify(verdict.claims ?? verdict, null, 2)}</pre>
  </details>`;
}

const parties = ({ issuer, client_id, subject }: LinkView) => ({
  issuer,
  clientId: client_id,
  subject,
});

export function agreementSeal(screen: Screen, link: LinkView) {
  if (!link.relationship) return nothing;
  const { agreement, received_at: now } = link.relationship;
  return seal(screen, "Agreement", agreement, () =>
    verifyAgreement(agreement, { ...parties(link), now }),
  );
}

/** A request is valid for one hour and may be read long after, so it is verified as of its arrival. */
export function requestSeal(screen: Screen, link: LinkView, { jws, received_at: now }: Message) {
  const { agreement } = link.relationship ?? {};
  return seal(screen, "Request", jws, () =>
    verifyCompanyRequest(jws, { ...parties(link), agreement, now }),
  );
}

export function receiptSeal(screen: Screen, link: LinkView, { answer, content }: Question) {
  if (!answer) return nothing;
  const expected = { alert_id: String(content.alert_id), decision: answer.decision };
  return seal(screen, "Receipt", answer.receipt, () =>
    verifyReceipt(answer.receipt, { ...parties(link), expected }),
  );
}

/** Verifies the proof against the terms that the card shows. */
export function proofSeal(screen: Screen, link: LinkView, { proof, review }: Proposal) {
  if (!proof || !review) return nothing;
  const options = { issuer: link.issuer, clientId: link.client_id, operation: review };
  return seal(screen, "Proof", JSON.stringify([proof.package.statements, review]), () =>
    verifyProof(proof.package, options),
  );
}
