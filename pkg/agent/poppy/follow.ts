// R12 to R16: reading a conversation. Each event may be read twice, and has its effect once.

import { companyPage, takeAgreement } from "../consent.ts";
import type { Context } from "../context.ts";
import { callCompany } from "../endpoint.ts";
import { AgentError, asRefusal } from "../error.ts";
import { receive } from "../inbox.ts";
import { changeLink, endLink, loadLink } from "../links.ts";
import type { PollOptions } from "../path.ts";
import { keepReceipt } from "../receipt.ts";
import type { StoredLink } from "../kinds.ts";
import { rule } from "../rules.ts";
import { now } from "../time.ts";
import type { Answer } from "../types.ts";
import { noOffer } from "./ask.ts";
import { checked, conversationOf, type ConversationEvent, type Payload } from "./conversation.ts";
import { PATIENCE, post, type Read, read, reading, said, utterance } from "./conversation.ts";

/**
 * How long to wait on an offer. It states no expiry, and a company need not say that it was declined.
 */
const OFFER_SECONDS = 20 * 60;
const MAX_WAIT_SECONDS = 25;

/** The link's id is the request's, so asking again after a lost answer asks once. */
async function askSignedIn(context: Context, link: StoredLink, words: string) {
  const body = utterance(link.id, words);
  let { id } = conversationOf(link);
  if (id) {
    await post(context, link, "messages", body);
  } else {
    const started = await callCompany<Read>(context, link.id, { method: "POST", path: [], body });
    id = checked({ ...started, events: [] }).conversation_id;
  }
  return changeLink(context.records, link.id, (it) => {
    Object.assign(conversationOf(it), { id, ask: undefined });
  });
}

/** Stores a receipt from the conversation, in case `answer` lost the response that carried it. */
async function takeReceipt(context: Context, link: StoredLink, payload: Payload) {
  const messages = await context.records.list("message", [link.id]);
  const question = messages.find(({ content }) => content.alert_id === payload.alert_id);
  if (question?.kind !== "question" || question.answer) return;
  const answer = { decision: String(payload.decision), receipt: payload.receipt } as Answer;
  await keepReceipt(context, link, question, answer);
}

async function whilePending(context: Context, link: StoredLink, payload: Payload, text?: string) {
  const { records } = context;
  switch (payload.type) {
    case "relationship_offer": {
      const url = companyPage(link, payload.approval_url);
      return changeLink(records, link.id, (it) => {
        if (it.state !== "pending") return;
        it.consent = { url };
        it.own.consent_until = now() + OFFER_SECONDS;
      });
    }
    case "relationship_agreement":
      return takeAgreement(context, link, payload);
    case "relationship":
      throw new AgentError(409, "relationship_exists", text ?? "one is already in force");
  }
}

async function take(context: Context, id: string, event: ConversationEvent): Promise<void> {
  const { payload, text } = said(event);
  if (!payload) return;
  const link = await loadLink(context.records, id);
  try {
    if (payload.type === "company_request") {
      const times = { last_read: conversationOf(link).last_read, now: Date.now() };
      const arrived = rule("arrival", { ...times, created_at: event.created_at ?? null });
      await receive(context, JSON.stringify({ message: payload.message }), arrived);
    } else if (payload.type === "reply_receipt") {
      await takeReceipt(context, link, payload);
    } else if (link.state === "pending") {
      await whilePending(context, link, payload, text);
    }
  } catch (error) {
    // Without keys, or with a slow clock, nothing can be verified yet, so the cursor does not move. A
    // payload that is refused is skipped.
    const refused = asRefusal(error);
    if (refused.status === 503) throw refused;
    const endsTheAsking = ["page_outside_company", "relationship_exists"].includes(refused.code);
    if (endsTheAsking) await endLink(context.records, link, "failed", refused);
  }
}

/**
 * Takes the requests that a link's conversation still holds. They may be another link's, since the
 * company writes to the newest conversation.
 */
export async function drain(context: Context, link: StoredLink): Promise<void> {
  const { id } = conversationOf(link);
  let cursor: Read["cursor"] = conversationOf(link).cursor;
  for (let reads = 0, hasMore = true; hasMore && reads < PATIENCE.reads; reads++) {
    const page = await read(context, link, reading(id!, cursor, 0));
    for (const event of page.events) await take(context, link.id, event);
    [cursor, hasMore] = [page.cursor, page.has_more];
  }
}

export async function follow(context: Context, signedIn: StoredLink, options: PollOptions) {
  const { records } = context;
  const { ask } = conversationOf(signedIn);
  const link = ask ? await askSignedIn(context, signedIn, ask) : signedIn;
  const { id, cursor } = conversationOf(link);
  const began = Date.now();
  const wait = Math.min(Math.floor(options.wait ?? 0), MAX_WAIT_SECONDS);
  const readFrom = (from?: string) =>
    read(context, link, { ...reading(id!, from, wait), signal: options.signal });
  const page = await readFrom(cursor).catch((error) => {
    if (asRefusal(error).code !== "cursor_expired") throw error;
    return readFrom(undefined);
  });
  for (const event of page.events) await take(context, link.id, event);

  const words = page.events.map((event) => said(event).text).findLast(Boolean);
  const after = await changeLink(records, link.id, (it) => {
    const conversation = conversationOf(it);
    if (conversation.cursor !== cursor) return;
    conversation.cursor = page.cursor ?? cursor;
    conversation.said = words ?? conversation.said;
    if (!page.has_more) conversation.last_read = began;
    if (conversation.cursor === cursor) return;
    conversation.last_news = now();
    it.poll_at &&= now();
  });
  if (page.has_more || page.working) return;
  const reply = conversationOf(after).said;
  if (after.state === "pending" && (page.closed || (reply && !after.consent))) {
    await endLink(records, after, "failed", noOffer(reply));
  } else if (page.closed) {
    const cause = "the company closed the conversation, so nothing more can arrive";
    await endLink(records, after, "failed", new AgentError(409, "conversation_closed", cause));
  }
}
