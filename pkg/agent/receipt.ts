// R16 and R17: an answer counts as given once its receipt has been verified.

import { verifyReceipt } from "vxp-relationship/verify";
import { type Context, parties, withoutKeys } from "./context.ts";
import { AgentError } from "./error.ts";
import { changeMessage } from "./links.ts";
import type { Answer, Link, Question } from "./types.ts";

export async function keepReceipt(
  context: Context,
  link: Link,
  question: Question,
  answer: Answer,
): Promise<Answer> {
  const alert_id = String(question.content.alert_id);
  const expected = { alert_id, decision: answer.decision, rel: link.relationship?.id };
  const options = { ...parties(context, link), expected };
  const verdict = await verifyReceipt(answer.receipt, options).catch(withoutKeys);
  if (!verdict.valid) {
    throw new AgentError(502, "invalid_receipt", `${verdict.error}: ${verdict.description}`);
  }
  await changeMessage(context.records, question, { answer });
  return answer;
}
