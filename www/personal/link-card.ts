// One relationship: what it allows, how it stands, and how to end it.

import { html, nothing } from "lit-html";
import { plainLine } from "../../pkg/mcp/plain.ts";
import { endingOf, readable } from "../../pkg/mcp/words.ts";
import type { LinkView } from "../../pkg/personal/views.ts";
import { badge, type Controls, controlsOf, outcomeLine, time, type Tools } from "./parts.ts";
import { agreementSeal } from "./seals.ts";

const RENEWAL_SECONDS = 14 * 24 * 3600;
const STATES: Record<LinkView["state"], [label: string, tone: string]> = {
  pending: ["Waiting for consent", "waiting"],
  declined: ["Not allowed", "muted"],
  lapsed: ["Ran out", "muted"],
  failed: ["Failed", "bad"],
  active: ["Active", "good"],
  revoked: ["Revoked", "bad"],
  expired: ["Expired", "muted"],
};

export const stateBadge = (state: LinkView["state"]) => badge(...STATES[state]);

function linkBadge({ state, relationship, revocation_pending, failure, renewed_by }: LinkView) {
  if (state === "revoked" && !relationship) return badge("Cancelled", "muted");
  if (revocation_pending) return badge("Company not told yet", "waiting");
  if (failure?.error === "relationship_exists") return badge("Nothing changed", "muted");
  return renewed_by ? badge("Renewed", "muted") : stateBadge(state);
}

function actionInWords({ company }: LinkView, action: string): string {
  const { wording = {} } = company.action_details?.find(({ id }) => id === action) ?? {};
  return plainLine(wording.en ?? Object.values(wording)[0] ?? readable(action));
}

function consentView({ consent, via }: LinkView) {
  if (!consent) return html`<p>Signed in, and waiting for the company's offer.</p>`;
  if (!consent.user_code) return html`<p>The company made an offer. Decide on its page.</p>`;
  return html`<p>The ${via === "poppy" ? "sign-in" : "consent"} page must show this code:</p>
    <p class="user-code">${consent.user_code}</p>`;
}

function agreementView(link: LinkView) {
  if (!link.relationship) return nothing;
  const { actions, limits, exp } = link.relationship.claims;
  const through = html`<dt>Through</dt>
    <dd>A Poppy conversation</dd>`;
  return html`<dl>
    <dt>${link.ended ? "Could" : "May"}</dt>
    <dd class="list">
      <ul>
        ${actions.map((action) => html`<li dir="auto">${actionInWords(link, action)}</li>`)}
      </ul>
    </dd>
    <dt>At most</dt>
    <dd>${limits.max_per_day} a day</dd>
    <dt>${link.ended ? "Ended" : "Until"}</dt>
    <dd>${time(link.ended?.at ?? exp)}</dd>
    ${link.via === "poppy" ? through : nothing}
  </dl>`;
}

function choices({ owner }: Tools, { button }: Controls, link: LinkView) {
  const { state, consent, relationship, company } = link;
  const revoke = () => owner.onLink(link, "revoke");
  if (state === "pending") {
    const open = html`<a class="button primary" href=${consent?.url} target="_blank">
      Open the consent page
    </a>`;
    const title = `Cancel the request to ${company.domain}?`;
    const ask = { title, text: "You can ask again later.", yes: "Yes, cancel it" };
    return [consent ? open : nothing, button("Cancel the request", revoke, { ask })];
  }
  const endsSoon = (relationship?.claims.exp ?? Infinity) < Date.now() / 1000 + RENEWAL_SECONDS;
  const mayRenew = endsSoon && !link.renewed_by && state !== "revoked";
  const renew = mayRenew ? button("Renew", () => owner.onLink(link, "renew")) : nothing;
  if (state === "active") {
    const title = `Revoke ${company.domain}?`;
    const text = "It can send nothing more, and you can no longer answer it. Your receipts stay.";
    const check = button("Check its state", () => owner.onLink(link, "check"));
    return [check, renew, button("Revoke", revoke, { ask: { title, text, yes: "Yes, revoke" } })];
  }
  // Until the company has been told, this card is the only place that says so.
  if (link.revocation_pending) return button("Tell it now", revoke);
  const title = `Forget ${company.domain}?`;
  const text = "This deletes the messages, receipts and proofs of this relationship for good.";
  const ask = { title, text, yes: "Yes, delete them" };
  const download = html`<a class="button" href="/owner/links/${link.id}" download="records.json">
    Download its records
  </a>`;
  return [
    renew,
    relationship ? download : nothing,
    button("Forget", () => owner.forget(link), { ask: relationship && ask }),
  ];
}

/** `instead` takes the place of the owner's choices. */
export function linkCard(tools: Tools, link: LinkView, instead?: unknown) {
  const { state, overstep, company } = link;
  // The state is part of the card's name, so that an error goes when the link moves on.
  const controls = controlsOf(tools.screen, `${link.id} ${state} ${link.revocation_pending}`);
  const name = plainLine(company.name);
  const refusal = html`<p class="bad">
    The company sent more than you allowed, and your agent refused it.
  </p>`;
  return html`<article
    class="card"
    aria-label="Relationship with ${name}"
    aria-busy=${controls.isBusy}
  >
    <div>
      <header>
        <h3 dir="auto">${name}</h3>
        ${linkBadge(link)}
      </header>
      <p class="muted meta">${company.domain} · Asked ${time(link.created_at)}</p>
    </div>
    ${state === "pending" ? consentView(link) : nothing} ${outcomeLine(endingOf(link))}
    ${agreementView(link)} ${overstep ? refusal : nothing}
    ${instead ?? html`<div class="buttons">${choices(tools, controls, link)}</div>`}
    ${controls.error} ${agreementSeal(tools.screen, link)}
  </article>`;
}
