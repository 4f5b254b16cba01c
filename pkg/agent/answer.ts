// Answering a question, whichever way it came.

import type { Context } from "./context.ts";
import { AgentError, asRefusal } from "./error.ts";
import { loadLink } from "./links.ts";
import { changeMessage, loadMessage, type OfKind } from "./messages.ts";
import { PATHS } from "./paths.ts";
import { releaseIfDue } from "./release.ts";
import { keepReceipt } from "./receipt.ts";
import type { StoredLink } from "./kinds.ts";
import type { Answer, MessageRef } from "./types.ts";

type Question = OfKind<"question">;

/** Notes what a refusal shows of the question. R17 has one code for expired and for withdrawn. */
async function noteClosed({ records }: Context, question: Question, code: string): Promise<void> {
  if (!["alert_expired", "alert_not_found", "already_answered"].includes(code)) return;
  const hasRunOut = Date.now() >= Date.parse(String(question.content.expires_at));
  const closed = hasRunOut ? "expired" : "cancelled";
  const reported = code === "alert_expired" ? closed : code;
  await changeMessage(records, question, (it) => ({ reported: it.reported ?? reported }));
}

/** The answer that the company has recorded, unverified. After a lost response it is an earlier one. */
async function reply(context: Context, link: StoredLink, question: Question, decision: string) {
  try {
    const receipt = await PATHS[link.via].reply(context, link, question, decision);
    return { decision, receipt } as Answer;
  } catch (error) {
    const { code, body } = asRefusal(error);
    const hasReceipt = typeof body.decision === "string" && typeof body.receipt === "string";
    if (code !== "already_answered" || !hasReceipt) {
      await noteClosed(context, question, code);
      await releaseIfDue(context, link.id).catch(asRefusal);
      throw error;
    }
    return question.answer ?? ({ decision: body.decision, receipt: body.receipt } as Answer);
  }
}

export async function answer(context: Context, ref: MessageRef, decision: string): Promise<Answer> {
  const { records } = context;
  const question = await loadMessage(records, ref, "question");
  const { options } = question;
  if (!options.includes(decision)) {
    const cause = `the options are ${options.join(", ")}`;
    throw new AgentError(400, "option_not_allowed", cause, { options });
  }
  if (question.answer?.decision === decision) return question.answer;

  const link = await loadLink(records, question.link_id);
  const key = [link.id, question.id];
  let given = await records.get("unverified", key);
  if (given?.decision !== decision) given = await reply(context, link, question, decision);
  const outcome = await keepReceipt(context, link, question, given).catch(asRefusal);
  // A company need not give a receipt twice, so one that cannot be verified yet is stored for the next
  // try.
  const isUnjudged = outcome instanceof AgentError && outcome.status === 503;
  await records.transact((tx) => tx.put("unverified", key, isUnjudged ? given : undefined));
  if (outcome instanceof AgentError) throw outcome;
  if (outcome.decision !== decision) {
    const cause = `the question has been answered with ${outcome.decision}`;
    throw new AgentError(409, "already_answered", cause, { ...outcome });
  }
  return outcome;
}
