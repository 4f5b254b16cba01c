// The company's pane: its own rows, what it has sent about each, and its staff's reviews.

import { html, nothing } from "lit-html";
import type { Operation } from "vxp-relationship/company";
import type { SentRequest } from "../../examples/company/records.ts";
import { stateBadge } from "../personal/link-card.ts";
import { badge } from "../personal/parts.ts";
import { inWords, play } from "./plays.ts";
import { reasonInWords } from "./reasons.ts";
import type { Item } from "./scene.ts";
import { nextIf, type Stage } from "./stage.ts";

function proofLink({ kind, state, outbox_id }: SentRequest) {
  if (kind !== "proposal" || state === "open" || !outbox_id) return nothing;
  return html`<a href="/scenes/${play.id}/outbox/${outbox_id}/proof" target="_blank">
    Open its proof in the verifier
  </a>`;
}

function requestLine({ kind, state, outcome }: SentRequest) {
  if (state === "open")
    return html`<p class="waiting">The ${kind} is sent, and not yet settled.</p>`;
  if (state === "answered")
    return html`<p>The agent answered: <strong>${inWords(outcome ?? "")}</strong></p>`;
  if (state === "succeeded") return html`<p class="good">Moved once, and read back.</p>`;
  if (state === "refused")
    return html`<p class="bad"><strong>Refused:</strong> ${reasonInWords(outcome ?? state)}.</p>`;
  return html`<p class="muted">The ${kind} ended: ${reasonInWords(outcome ?? state)}.</p>`;
}

function askButton({ act, post }: Stage, item: Item, isNext: boolean) {
  return html`<button class=${nextIf(isNext)} @click=${act(() => post(`items/${item.id}/ask`))}>
    ${play.question.button}
  </button>`;
}

function proposalForm({ act, post }: Stage, item: Item, isNext: boolean) {
  const propose = (event: Event) => {
    const fields = [...new FormData(event.target as HTMLFormElement)];
    return post(
      `items/${item.id}/propose`,
      Object.fromEntries(fields.map(([name, day]) => [name, String(day)])),
    );
  };
  const field = ([name, label]: [string, string]) =>
    html`<label
      >${label} <input type="date" name=${name} value=${item.fields[name] ?? ""} required
    /></label>`;
  return html`<form class="proposal" @submit=${act(propose)}>
    ${Object.entries(play.proposal.fields).map(field)}
    <button class=${nextIf(isNext)}>Propose</button>
  </form>`;
}

/** The control that the story calls for stands out. The others are folded away. */
function controls(stage: Stage, item: Item) {
  const next = stage.step.item === item.id ? stage.step.name : undefined;
  const asks = next === "question" || next === "refusal";
  const proposes = next === "propose";
  const [ask, propose] = [askButton(stage, item, asks), proposalForm(stage, item, proposes)];
  return html`${asks ? ask : nothing}${proposes ? propose : nothing}
    <details class="more">
      <summary>Send something else</summary>
      <div class="stack">${asks ? nothing : ask}${proposes ? nothing : propose}</div>
    </details>`;
}

function itemCard(stage: Stage, item: Item) {
  const { requests, relationship } = stage.scene;
  const latest = (kind: SentRequest["kind"]) =>
    requests.findLast((it) => it.target_id === item.id && it.kind === kind);
  const shown = requests.filter((it) => it === latest(it.kind));
  const title = `${play.item} ${item.id}`;
  return html`<article class="card" aria-label=${title}>
    <header>
      <h3>${title}</h3>
      ${badge(...(play.statuses[item.status] ?? [item.status, "muted"]))}
    </header>
    <div>
      <p class="muted">${item.detail}</p>
      <p><span class="muted">${play.when}:</span> <strong>${item.dates}</strong></p>
    </div>
    ${shown.map((request) => [requestLine(request), proofLink(request)])}
    ${relationship ? controls(stage, item) : nothing}
  </article>`;
}

function reviewCard({ step, act, post }: Stage, operation: Operation) {
  const decide = (decision: string) =>
    act(() => post(`reviews/${operation.operation_id}/${decision}`));
  return html`<article class="card" aria-label="Review of ${operation.identifier}">
    <header>
      <h3>Staff review</h3>
      ${badge("Waiting for you", "waiting")}
    </header>
    <blockquote>${operation.proposal.summary}</blockquote>
    <div class="buttons">
      <button class=${nextIf(step.name === "review")} @click=${decide("approved")}>Approve</button>
      <button @click=${decide("denied")}>Deny</button>
    </div>
  </article>`;
}

function restockButton({ step, act, post }: Stage) {
  if (step.name !== "restock") return nothing;
  return html`<button class="next" @click=${act(() => post("restock"))}>
    Restore the ${play.item.toLowerCase()}s
  </button>`;
}

export function companyView(stage: Stage) {
  const { customer, items, relationship, reviews } = stage.scene;
  const active = relationship?.state === "active";
  return html`<article class="card">
      <header>
        <h3>${customer.name}'s agent</h3>
        ${relationship ? stateBadge(relationship.state) : badge("No relationship", "muted")}
      </header>
      <p class="muted">
        ${active ? `Takes up to ${relationship.limits.max_per_day} requests a day.` : "Cannot be contacted."}
      </p>
    </article>
    ${restockButton(stage)} ${reviews.map((operation) => reviewCard(stage, operation))}
    ${items.map((item) => itemCard(stage, item))}`;
}
