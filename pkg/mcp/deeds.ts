// The four things that need the person's approval: what each says, whether it still holds, and doing it.

import { AgentError, type MessageRef, type PersonAgent } from "vxp-relationship/agent";
import { plainLine } from "./plain.ts";
import { type Detail, detailsOf, endingOf, labelOf, type Outcome, outcomeOf } from "./words.ts";
import { termsInWords } from "./words.ts";

/** A question never changes once it is signed. A proposal does, so its deeds name their terms. */
export type Deed =
  | { kind: "answer"; message: MessageRef; option: string }
  | { kind: "accept" | "decline"; message: MessageRef; terms_digest: string }
  | { kind: "revoke"; link_id: string };

export interface Description {
  /** What the person is asked, in our own words. */
  question: string;
  /** Who it goes to, and exactly what. The values are the company's words: show them as text. */
  details: Detail[];
  /** What became of the message or the relationship, once it is no longer open. */
  outcome?: Outcome;
}

const QUESTIONS = {
  answer: "Send this answer?",
  accept: "Accept this proposal?",
  decline: "Decline this proposal?",
  revoke: "Revoke this relationship?",
};

/** Reads only what is stored, so that it works while the company is down. */
export async function describe(
  agent: PersonAgent,
  deed: Deed,
): Promise<Description & { holds: boolean }> {
  const question = QUESTIONS[deed.kind];
  const link = await agent.link(deed.kind === "revoke" ? deed.link_id : deed.message.link_id);
  const details: Detail[] = [
    ["Domain", link.company.domain],
    ["Company", plainLine(link.company.name)],
  ];
  if (deed.kind === "revoke") {
    const outcome = endingOf(link);
    details.push(["Effect", "The company can no longer contact your agent."]);
    return { question, details, outcome, holds: !outcome };
  }
  const message = await agent.message(deed.message);
  const { summary, data } = message.text;
  const outcome = outcomeOf(message);
  if (deed.kind === "answer") {
    details.push(["It asks", summary]);
    // These stay in one row, so that a company cannot add one that is named like ours.
    if (data) details.push(["It adds", inOneRow(detailsOf(data))]);
    details.push(["Your answer", labelOf(message, deed.option)]);
    return { question, details, outcome, holds: !outcome };
  }
  const review = message.kind === "proposal" ? message.review : undefined;
  if (review?.terms_digest !== deed.terms_digest) {
    return { question, details, outcome: ["neutral", "The terms have changed."], holds: false };
  }
  details.push(["It proposes", summary], ["Terms", inOneRow(termsInWords(review))]);
  return { question, details, outcome, holds: !outcome };
}

const inOneRow = (details: Detail[]) => details.map((it) => it.join(": ")).join("\n");

export const termsChanged = () =>
  new AgentError(409, "terms_changed", "the proposal now has other terms");

/** A revocation holds here at once, and `tick` goes on telling a company that is down. */
async function revoke(agent: PersonAgent, linkId: string): Promise<void> {
  await agent.revoke(linkId).catch(async (error) => {
    if (!(error instanceof AgentError && endingOf(await agent.link(linkId)))) throw error;
  });
}

/** Only for a deed that the person has approved. */
export async function perform(agent: PersonAgent, deed: Deed): Promise<void> {
  if (deed.kind === "revoke") return revoke(agent, deed.link_id);
  if (deed.kind === "answer") return void (await agent.answer(deed.message, deed.option));
  const { message, terms_digest } = deed;
  if (deed.kind === "accept") {
    return void (await agent.accept(message, { personApproved: true, terms_digest }));
  }
  if ((await agent.review(message)).terms_digest !== terms_digest) throw termsChanged();
  await agent.decline(message);
}
