// What a genuine agreement, request or receipt says.

import type {
  AgreementClaims,
  CompanyRequestClaims,
  ReceiptClaims,
  Verdict,
} from "vxp-relationship/verify";
import type { Message } from "./recognise.ts";
import type { Fact, Report } from "./report.ts";
import { asObject, counted, entryOf, type Json, listOf, textOf, timeOf } from "./values.ts";

type Claims = AgreementClaims | CompanyRequestClaims | ReceiptClaims;
type Words = Pick<Report, "summary" | "facts" | "leavesOpen">;

const optional = (label: string, value: unknown, word = textOf): Fact[] =>
  value === undefined || value === null ? [] : [[label, word(value)]];

function agreement({ actions, limits, iat, exp }: AgreementClaims, inForce: boolean): Words {
  const limit = counted(limits.max_per_day, "request");
  return {
    summary: `The person allowed the company to send their agent up to ${limit} a day, until ${timeOf(exp)}.`,
    facts: [
      ["Allowed", listOf(actions)],
      ["Since", timeOf(iat)],
    ],
    leavesOpen: [
      inForce
        ? "That it is still in force. The person may have revoked it, and only the company can say."
        : "That it lasted until then. The person may have revoked it earlier.",
      "That the person agreed, beyond the company's word. Only the company signs it.",
    ],
  };
}

/** An option by its label and its id, if the company sent a label. */
function labelled(id: unknown, labels: unknown): string | undefined {
  const label = entryOf(asObject(labels), id);
  return label === undefined ? undefined : `“${textOf(label)}” (${textOf(id)})`;
}

function request({ action, content, iat, exp }: CompanyRequestClaims, compared: boolean): Words {
  const verb = content.options ? "asked" : content.proposal_id ? "proposed to" : "told";
  const words = content.summary ? `: “${textOf(content.summary)}”` : " something.";
  return {
    summary: `The company ${verb} the person's agent${words}`,
    facts: [
      ["Action", compared ? `${action}, which the agreement allows` : action],
      ...optional("Title", content.title),
      ...optional("Options", content.options, (ids) =>
        listOf(
          [ids].flat().map((id) => labelled(id, content.option_labels) ?? id),
          "disjunction",
        ),
      ),
      ...optional("Language", content.locale),
      ...optional("Data", content.data),
      ...optional("Replaces", content.replaces),
      ...optional("Question", content.alert_id),
      ...optional("Operation", content.operation_id),
      ["Sent", timeOf(iat)],
      ["Deliverable until", timeOf(exp)],
    ],
    leavesOpen: [
      ...(compared ? [] : ["That the person allowed it. Add the agreement to check that too."]),
      "That it was within the daily limit, or that the agreement had not been revoked.",
    ],
  };
}

function receipt(
  { decision, answered_at, alert, order_ref }: ReceiptClaims,
  question?: Json,
): Words {
  const answer = labelled(decision, asObject(question?.content).option_labels) ?? `“${decision}”`;
  return {
    summary: `The company confirms that it got the answer ${answer} on ${timeOf(answered_at)}.`,
    facts: [["Question", alert], ...optional("About", order_ref)],
    leavesOpen: ["That the company acted on the answer."],
  };
}

/**
 * `claims` are verified: now, or for an expired `verdict` as of their issue. `partner` has the claims of
 * the agreement that a request was checked against, or of the genuine question that a receipt answers.
 */
export function reportMessage(
  { kind, entry }: Message,
  claims: Claims,
  verdict: Verdict<unknown>,
  partner?: Json,
): Report {
  const isExpired = !verdict.valid || entry?.state === "expired";
  const words = {
    agreement: () => agreement(claims as AgreementClaims, !isExpired && entry?.state !== "revoked"),
    request: () => request(claims as CompanyRequestClaims, partner !== undefined),
    receipt: () => receipt(claims as ReceiptClaims, partner),
  }[kind]();
  const status = entry?.state === "revoked" ? "revoked" : isExpired ? "expired" : "valid";
  const ending = status === "revoked" ? "it is marked as revoked" : "it has expired";
  const isOver = status !== "valid";
  return {
    kind,
    status,
    headline: `This ${kind} is ${isOver ? `no longer in force: ${ending}` : "genuine"}`,
    ...words,
    summary: (isOver ? "The company did sign it. " : "") + words.summary,
    facts: [
      ["Company", claims.iss],
      ["Agent", claims.aud],
      ["Person", `${claims.sub} (the agent's name for them)`],
      ...words.facts,
      ["Relationship", claims.rel],
    ],
    chain: [],
    establishes: [`The company signed this ${kind}, and nothing in it has changed since.`],
    verdict,
  };
}
