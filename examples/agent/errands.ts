// What the agent does unasked: it polls its links, and follows each proposal to its proof.

import type { Agent, Link, Message, Proposal } from "vxp-relationship/agent";

/** How often to check a proposal, in seconds. Checks slow down as it ages, and finally stop. */
const PACE = { fastest: 2, slowest: 600, shareOfAge: 1 / 60, giveUpAfter: 30 * 24 * 3600 };
const UNDECIDED = ["proposed", "in_progress"];

const now = () => Date.now() / 1000;

interface Errand {
  /** When the next check is due, in Unix seconds. */
  due: number;
  run(): Promise<unknown>;
}

export class Errands {
  readonly #agent: Agent;
  /** The last check of each proposal, by its JWS. After a restart, each is checked once more. */
  readonly #looks = new Map<string, { at: number; trouble?: string }>();

  constructor(agent: Agent) {
    this.#agent = agent;
  }

  troubleWith({ jws }: Message): string | undefined {
    return this.#looks.get(jws)?.trouble;
  }

  /** When to run next, in Unix seconds, or undefined when nothing is awaited. */
  async nextDue(): Promise<number | undefined> {
    const times = (await this.#all()).map(({ due }) => due);
    return times.length > 0 ? Math.min(...times) : undefined;
  }

  /** Runs the errands that are due. One that fails is tried again later. */
  async run(): Promise<void> {
    const ready = (await this.#all()).filter(({ due }) => due <= now());
    await Promise.allSettled(ready.map((errand) => errand.run()));
  }

  async #all(): Promise<Errand[]> {
    const links = await this.#agent.links();
    return (await Promise.all(links.map((link) => this.#of(link)))).flat();
  }

  async #of({ id, via, poll_at }: Link): Promise<Errand[]> {
    const errands: Errand[] = poll_at ? [{ due: poll_at, run: () => this.#agent.poll(id) }] : [];
    for (const message of via === "inbox" ? await this.#agent.messages(id) : []) {
      const age = now() - message.received_at;
      if (message.kind !== "proposal" || message.proof || age > PACE.giveUpAfter) continue;
      const pause = Math.min(PACE.slowest, PACE.fastest + age * PACE.shareOfAge);
      const due = (this.#looks.get(message.jws)?.at ?? message.received_at - pause) + pause;
      errands.push({ due, run: () => this.#look(message) });
    }
    return errands;
  }

  async #look(proposal: Proposal): Promise<void> {
    let trouble: string | undefined;
    try {
      const { projections } = await this.#agent.review(proposal);
      if (!UNDECIDED.includes(projections.poppy ?? "")) await this.#agent.proof(proposal);
    } catch (error) {
      trouble = (error as Error).message;
    }
    this.#looks.set(proposal.jws, { at: now(), trouble });
  }
}
