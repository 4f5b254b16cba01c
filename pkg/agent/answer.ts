// Answering a question, whichever way it came.

import type { Context } from "./context.ts";
import { AgentError, asRefusal } from "./error.ts";
import { loadLink, loadMessage } from "./links.ts";
import { PATHS } from "./polling.ts";
import { keepReceipt } from "./receipt.ts";
import type { Answer, MessageRef } from "./types.ts";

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
  if (given?.decision !== decision) {
    const receipt = await PATHS[link.via].reply(context, link, question, decision);
    given = { decision, receipt } as Answer;
  }
  const outcome = await keepReceipt(context, link, question, given).catch(asRefusal);
  // A company gives a receipt once, so one that cannot be judged yet is held for the next try.
  const isUnjudged = outcome instanceof AgentError && outcome.status === 503;
  await records.transact((tx) => tx.put("unverified", key, isUnjudged ? given : undefined));
  if (outcome instanceof AgentError) throw outcome;
  return outcome;
}
