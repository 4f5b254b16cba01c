// Where the story stands. It is read off the agent's and the company's real state, never remembered.

import type { LinkWithMessages } from "../../pkg/personal/views.ts";
import { play, via } from "./plays.ts";
import { conversing } from "./poppy.ts";
import type { Scene } from "./scene.ts";

const { id: company, question, proposal } = play;
const thing = play.item.toLowerCase();

/** Accepting a proposal takes the native profile, so a conversation's story has none. */
const hasProposal = via === "inbox";

const hasEnded = ({ requests }: Scene, state: string) => requests.some((it) => it.state === state);

/** A chapter counts as played only if the company's own records show it. */
export const CHAPTERS = [
  {
    title: "Agree",
    gist: "The agent asks, the person consents",
    wasPlayed: ({ relationship }: Scene) => relationship !== undefined,
  },
  {
    title: "Question",
    gist: `The ${company} asks, the agent answers`,
    wasPlayed: (scene: Scene) => hasEnded(scene, "answered"),
  },
  {
    title: "Proposal",
    gist: "A change runs once, with a proof",
    wasPlayed: (scene: Scene) => hasEnded(scene, "succeeded"),
  },
  {
    title: "Revoke",
    gist: `The person ends it, the ${company} is refused`,
    wasPlayed: ({ requests }: Scene) =>
      requests.some(
        ({ state, outcome }) => state === "refused" && outcome === "relationship_revoked",
      ),
  },
].filter(({ title }) => hasProposal || title !== "Proposal");

export interface Step {
  name:
    | "ask"
    | "consent"
    | "question"
    | "answer"
    | "restock"
    | "propose"
    | "accept"
    | "review"
    | "revoke"
    | "refusal"
    | "end";
  /** An index into CHAPTERS. */
  chapter: number;
  actor?: "agent" | "phone" | "company";
  /** The item that the company should send something about. */
  item?: string;
  title: string;
  text: string;
}

type Chapter = (scene: Scene, link: LinkWithMessages | undefined) => Step | undefined;

/** The items whose dates can still be changed. An earlier story may have released some. */
const movable = ({ items }: Scene) => items.filter(({ status }) => status !== "released");

/** An item that nothing has happened to, or else one that can still be moved. */
function freshItem(scene: Scene): string | undefined {
  const untouched = scene.items.find(({ status }) => status === "placed" || status === "booked");
  return (untouched ?? movable(scene)[0] ?? scene.items[0])?.id;
}

const agreeing: Chapter = ({ customer: { name, email } }, link) => {
  const state = link?.state;
  if (state === "pending") {
    return {
      name: "consent",
      chapter: 0,
      actor: "phone",
      title: `You are ${name}. Decide what the ${company} may do`,
      text: `Open the consent page from the phone and enter ${email}. The one-time code arrives on the phone. Tick "Let ${play.company} contact my agent" and approve: the agent finds out within five seconds.`,
    };
  }
  if (link?.relationship && state !== "expired") return undefined;
  const text = state
    ? `No relationship is in force, so the ${company} can send nothing. To see the rest, ask again, and tick the relationship's box before you approve.`
    : `The ${company} cannot reach ${name}'s agent yet. Have the agent ask for a relationship: a few named actions, a daily limit and an end date.`;
  return { name: "ask", chapter: 0, actor: "agent", title: "Start with the agent", text };
};

