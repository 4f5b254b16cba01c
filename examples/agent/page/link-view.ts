// One relationship and what arrived through it, drawn from verified claims only.

import { html, nothing } from "lit-html";
import type { LinkView } from "../views.ts";
import type { OwnerClient } from "./owner.ts";
import type { Screen } from "./screen.ts";
import type { VerifiedLink, VerifiedMessage } from "./verified.ts";

/** The actions and options that the draft names. A company's others show as their ids. */
const WORDS = new Map([
  ["despacho.proponer_cambio", "Propose a delivery change"],
  ["incidencia.avisar", "Report a problem"],
  ["alerta.confirmar_o_bloquear", "Ask to confirm or block an order"],
  ["alerta.mantener_o_liberar", "Ask to hold or release a booking"],
  ["confirmar", "Confirm"],
  ["bloquear", "Block"],
  ["mantener", "Hold"],
  ["liberar", "Release"],
]);
const STATES: Record<LinkView["state"], [label: string, tone: string]> = {
  pending: ["Waiting for consent", "waiting"],
  declined: ["Not allowed", "bad"],
  lapsed: ["Lapsed", "bad"],
  active: ["Active", "good"],
  revoked: ["Revoked", "bad"],
  expired: ["Expired", "bad"],
};

export const inWords = (id: string) => WORDS.get(id) ?? id;
export const badge = (label: string, tone: string) =>
  html`<span class="badge ${tone}">${label}</span>`;
export const stateBadge = (state: LinkView["state"]) => badge(...STATES[state]);
const day = (seconds: number) =>
  new Date(seconds * 1000).toLocaleDateString("en", { dateStyle: "medium" });

function seal(
  name: string,
  verdict: { valid: true; claims: object } | { valid: false; error: string },
) {
  if (!verdict.valid) return html`<p class="seal bad">${name} not verified: ${verdict.error}</p>`;
  return html`<details class="seal good">
    <summary>${name} verified in this browser</summary>
    <pre>${JSON.stringify(verdict.claims, null, 2)}</pre>
  </details>`;
}

function agreementView({ link, agreement }: VerifiedLink) {
  if (link.state === "pending") {
    return html`<p>The consent page must show this code:</p>
      <p class="user-code">${link.consent.user_code}</p>`;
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
    </dl>
    ${seal("Agreement", agreement)}`;
}

export function isAnswerable(link: LinkView, { request, receipt }: VerifiedMessage): boolean {
  const deadline = request.valid ? Date.parse(String(request.claims.content.expires_at)) : NaN;
  return link.state === "active" && !receipt && deadline > Date.now();
}

function messageView(link: LinkView, message: VerifiedMessage, owner: OwnerClient, screen: Screen) {
  const { request, receipt } = message;
  if (!request.valid) return html`<article class="card">${seal("Request", request)}</article>`;
  const { summary, options = [] } = request.claims.content as {
    summary?: string;
    options?: string[];
  };
  const choice = (option: string) =>
    html`<button
      data-option=${option}
      @click=${screen.act(() => owner.answer(link, message.id, option))}
    >
      ${inWords(option)}
    </button>`;
  return html`<article class="card">
    <h3>${options.length > 0 ? "Question" : "Message"} from ${link.company_name}</h3>
    <blockquote>${summary}</blockquote>
    ${seal("Request", request)}
    ${isAnswerable(link, message) ? html`<div class="buttons">${options.map(choice)}</div>` : nothing}
    ${receipt?.valid ? html`<p>Answered: <strong>${inWords(receipt.claims.decision)}</strong></p>` : nothing}
    ${receipt ? seal("Receipt", receipt) : nothing}
  </article>`;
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
      ${agreementView(verified)} ${controls}
    </article>
    ${messages.map((message) => messageView(link, message, owner, screen))}`;
}
