// What a person reads about a message or a relationship. Each sentence follows from the stored state.

import type { Link, Message, Proposal, Review } from "vxp-relationship/agent";
import type { ApprovalState } from "./approvals.ts";
import { plainLine } from "./plain.ts";

export type Tone = "good" | "bad" | "waiting" | "neutral";
export type Outcome = [tone: Tone, words: string];
export type Detail = [name: string, value: string];

const ENDINGS = new Map([
  ["declined", "You did not allow it, so no relationship was made."],
  ["lapsed", "The request ran out before you decided."],
  ["relationship_expired", "The relationship reached its end date."],
  ["revoked_by_agent", "You revoked the relationship."],
  ["revoked_by_person", "You revoked the relationship on the company's page."],
  ["revoked_by_company", "The company ended the relationship."],
  ["relationship_revoked", "The relationship was revoked."],
  ["relationship_replaced", "A newer relationship took its place."],
  ["relationship_not_found", "The company no longer knows this relationship."],
]);
const FAILURES = new Map([
  ["review_denied", "the company's staff turned it down"],
  ["resource_busy", "another change to it was under way"],
  ["settled_by_staff", "the company's staff found that it had failed"],
  ["capability_removed", "the company no longer offers this change"],
]);
const UNDER_WAY = new Map([
  ["accepted", "You accepted. The company is about to make the change."],
  ["executing", "You accepted. The company is making the change."],
  ["waiting_human", "You accepted. It waits for the company's staff."],
  ["pending_verification", "You accepted. The company is checking what happened."],
]);

const FINAL_STATES = ["succeeded", "failed", "cancelled", "expired"];

/** Whether the company has said how a proposal ended, so that it has a proof. */
export const hasEnded = ({ review }: Proposal) => FINAL_STATES.includes(review?.state ?? "");

/** What to say of an approval that no longer waits. */
export const DECIDED: Record<Exclude<ApprovalState, "pending">, Outcome> = {
  sending: ["waiting", "You approved this, and it is being sent."],
  done: ["good", "You approved this."],
  denied: ["neutral", "You said no, so nothing was sent."],
  expired: ["neutral", "This request ran out. Ask your assistant again."],
  void: ["neutral", "This can no longer be approved."],
};

/** A name or a code that we have no words for, made readable. */
export function readable(code: string): string {
  const words = plainLine(code).replaceAll(/[._]/g, " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

function valueInWords(value: unknown): string {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (value === null) return "None";
  if (Array.isArray(value)) return value.map(valueInWords).join("; ");
  if (typeof value !== "object") return plainLine(String(value));
  return detailsOf(value)
    .map((detail) => detail.join(": "))
    .join(", ");
}

export const detailsOf = (members: object): Detail[] =>
  Object.entries(members).map(([name, value]) => [readable(name), valueInWords(value)]);

/** A proposal's terms, without the salt that only its digest needs. */
export function termsOf({ proposal }: Review): Record<string, unknown> {
  const { vxp_salt: _salt, ...terms } = proposal.terms;
  return terms;
}

/** All that a person must see before they accept. */
export function termsInWords(review: Review): Detail[] {
  const { commitment } = review.proposal;
  const details = detailsOf(termsOf(review));
  if (commitment?.mode !== "conditional") return details;
  return [...details, ["Not promised until", commitment.requires.map(readable).join(", ")]];
}

export const labelOf = ({ text }: Message, option: string): string =>
  text.options.find(({ id }) => id === option)?.label ?? plainLine(option);

function proposalOutcome({ review, reason, approved }: Proposal): Outcome | undefined {
  const underWay = UNDER_WAY.get(review?.state ?? "");
  if (underWay) return ["waiting", underWay];
  if (review?.state === "succeeded") return ["good", "Done, on the terms that you accepted."];
  if (reason === "declined") return ["neutral", "You declined it."];
  const failure = FAILURES.get(reason ?? "");
  if (!failure && review?.state !== "failed") return undefined;
  const cause = failure ?? "the company could not make the change";
  return ["bad", `${approved ? "You accepted, but" : "It ended because"} ${cause}.`];
}

/** What became of a message, or nothing while it is open. */
export function outcomeOf(message: Message): Outcome | undefined {
  const { state, reason } = message;
  if (state === "open") return undefined;
  if (message.kind === "question" && message.answer) {
    return ["good", `Answered: ${labelOf(message, message.answer.decision)}.`];
  }
  const settled = message.kind === "proposal" && proposalOutcome(message);
  if (settled) return settled;
  const words = {
    answered: "It was answered.",
    withdrawn: "The company withdrew it.",
    replaced: "The company replaced it with a newer message.",
    expired: "Its deadline passed without an answer.",
    ended: ENDINGS.get(reason ?? "") ?? "The relationship has ended.",
  };
  return ["neutral", words[state]];
}

/** Why a link is over, or nothing while it is pending or active. */
export function endingOf(link: Link): Outcome | undefined {
  const { state, ended, failure, relationship, revocation_pending } = link;
  if (state === "pending" || state === "active") return undefined;
  if (state === "revoked" && !relationship) return ["neutral", "You cancelled the request."];
  if (revocation_pending) {
    const words = "Your agent now refuses its messages. The company has not been told yet.";
    return ["waiting", `${words} Your agent keeps trying.`];
  }
  if (failure?.error === "relationship_exists") {
    return ["neutral", "You had already allowed this company, so nothing changed."];
  }
  if (failure) return ["bad", `It did not work: ${plainLine(failure.description)}`];
  return ["neutral", ENDINGS.get(ended?.reason ?? `relationship_${state}`) ?? "It has ended."];
}