/** A refusal ends the story, whichever chapter it was in. */
const refused: Chapter = (scene, link) => {
  const refusal = (code: string) =>
    scene.requests.find(({ outcome, state }) => state === "refused" && outcome === code);
  if (refusal("relationship_revoked")) {
    return {
      name: "end",
      chapter: CHAPTERS.length,
      title: "No agreement, no message",
      text: `The ${company}'s own edge refused the request. Nothing was signed, and nothing reached the agent.`,
    };
  }
  if (link?.state === "revoked" || scene.relationship?.state === "revoked") {
    return {
      name: "refusal",
      chapter: CHAPTERS.length - 1,
      actor: "company",
      item: freshItem(scene),
      title: `The ${company} tries again`,
      text: `The relationship is revoked. Have the ${company} try one more question.`,
    };
  }
  const narrowed = refusal("action_not_authorized") ?? refusal("relationship_limit_exceeded");
  return (
    narrowed && {
      name: "end",
      chapter: narrowed.kind === "question" ? 1 : 2,
      title: `What ${scene.customer.name} allowed binds`,
      text: `The agreement has no room for this ${narrowed.kind}, so the ${company}'s own edge refused it. To see the rest, play again.`,
    }
  );
};

const asking: Chapter = (scene) => {
  const states = scene.requests.filter(({ kind }) => kind === "question").map(({ state }) => state);
  if (states.includes("answered")) return undefined;
  if (states.includes("open")) {
    const advice =
      movable(scene).length > 1 || !hasProposal
        ? question.advice
        : `Keep the ${thing}, for the next chapter.`;
    return {
      name: "answer",
      chapter: 1,
      actor: "agent",
      title: "The question goes to the agent",
      text: `This browser checks the ${company}'s signature, and that the agreement allows the question. ${advice}`,
    };
  }
  return {
    name: "question",
    chapter: 1,
    actor: "company",
    item: freshItem(scene),
    title: `The ${company} may now ask`,
    text: `The agent holds a signed agreement, and ${question.occasion}. Have the ${company} ask about ${scene.customer.name}'s ${thing}.`,
  };
};

const ANSWERED = {
  title: `The ${company} acted on the answer`,
  text: "The agent keeps a signed receipt.",
};
const PROVED = {
  title: "It ran once, and a proof shows it",
  text: `The ${company} moved the ${thing}, and its edge read the result back and signed each step.`,
};

const proposing: Chapter = (scene) => {
  const { name } = scene.customer;
  const proposals = scene.requests.filter(({ kind }) => kind === "proposal");
  const open = proposals.filter(({ state }) => state === "open");
  if (!hasProposal || proposals.some(({ state }) => state === "succeeded")) return undefined;
  if (scene.reviews.some((review) => open.some(({ id }) => id === review.metadata?.request))) {
    return {
      name: "review",
      chapter: 2,
      actor: "company",
      title: `You are the ${company}'s staff. Review the change`,
      text: `${name} accepted, but this ${thing} needs the staff's approval too. Nothing moves until then.`,
    };
  }
  if (open.length > 0) {
    return {
      name: "accept",
      chapter: 2,
      actor: "agent",
      title: "The proposal goes to the agent",
      text: `Nothing has moved yet. The terms come from the ${company}'s own system, and only ${name}'s acceptance carries them out.`,
    };
  }
  if (movable(scene).length === 0) {
    return {
      name: "restock",
      chapter: 2,
      actor: "company",
      title: `No ${thing} is left to move`,
      text: `Every ${thing} of ${name}'s was released. Have the ${company} restore them.`,
    };
  }
  const step = { name: "propose", chapter: 2, actor: "company", item: freshItem(scene) } as const;
  return proposals.length > 0
    ? { ...step, title: "Nothing was changed", text: `Have the ${company} propose again.` }
    : {
        ...step,
        title: ANSWERED.title,
        text: `${ANSWERED.text} Next, ${proposal.occasion}: have the ${company} propose a change.`,
      };
};

function revoking({ customer }: Scene): Step {
  const { title, text } = hasProposal ? PROVED : ANSWERED;
  return {
    name: "revoke",
    chapter: CHAPTERS.length - 1,
    actor: "phone",
    title,
    text: `${text} ${customer.name} can end the relationship at any time: do it from the phone.`,
  };
}

export function currentStep(scene: Scene, link: LinkWithMessages | undefined): Step {
  const chapters = [conversing, agreeing, refused, asking, proposing];
  const steps = chapters.map((chapter) => chapter(scene, link));
  return steps.find(Boolean) ?? revoking(scene);
}
