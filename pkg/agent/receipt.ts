// R16 and R17: an answer counts as given once its receipt has been verified.

import { verifyReceipt } from "vxp-relationship/verify";
import { type Context, parties, withLead, withoutKeys } from "./context.ts";
import { AgentError } from "./error.ts";
import { changeMessage, type OfKind } from "./messages.ts";
import { rule } from "./rules.ts";
import type { Answer, Link } from "./types.ts";

export async function keepReceipt(
  context: Context,
  link: Link,
  question: OfKind<"question">,
  answer: Answer,
): Promise<Answer> {
  const alert_id = String(question.content.alert_id);
  const expected = { alert_id, decision: answer.decision, rel: link.relationship?.id };
  const options = { ...parties(context, link), expected };
  const verdict = await verifyReceipt(answer.receipt, options).catch(withoutKeys);
  if (!verdict.valid) {
    rule("checkClock", withLead(verdict, answer.receipt));
    throw new AgentError(502, "invalid_receipt", `${verdict.error}: ${verdict.description}`);
  }
  await changeMessage(context.records, question, () => ({ answer }));
  return answer;
}
