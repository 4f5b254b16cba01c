// What differs when the hotel's story is played in a Poppy conversation: how the agreement is made.

import { html } from "lit-html";
import type { LinkWithMessages } from "../../pkg/personal/views.ts";
import { play } from "./plays.ts";
import type { Scene } from "./scene.ts";
import type { Stage } from "./stage.ts";
import type { Step } from "./story.ts";

const WORDS = "If my booking is in doubt, ask me whether to hold or release it.";

export function wordsCard({ scene, owner, act }: Stage) {
  const wish = { company: new URL(scene.issuer).host, via: "poppy", text: WORDS } as const;
  return html`<article class="card">
    <h3>Tell ${play.company}, in a conversation</h3>
    <blockquote>${WORDS}</blockquote>
    <p class="muted">This way needs no inbox. The ${play.id} offers the terms.</p>
    <button class="next" @click=${act(() => owner.ask(wish))}>Ask in words</button>
  </article>`;
}

/** The person decides twice: on the sign-in, which has a code, and then on the offer. */
export function conversing(
  { customer: { name, email } }: Scene,
  link: LinkWithMessages | undefined,
): Step | undefined {
  if (link?.via !== "poppy" || link.state !== "pending") return undefined;
  const step = { name: "consent", chapter: 0, actor: "phone" } as const;
  return link.consent?.user_code
    ? {
        ...step,
        title: `You are ${name}. Let the agent sign in`,
        text: `The ${play.id} wants to know whose agent this is. Open the consent page from the phone, enter ${email} and the code that arrives, and approve. That allows a conversation, and nothing more.`,
      }
    : {
        ...step,
        title: `The ${play.id} makes an offer`,
        text: `It offers only what was asked for. Its page shows nothing until ${email} and a fresh code are entered. Tick "Let ${play.company} contact my agent" and approve. A refusal is not told to the agent, so after one, start over.`,
      };
}
