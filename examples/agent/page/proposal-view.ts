// A proposal's terms, the owner's choices, and the proof of what came of it.

import { decodeJwt } from "jose";
import { html, nothing } from "lit-html";
import type { Proof, Proposal, Review } from "vxp-relationship/agent";
import type { LinkView, MessageView } from "../views.ts";
import type { OwnerClient } from "./owner.ts";
import { seal } from "./parts.ts";
import type { Screen } from "./screen.ts";
import type { VerifiedMessage } from "./verified.ts";

interface Shown {
  link: LinkView;
  message: Proposal & MessageView;
  proof: VerifiedMessage["proof"];
  owner: OwnerClient;
  screen: Screen;
}

type Term = [name: string, value: unknown];

const STATES = new Map([
  ["proposed", ["It can no longer be accepted.", "muted"]],
  ["waiting_human", ["Accepted. It waits for the company's staff.", "waiting"]],
  ["pending_verification", ["Accepted. The company is checking what happened.", "waiting"]],
  ["succeeded", ["Done, as approved.", "good"]],
  ["failed", ["It failed.", "bad"]],
  ["cancelled", ["Cancelled.", "muted"]],
  ["expired", ["It expired.", "muted"]],
]);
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

const labelOf = (name: string) => name.replaceAll("_", " ").replace(/^./, (it) => it.toUpperCase());
const textOf = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));
const isDay = ([, value]: Term) => /^\d{4}-\d\d-\d\d$/.test(textOf(value));
const termsOf = ({ proposal }: Review) =>
  Object.entries(proposal.terms).filter(([name]) => name !== "vxp_salt");

function termsView(review: Review) {
  const { revision, summary, commitment } = review.proposal;
  const row = ([name, value]: Term) =>
    html`<dt>${labelOf(name)}</dt>
      <dd>${textOf(value)}</dd>`;
  return html`${
      review.signed
        ? nothing
        : html`<h4>Revision ${revision}</h4>
            <blockquote>${summary}</blockquote>`
    }
    <dl>${termsOf(review).map(row)}</dl>
    ${commitment?.mode === "conditional" ? html`<p class="waiting">Not yet promised: ${commitment.requires.join(", ")}</p>` : nothing}`;
}

/**
 * No company says which terms can be countered, so the form offers the dates, or all terms if none is a
 * date.
 */
function counterForm({ message, owner, screen }: Shown, review: Review) {
  const terms = termsOf(review).filter(([, value]) => ["string", "number"].includes(typeof value));
  const open = terms.some(isDay) ? terms.filter(isDay) : terms;
  const send = (event: Event) => {
    const form = new FormData(event.target as HTMLFormElement);
    const typed = ([name, value]: Term) => [
      name,
      (typeof value === "number" ? Number : String)(form.get(name)),
    ];
    return owner.counter(message, Object.fromEntries(open.map(typed)));
  };
  const field = (term: Term) => {
    const [name, value] = term;
    const type = isDay(term) ? "date" : typeof value === "number" ? "number" : "text";
    return html`<label
      >${labelOf(name)} <input type=${type} name=${name} .value=${textOf(value)} required
    /></label>`;
  };
  return html`<details class="counter">
    <summary>Ask for other terms</summary>
    <form class="stack" @submit=${screen.act(send)}>
      ${open.map(field)} <button>Counter</button>
    </form>
  </details>`;
}

function choices(shown: Shown, review: Review) {
  const { message, owner, screen } = shown;
  return html`<div class="buttons">
      <button
        data-option="accept"
        @click=${screen.act(() => owner.accept(message, review.terms_digest))}
      >
        Accept
      </button>
      <button @click=${screen.act(() => owner.decline(message))}>Decline</button>
    </div>
    ${review.proposal.limits?.revisions_left === 0 ? nothing : counterForm(shown, review)}`;
}

function stateView({ state, reason }: Review) {
  const [text, tone] = STATES.get(state) ?? ["Accepted, and under way.", "waiting"];
  return html`<p class=${tone}>
    ${text} ${state === "failed" ? html`<code>${reason}</code>` : nothing}
  </p>`;
}

function stepsView({ package: { statements } }: Proof) {
  const kinds = statements.map((statement) => decodeJwt(statement.replace(/~.*/, "")).kind);
  return html`<ol class="steps">
    ${kinds.map((kind) => html`<li>${STEPS.get(kind)}</li>`)}
  </ol>`;
}

export function proposalView(shown: Shown) {
  const { link, message, proof } = shown;
  const { review, trouble } = message;
  if (link.via === "poppy") {
    return html`<p class="muted">
      To accept a proposal, ask for a relationship that uses the inbox.
    </p>`;
  }
  const problem = trouble ? html`<p class="bad">${trouble}</p>` : nothing;
  if (!review) return trouble ? problem : html`<p class="muted">Reading its terms…</p>`;
  const isOpen = review.state === "proposed" && link.state === "active";
  return html`${termsView(review)} ${isOpen ? choices(shown, review) : stateView(review)} ${problem}
  ${proof ? seal("Proof", proof) : nothing}
  ${proof?.valid && message.proof ? stepsView(message.proof) : nothing}`;
}
