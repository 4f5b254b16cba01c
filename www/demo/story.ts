// Where the story stands. It is read off the agent's and the store's real state, never remembered.

import { isAnswerable } from "../../examples/agent/page/link-view.ts";
import type { VerifiedLink } from "../../examples/agent/page/verified.ts";
import type { Scene } from "./scene.ts";

export const CHAPTERS = [
  "Agent asks",
  "Person consents",
  "Store asks",
  "Agent answers",
  "Person revokes",
  "Store is refused",
];

export interface Step {
  name: "ask" | "consent" | "question" | "answer" | "revoke" | "refusal" | "end";
  /** Indexes CHAPTERS. */
  chapter: number;
  actor?: "agent" | "phone" | "store";
  title: string;
  text: string;
}

export function currentStep(scene: Scene, verified: VerifiedLink | undefined): Step {
  const { customer, checks, orders, relationship } = scene;
  const { name } = customer;
  const state = verified?.link.state;

  if (verified && state === "pending") {
    const text = `Open the store's consent page from the phone and enter ${customer.email}. The one-time code arrives on the phone. Tick "Let ${verified.link.company_name} contact my agent" and approve: the agent finds out within five seconds.`;
    return {
      name: "consent",
      chapter: 1,
      actor: "phone",
      title: `You are ${name}. Decide what the store may do`,
      text,
    };
  }
  if (!verified?.agreement || state === "expired") {
    const text = state
      ? "No relationship is in force, so the store can send nothing. To see the rest, ask again, and tick the relationship's box before you approve."
      : `The store cannot reach ${name}'s agent yet. Have the agent ask for a relationship: a few named actions, a daily limit and an end date.`;
    return { name: "ask", chapter: 0, actor: "agent", title: "Start with the agent", text };
  }
  if (checks.some(({ outcome }) => outcome === "relationship_revoked")) {
    const text =
      "The store's own edge refused the request. Nothing was signed, and nothing reached the agent.";
    return { name: "end", chapter: 6, title: "No agreement, no message", text };
  }
  if (checks.some(({ outcome }) => outcome === "action_not_authorized")) {
    const text =
      "The agreement leaves this question out, so the store's own edge refused it. To see the rest, play again and allow it.";
    return { name: "end", chapter: 2, title: `${name} allowed less, and that binds`, text };
  }
  if (state === "revoked" || relationship?.state === "revoked") {
    const text = "The relationship is revoked. Have the store try to ask about another order.";
    return {
      name: "refusal",
      chapter: 5,
      actor: "store",
      title: "Now the store tries again",
      text,
    };
  }
  const answered = checks.findLast((check) => check.state === "answered");
  if (answered) {
    const held = orders.find(({ id }) => id === answered.order_id)?.status === "held";
    const title = `The store ${held ? "held" : "confirmed"} order ${answered.order_id}`;
    const text = `The answer reached its backend as a signed event, and the agent keeps a signed receipt. ${name} can end the relationship at any time: do it from the phone.`;
    return { name: "revoke", chapter: 4, actor: "phone", title, text };
  }
  if (
    verified.messages.some((message) => message.receipt || isAnswerable(verified.link, message))
  ) {
    const text = `This browser checked the store's signature, and that the agreement allows the question. ${name} never ordered that, so block it.`;
    return {
      name: "answer",
      chapter: 3,
      actor: "agent",
      title: "The question reached the agent's inbox",
      text,
    };
  }
  const text = `The agent holds a signed agreement, and an order on ${name}'s account looks unusual. Have the store ask about it.`;
  return { name: "question", chapter: 2, actor: "store", title: "The store may now ask", text };
}
