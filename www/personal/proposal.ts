// A proposal's terms, the owner's choices, and the proof of what came of it.

import { decodeJwt } from "jose";
import { html, nothing } from "lit-html";
import type { Proposal } from "vxp-relationship/agent";
import { hasEnded, termsInWords } from "../../pkg/mcp/words.ts";
import type { LinkView } from "../../pkg/personal/views.ts";
import { counterForm } from "./counter-form.ts";
import { type Controls, detailList, type Tools } from "./parts.ts";
import { proofSeal } from "./seals.ts";

const STEPS = new Map<unknown, string>([
  ["request", "Opened"],
  ["terms", "Terms offered"],
  ["counter", "Other terms asked for"],
  ["user_approval", "Approved by you"],
  ["company_review", "Reviewed by the company's staff"],
  ["execution", "Sent for execution"],
  ["read_back", "Read back from the company's system"],
  ["outcome", "Outcome signed"],
  ["correction", "Outcome corrected"],
  ["revocation", "Outcome withdrawn"],
]);

export function proposalTerms({ review }: Proposal) {
  if (!review) return nothing;
  const revision = html`<p class="muted meta">
    Revision ${review.proposal.revision}. It replaces the earlier terms.
  </p>`;
  return html`${review.signed ? nothing : revision} ${detailList(termsInWords(review))}`;
}

export function proposalChoices(tools: Tools, controls: Controls, proposal: Proposal) {
  const { owner } = tools;
  const { button } = controls;
  const { review } = proposal;
  if (!review) {
    return html`<p class="muted">Its terms have not come from the company yet.</p>
      ${button("Fetch the terms", () => owner.onMessage(proposal, "review"))}`;
  }
  const { terms_digest } = review;
  return html`<div class="buttons">
      ${button("Accept", () => owner.onMessage(proposal, "accept", { terms_digest }), { kind: "option" })}
      ${button("Decline", () => owner.onMessage(proposal, "decline"))}
    </div>
    ${review.proposal.limits?.revisions_left === 0 ? nothing : counterForm(tools, controls, proposal, review)}`;
}

export function proposalRecord(
  { owner, screen }: Tools,
  { button }: Controls,
  link: LinkView,
  proposal: Proposal,
) {
  if (!proposal.proof) {
    const mayFetch = hasEnded(proposal) && link.state === "active";
    return mayFetch ? button("Fetch the proof", () => owner.onMessage(proposal, "proof")) : nothing;
  }
  const kinds = proposal.proof.package.statements.map(
    (it) => decodeJwt(it.replace(/~.*/, "")).kind,
  );
  return html`<ol class="steps">
      ${kinds.map((kind) => html`<li>${STEPS.get(kind) ?? "Another step"}</li>`)}
    </ol>
    ${proofSeal(screen, link, proposal)}`;
}
