// What needs the owner, and under it what is finished.

import { html, nothing } from "lit-html";
import { repeat } from "lit-html/directives/repeat.js";
import type { Message, MessageRef } from "vxp-relationship/agent";
import { idOf } from "../../pkg/mcp/ids.ts";
import { outcomeOf } from "../../pkg/mcp/words.ts";
import type { Overview } from "../../pkg/personal/views.ts";
import { approvalCard } from "./approval-card.ts";
import { linkCard } from "./link-card.ts";
import { messageCard } from "./message-card.ts";
import { controlsOf, empty, section, type Tools } from "./parts.ts";

const HISTORY_STEP = 10;
const MAX_HANDLED = 5;
const NEWS_MS = 10_000;

let historyLength = HISTORY_STEP;
/** The messages that the owner has acted on in this tab, the latest first. */
let handled: string[] = [];
let newsUntil = 0;

export function noteHandled(message: MessageRef): void {
  handled = [...new Set([idOf(message), ...handled])].slice(0, MAX_HANDLED);
  newsUntil = Date.now() + NEWS_MS;
}

export const historyQuery = () =>
  new URLSearchParams([["history", `${historyLength}`], ...handled.map((id) => ["handled", id])]);

const pendingIn = ({ links }: Overview) => links.filter(({ state }) => state === "pending");

export const countWaiting = (overview: Overview) =>
  overview.approvals.length + pendingIn(overview).length + overview.waiting.length;

export const inboxLayout = (overview: Overview) =>
  [
    ...[...overview.approvals, ...pendingIn(overview)].map(({ id }) => id),
    ...overview.waiting.map((it) => [idOf(it), it.kind === "proposal" && it.review?.terms_digest]),
  ].join();

/** A card leaves the top once it is dealt with, so this says what its state now is. */
function news({ history: [latest] }: Overview) {
  const isNews = latest && idOf(latest) === handled[0] && Date.now() < newsUntil;
  const words = isNews && outcomeOf(latest)?.[1];
  return html`<div class="news" role="status">${words ? html`<p>${words}</p>` : nothing}</div>`;
}

export function inboxTab(tools: Tools, overview: Overview) {
  const { approvals, links, waiting, history } = overview;
  const cards = (messages: Message[], needsOwner: boolean) =>
    repeat(messages, idOf, (message) => {
      const link = links.find(({ id }) => id === message.link_id);
      return link ? messageCard(tools, link, message, needsOwner) : nothing;
    });
  const start = html`No company can reach you yet. <a href="#companies">Connect one</a>, or
    <a href="#settings">add your assistant</a>.`;
  const byId = ({ id }: { id: string }) => id;
  const needed = [
    repeat(approvals, byId, (approval) => approvalCard(tools, approval)),
    repeat(pendingIn(overview), byId, (link) => linkCard(tools, link)),
    cards(waiting, true),
    countWaiting(overview) > 0 ? nothing : empty(links.length > 0 ? "Nothing needs you." : start),
  ];
  const older = controlsOf(tools.screen, "history").button("Show older messages", async () => {
    historyLength += HISTORY_STEP;
  });
  const finished = [cards(history, false), overview.has_more_history ? older : nothing];
  return html`${section("Needs you", needed)}
  ${history.length > 0 ? section("History", finished) : nothing} ${news(overview)}`;
}
