// The native profile: the relationship is asked for in the device request, and has its own routes.

import { type Asker, openLink, takeAgreement } from "./consent.ts";
import type { Context } from "./context.ts";
import { callCompany } from "./endpoint.ts";
import { AgentError, asRefusal } from "./error.ts";
import { Issuer } from "./issuer.ts";
import { endLink } from "./links.ts";
import { changeMessage, type OfKind } from "./messages.ts";
import type { Path } from "./path.ts";
import type { StoredLink } from "./kinds.ts";
import { keepReceipt } from "./receipt.ts";
import type { Answer, EndReason, Terms } from "./types.ts";

export function askNatively(context: Context, peer: Asker, terms: Terms) {
  const { actions = peer.company.actions, max_per_day, duration_seconds } = terms;
  const limits = { max_per_day, duration_seconds };
  const type = "https://vxpprotocol.org/rar/relationship";
  const details = [{ type, identifier: "relationship", actions, limits }];
  const parameters = { authorization_details: JSON.stringify(details) };
  return openLink(context, peer, parameters, { asked: { actions, ...limits } });
}

const pathOf = (link: StoredLink) => ["relationships", link.relationship?.id ?? ""];

/** R10's names for who revoked. */
const REVOKERS = new Map<unknown, EndReason>([
  ["usuario", "revoked_by_person"],
  ["empresa", "revoked_by_company"],
]);

interface RelationshipView {
  state?: unknown;
  revoked?: { by?: unknown };
  replaced_by?: unknown;
}

interface QuestionView extends Partial<Answer> {
  state?: unknown;
  replaced_by?: unknown;
}

/** Reads a question's state, which is an addition to the draft. An answer counts only by its receipt. */
export async function readQuestion(
  context: Context,
  link: StoredLink,
  question: OfKind<"question">,
) {
  // A company that announces no hints has no such route either.
  if (!link.company.status_hints) return;
  const path = [...pathOf(link), "questions", String(question.content.alert_id)];
  const call = { method: "GET", path } as const;
  const view = await callCompany<QuestionView>(context, link.id, call).catch(asRefusal);
  if (view instanceof AgentError && view.code !== "alert_not_found") throw view;
  const { state, decision, receipt, replaced_by }: QuestionView =
    view instanceof AgentError ? { state: view.code } : view;
  if (state === "answered") {
    await keepReceipt(context, link, question, { decision, receipt } as Answer);
  } else if (typeof state === "string" && state !== "open") {
    const successor = typeof replaced_by === "string" ? { replaced_by } : {};
    await changeMessage(context.records, question, () => ({ reported: state, ...successor }));
  }
}

export const native: Path = {
  // R3: the person may approve and leave the relationship out.
  advance: (context, link) =>
    link.own.granted
      ? takeAgreement(context, link, link.own.granted)
      : endLink(context.records, link, "declined"),

  async reply(context, link, { content }, decision) {
    const answer = await callCompany<{ receipt?: unknown }>(context, link.id, {
      method: "POST",
      path: [...pathOf(link), "replies"],
      body: { alert_id: content.alert_id, decision },
    });
    return answer.receipt;
  },

  // Reads the relationship (R11). Its state is unsigned, so it may end a link but never revive one.
  async check(context, link) {
    const call = { method: "GET", path: pathOf(link) } as const;
    const view = await callCompany<RelationshipView>(context, link.id, call);
    if (view.state === "expired") await endLink(context.records, link, "relationship_expired");
    if (view.state !== "revoked") return;
    const by = REVOKERS.get(view.revoked?.by) ?? "relationship_revoked";
    await endLink(context.records, link, view.replaced_by ? "relationship_replaced" : by);
  },

  // Revokes the relationship (R10).
  async release(context, link) {
    if (link.relationship) {
      await callCompany(context, link.id, { method: "DELETE", path: pathOf(link) });
    } else if (link.own.tokens) {
      await new Issuer(context.identity, link).revoke(link.own.tokens);
    }
  },
};
