// One relationship and what arrived through it, drawn from verified claims only.

import { html, nothing } from "lit-html";
import type { LinkView } from "../views.ts";
import type { OwnerClient } from "./owner.ts";
import { badge, seal } from "./parts.ts";
import { proposalView } from "./proposal-view.ts";
import type { Screen } from "./screen.ts";
import type { VerifiedLink, VerifiedMessage } from "./verified.ts";

export { badge };

/** The actions and options of the draft and of the examples. A company's others show as their ids. */
const WORDS = new Map([
  ["despacho.proponer_cambio", "Propose a delivery change"],
  ["reserva.proponer_fechas", "Propose other dates for a booking"],
  ["incidencia.avisar", "Report a problem"],
  ["alerta.confirmar_o_bloquear", "Ask to confirm or block an order"],
  ["alerta.mantener_o_liberar", "Ask to hold or release a booking"],
  ["confirmar", "Confirm"],
  ["bloquear", "Block"],
  ["mantener", "Hold"],
  ["liberar", "Release"],
]);
const KINDS = { notice: "Notice", question: "Question", proposal: "Proposal" };
const STATES: Record<LinkView["state"], [label: string, tone: string]> = {
  pending: ["Waiting for consent", "waiting"],
  declined: ["Not allowed", "bad"],
  lapsed: ["Lapsed", "bad"],
  failed: ["Failed", "bad"],
  active: ["Active", "good"],
  revoked: ["Revoked", "bad"],
  expired: ["Expired", "bad"],
};

export const inWords = (id: string) => WORDS.get(id) ?? id;
export const stateBadge = (state: LinkView["state"]) => badge(...STATES[state]);
const day = (seconds: number) =>
  new Date(seconds * 1000).toLocaleDateString("en", { dateStyle: "medium" });

function agreementView({ link, agreement }: VerifiedLink) {
  if (link.state === "pending") {
    const { url, user_code } = link.consent ?? {};
    if (!url) return html`<p>Signed in, and waiting for the company's offer.</p>`;
    if (!user_code) return html`<p>The company made an offer. Decide on its page.</p>`;
    return html`<p>The ${link.via === "poppy" ? "sign-in" : "consent"} page must show this code:</p>
      <p class="user-code">${user_code}</p>`;
  }
  if (!agreement) return html`<p>No relationship was made, so the company can send nothing.</p>`;
  if (!agreement.valid) return seal("Agreement", agreement);
  const { actions, limits, exp } = agreement.claims;
  return html`<dl>
      <dt>May</dt>
      <dd>${actions.map((action) => html`<div>${inWords(action)}</div>`)}</dd>
      <dt>At most</dt>
      <dd>${limits.max_per_day} a day</dd>
      <dt>Until</dt>
      <dd>${day(exp)}</dd>
      ${
        link.via === "poppy"
          ? html`<dt>Through</dt>
              <dd>A Poppy conversation</dd>`
          : nothing
      }
    </dl>
    ${seal("Agreement", agreement)}`;
}

function isAnswerable(link: LinkView, { request, receipt }: VerifiedMessage): boolean {
  const isLate =
    !request.valid || Date.parse(String(request.claims.content.expires_at)) <= Date.now();
  return link.state === "active" && !receipt && !isLate;
}

function questionView(
  link: LinkView,
  verified: VerifiedMessage,
  options: string[],
  owner: OwnerClient,
  screen: Screen,
) {
  const { message, receipt } = verified;
  const choice = (option: string) =>
    html`<button data-option=${option} @click=${screen.act(() => owner.answer(message, option))}>
      ${inWords(option)}
    </button>`;
  if (isAnswerable(link, verified)) return html`<div class="buttons">${options.map(choice)}</div>`;
  if (!receipt) return html`<p class="muted">It can no longer be answered.</p>`;
  return html`${receipt.valid ? html`<p>Answered: <strong>${inWords(receipt.claims.decision)}</strong></p>` : nothing}
  ${seal("Receipt", receipt)}`;
}

function messageView(
  link: LinkView,
  verified: VerifiedMessage,
  owner: OwnerClient,
  screen: Screen,
) {
  const { message, request, proof } = verified;
  if (!request.valid) return html`<article class="card">${seal("Request", request)}</article>`;
  const { summary, options = [] } = request.claims.content as {
    summary?: string;
    options?: string[];
  };
  const title = `${KINDS[message.kind]} from ${link.company_name}`;
  return html`<article class="card" aria-label=${title}>
    <h3>${title}</h3>
    <blockquote>${summary}</blockquote>
    ${seal("Request", request)}
    ${message.kind === "question" ? questionView(link, verified, options, owner, screen) : nothing}
    ${message.kind === "proposal" ? proposalView({ link, message, proof, owner, screen }) : nothing}
  </article>`;
}

function troubles({ failure, overstep }: LinkView) {
  return html`${failure ? html`<p class="bad">${failure.description}</p>` : nothing}
  ${overstep ? html`<p class="bad">The company overstepped, and was refused: ${overstep.description}.</p>` : nothing}`;
}

export function linkView(
  verified: VerifiedLink,
  owner: OwnerClient,
  screen: Screen,
  controls: unknown = nothing,
) {
  const { link, messages } = verified;
  return html`<article class="card">
      <header>
        <h3>${link.company_name}</h3>
        ${stateBadge(link.state)}
      </header>
      ${agreementView(verified)} ${troubles(link)} ${controls}
    </article>
    ${messages.map((message) => messageView(link, message, owner, screen))}`;
}
