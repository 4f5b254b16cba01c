// A notice, a question or a proposal: who sent it and when, what it says, and what can be done.

import { html, nothing } from "lit-html";
import type { Message, Question } from "vxp-relationship/agent";
import { idOf } from "../../pkg/mcp/ids.ts";
import { plainLine } from "../../pkg/mcp/plain.ts";
import { detailsOf, outcomeOf } from "../../pkg/mcp/words.ts";
import { isOnlyToRead, type LinkView } from "../../pkg/personal/views.ts";
import { badge, type Controls, controlsOf, detailList, outcomeLine } from "./parts.ts";
import { time, type Tools } from "./parts.ts";
import { proposalChoices, proposalRecord, proposalTerms } from "./proposal.ts";
import { receiptSeal, requestSeal } from "./seals.ts";

const KINDS = { notice: "Notice", question: "Question", proposal: "Proposal" };

function questionChoices({ owner }: Tools, { button }: Controls, question: Question) {
  const answer = (decision: string) => (event: Event) => {
    const card = (event.target as Element).closest("article");
    const always = card?.querySelector<HTMLInputElement>("[name=always]")?.checked;
    return owner.onMessage(question, "answer", { decision, always });
  };
  const always = html`<label class="choice muted">
    <input type="checkbox" name="always" /> Always answer this way
  </label>`;
  const choices = question.text.options.map(({ id, label }) =>
    button(label, answer(id), { kind: "option" }),
  );
  return html`<div class="buttons">${choices}</div>
    ${question.open_options ? nothing : always}`;
}

function choices(tools: Tools, controls: Controls, link: LinkView, message: Message) {
  if (message.kind === "question") return questionChoices(tools, controls, message);
  if (message.kind === "proposal" && !isOnlyToRead(message, link)) {
    return proposalChoices(tools, controls, message);
  }
  const limit = html`<p class="muted">
    A proposal cannot be accepted in a conversation. Deal with the company directly.
  </p>`;
  return html`${message.kind === "proposal" ? limit : nothing}
  ${controls.button("Mark as read", () => tools.owner.onMessage(message, "read"))}`;
}

export function messageCard(tools: Tools, link: LinkView, message: Message, needsOwner: boolean) {
  const { screen } = tools;
  const { kind, state, text, expires_at } = message;
  // The state is part of the card's name, so that an error goes when the message moves on.
  const controls = controlsOf(screen, `${idOf(message)} ${state}`);
  const name = plainLine(link.company.name);
  const deadline = needsOwner && expires_at;
  return html`<article
    class="card"
    aria-label="${KINDS[kind]} from ${name}"
    aria-busy=${controls.isBusy}
  >
    <div>
      <header>
        <h3 dir="auto">${name}</h3>
        ${badge(KINDS[kind], needsOwner ? "waiting" : "muted")}
      </header>
      <p class="muted meta">${link.company.domain} · Arrived ${time(message.received_at)}</p>
    </div>
    <blockquote dir="auto">${text.summary}</blockquote>
    ${detailList(detailsOf(text.data ?? {}))}
    ${message.kind === "proposal" ? proposalTerms(message) : nothing}
    ${deadline ? html`<p class="waiting meta">Answer by ${time(deadline)}</p>` : nothing}
    ${needsOwner ? choices(tools, controls, link, message) : outcomeLine(outcomeOf(message))}
    ${message.kind === "proposal" ? proposalRecord(tools, controls, link, message) : nothing}
    ${controls.error}
    <div>
      ${requestSeal(screen, link, message)}
      ${message.kind === "question" ? receiptSeal(screen, link, message) : nothing}
    </div>
  </article>`;
}
