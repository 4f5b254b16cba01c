// A relationship that lives in a Poppy conversation.

import type { Context } from "../context.ts";
import { AgentError, asRefusal, isPassing, refusal } from "../error.ts";
import { Issuer } from "../issuer.ts";
import { endLink, loadLink, noteRefusal } from "../links.ts";
import type { Path } from "../path.ts";
import type { StoredLink } from "../kinds.ts";
import type { OfKind } from "../messages.ts";
import { DEFAULT_WORDS } from "./ask.ts";
import { conversationOf, PATIENCE, post, read, reading, said, utterance } from "./conversation.ts";
import type { Payload, Said } from "./conversation.ts";
import { drain, follow } from "./follow.ts";

/** R17's statuses, so that a refusal looks the same on either path. */
const STATUSES = new Map<unknown, number>([
  ["relationship_not_found", 404],
  ["relationship_revoked", 403],
  ["relationship_expired", 403],
  ["alert_not_found", 404],
  ["already_answered", 409],
  ["alert_expired", 410],
]);

/**
 * Says something, and gives the first thing said after it that `isReply`. It reads with a cursor of
 * its own, so whatever else has arrived is left for `follow`.
 */
async function exchange(
  context: Context,
  link: StoredLink,
  content: string | Payload,
  isReply: (heard: Said) => boolean,
): Promise<Said> {
  const sent = crypto.randomUUID();
  await post(context, link, "messages", utterance(sent, content));
  const conversation = conversationOf(link);
  let { cursor } = conversation;
  let isAfterOurs = false;
  for (let reads = 0; reads < PATIENCE.reads; reads++) {
    const page = await read(context, link, reading(conversation.id!, cursor, PATIENCE.wait));
    for (const event of page.events) {
      if (isAfterOurs && isReply(said(event))) return said(event);
      isAfterOurs ||= event.message?.id === sent;
    }
    cursor = page.cursor ?? cursor;
  }
  throw new AgentError(504, "no_reply", "it was sent, and the company has not replied yet");
}

/** Requests go to the newest open conversation, so one that nobody follows must not stay open. */
async function release(context: Context, link: StoredLink): Promise<void> {
  if (!link.own.tokens) return;
  if (conversationOf(link).id) {
    const closing = post(context, link, "close", { id: crypto.randomUUID() });
    const failure = await closing.then(() => drain(context, link)).catch(asRefusal);
    // Without its sign-in the conversation can no longer be closed, but a revocation must not wait.
    const isRevocation = link.relationship && !link.own.release?.keeps_grant;
    if (failure && isPassing(failure) && !isRevocation) throw failure;
  }
  if (link.own.release?.keeps_grant) return;
  const { tokens = link.own.tokens } = (await loadLink(context.records, link.id)).own;
  await new Issuer(context.identity, link).revoke(tokens);
}

/** Answers a question in the conversation (R16). */
async function reply(
  context: Context,
  link: StoredLink,
  question: OfKind<"question">,
  decision: string,
) {
  if (link.state !== "active") {
    const code = link.state === "expired" ? "relationship_expired" : "relationship_revoked";
    throw new AgentError(403, code, "the relationship has ended");
  }
  const { alert_id } = question.content;
  const isOutcome = ({ payload }: Said) =>
    payload?.alert_id === alert_id && ["reply_receipt", "reply_error"].includes(`${payload?.type}`);
  const { payload = {}, text } = await exchange(context, link, { alert_id, decision }, isOutcome);
  if (payload.type === "reply_receipt") return payload.receipt;
  const refused = refusal(STATUSES.get(payload.error) ?? 400, {
    error_description: text,
    ...payload,
  });
  await noteRefusal(context.records, link, refused);
  throw refused;
}

/**
 * Poppy has no route that reads a relationship, so ask for it again: a company offers it anew only if
 * it has ended (R12).
 */
async function check(context: Context, link: StoredLink): Promise<void> {
  const isReply = ({ payload, text }: Said) =>
    Boolean(payload ?? text) && payload?.type !== "company_request";
  const heard = await exchange(context, link, DEFAULT_WORDS, isReply);
  const { type, actions } = heard.payload ?? {};
  const offered = type === "relationship_offer" && Array.isArray(actions) ? actions : [];
  const isOfferedAgain = link.relationship?.claims.actions.some((it) => offered.includes(it));
  if (isOfferedAgain) await endLink(context.records, link, "relationship_revoked");
}

export const poppy: Path = { advance: follow, reply, check, release };
