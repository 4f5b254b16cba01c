import { html, nothing } from "lit-html";
import { repeat } from "lit-html/directives/repeat.js";
import { idOf } from "../../pkg/mcp/ids.ts";
import { linkCard } from "../personal/link-card.ts";
import { messageCard } from "../personal/message-card.ts";
import { inWords, play, via } from "./plays.ts";
import { wordsCard } from "./poppy.ts";
import type { Stage } from "./stage.ts";

const DAYS = 30;
const WISH = {
  actions: play.actions,
  max_per_day: 5,
  duration_seconds: DAYS * 24 * 3600,
};

function otherRole({ customer }: Stage["scene"]) {
  const { reviewed } = play;
  if (!reviewed || reviewed.id === customer.id) return nothing;
  return html`<p class="muted">
    Or <a href="?customer=${reviewed.id}">play as ${reviewed.name}</a>, whose changes need a staff
    review.
  </p>`;
}

function wishCard({ scene, owner, act }: Stage) {
  return html`<article class="card">
    <h3>Let ${play.company} reach me</h3>
    <dl>
      <dt>May</dt>
      <dd>${WISH.actions.map((action) => html`<div>${inWords(action)}</div>`)}</dd>
      <dt>At most</dt>
      <dd>${WISH.max_per_day} a day</dd>
      <dt>For</dt>
      <dd>${DAYS} days</dd>
    </dl>
    <button
      class="next"
      @click=${act(() => owner.ask({ ...WISH, company: new URL(scene.issuer).host }))}
    >
      Ask for a relationship
    </button>
    ${otherRole(scene)}
  </article>`;
}

/** Opens all that the company signed for this agent in the verification page. */
function verifierLink({ link, scene }: Stage) {
  if (!link?.relationship) return nothing;
  const { relationship, messages, state } = link;
  const signed = messages.flatMap((it) => [it.jws, it.kind === "question" && it.answer?.receipt]);
  const documents = [{ agreement: relationship.agreement, state }, ...signed.filter(Boolean)];
  const form = new URLSearchParams({ company: scene.issuer, document: JSON.stringify(documents) });
  return html`<a href="/verify/#${form}" target="_blank">
    Open the agreement${messages.length > 0 ? " and its messages" : ""} in the verifier
  </a>`;
}

export function agentView(stage: Stage) {
  const { step, link } = stage;
  const cards = link && [
    linkCard(stage, link, verifierLink(stage)),
    repeat(link.messages, idOf, (it) => messageCard(stage, link, it, it.state === "open")),
  ];
  return html`${cards}
  ${step.name === "ask" ? (via === "poppy" ? wordsCard : wishCard)(stage) : nothing}
  ${link?.messages.length ? nothing : html`<p class="empty">The inbox is empty.</p>`}`;
}
