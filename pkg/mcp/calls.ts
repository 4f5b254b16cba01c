// What each tool does, for one person.

import { AgentError, type Link, type Message, type MessageFilter } from "vxp-relationship/agent";
import type { PersonAgent, Proposal } from "vxp-relationship/agent";
import { type Deed, termsChanged } from "./deeds.ts";
import type { Held } from "./gate.ts";
import { refOf } from "./ids.ts";
import { messageOf, proposalOf, relationshipOf } from "./results.ts";
import type { StandingAnswers } from "./standing.ts";
import { hasEnded } from "./words.ts";

const MAX_PENDING_LINKS = 20;
/** How long a list waits for news from a company that is slow. */
const PATIENCE_MS = 3000;

function requireOpen({ state, reason }: Message): void {
  if (state === "open") return;
  throw new AgentError(409, "message_not_open", `its state is ${state}`, { reason });
}

export class Calls {
  readonly #agent: PersonAgent;
  readonly #standing: StandingAnswers;
  readonly #pass: (deed: Deed) => Promise<Held | undefined>;

  constructor(
    agent: PersonAgent,
    standing: StandingAnswers,
    pass: (deed: Deed) => Promise<Held | undefined>,
  ) {
    this.#agent = agent;
    this.#standing = standing;
    this.#pass = pass;
  }

  async connect(wish: { company: string; max_per_day?: number }) {
    const pending = (await this.#agent.links()).filter(({ state }) => state === "pending");
    if (pending.length >= MAX_PENDING_LINKS) {
      const cause = `${MAX_PENDING_LINKS} requests already wait for the person's consent`;
      throw new AgentError(429, "too_many_requests", cause);
    }
    return {
      ...relationshipOf(await this.#agent.ask(wish)),
      next: "Give consent_url and user_code to the person. The company's page must show the same code. Then call relationships until this one is active.",
    };
  }

  async relationships() {
    await this.#pollWhatIsDue();
    return { relationships: (await this.#agent.links()).map(relationshipOf) };
  }

  async revoke(link_id: string) {
    const { state } = await this.#agent.link(link_id);
    const isLive = state === "pending" || state === "active";
    const held = isLive ? await this.#pass({ kind: "revoke", link_id }) : undefined;
    if (held && !("state" in held)) return held;
    const relationships = (await this.#agent.links()).map(relationshipOf);
    return { state: (await this.#agent.link(link_id)).state, ...held, relationships };
  }

  async inbox(filter: MessageFilter) {
    await this.#pollWhatIsDue();
    const { messages, next } = await this.#agent.listMessages(filter);
    const withLink = async (it: Message) => messageOf(it, await this.#agent.link(it.link_id));
    return { messages: await Promise.all(messages.map(withLink)), next };
  }

  async answer(id: string, option: string) {
    const message = refOf(id);
    const question = await this.#load(id, "question");
    if (!question.options.includes(option)) {
      const cause = `option must be one of these ids: ${question.options.join(", ")}`;
      throw new AgentError(400, "option_not_allowed", cause);
    }
    if (question.answer?.decision !== option) {
      requireOpen(question);
      if ((await this.#standing.optionFor(question)) === option) {
        await this.#agent.answer(message, option);
      } else {
        const held = await this.#pass({ kind: "answer", message, option });
        if (held) return held;
      }
    }
    const { state, answer } = await this.#load(id, "question");
    return { state, option: answer?.decision, receipt: answer?.receipt };
  }

  async review(id: string, includesPackage = false) {
    await this.#refresh(id);
    return this.#proposal(id, includesPackage);
  }

  async counter(id: string, terms: object, note?: string) {
    await this.#agent.counter(await this.#load(id, "proposal"), terms, note);
    return this.#proposal(id);
  }

  async decide(kind: "accept" | "decline", id: string, digestSeen?: string) {
    const proposal = await this.#refresh(id);
    const { state, terms_digest } = proposal.review!;
    if (digestSeen !== undefined && digestSeen !== terms_digest) throw termsChanged();
    const isDeclined = proposal.reason === "declined";
    const isAccepted = Boolean(proposal.approved) && state !== "proposed" && !isDeclined;
    if (kind === "accept" ? isAccepted : isDeclined) return this.#proposal(id);
    requireOpen(proposal);
    return (await this.#pass({ kind, message: refOf(id), terms_digest })) ?? this.#proposal(id);
  }

  async #load<Kind extends Message["kind"]>(id: string, kind: Kind) {
    const message = await this.#agent.message(refOf(id));
    if (message.kind === kind) return message as Extract<Message, { kind: Kind }>;
    throw new AgentError(400, "wrong_kind", `this message is a ${message.kind}, not a ${kind}`);
  }

  /** A proposal that has ended cannot change, so it can be read while its company is down. */
  async #refresh(id: string): Promise<Proposal> {
    const proposal = await this.#load(id, "proposal");
    if (!hasEnded(proposal)) await this.#agent.review(proposal);
    return this.#load(id, "proposal");
  }

  async #proposal(id: string, includesPackage = false) {
    let proposal = await this.#load(id, "proposal");
    let proof_error: string | undefined;
    if (hasEnded(proposal) && !proposal.proof) {
      // The outcome stands without its proof, so a failure here must not hide it.
      await this.#agent.proof(proposal).catch((error) => {
        if (!(error instanceof AgentError)) throw error;
        proof_error = error.code;
      });
      proposal = await this.#load(id, "proposal");
    }
    const link = await this.#agent.link(proposal.link_id);
    const proof_package = includesPackage ? proposal.proof?.package : undefined;
    return { ...proposalOf(proposal, proposal.review!, link), proof_error, proof_package };
  }

  /** So that a consent shows without waiting for `tick`. What fails here is left to `tick`. */
  async #pollWhatIsDue(): Promise<void> {
    const isDue = ({ poll_at = Infinity }: Link) => poll_at <= Date.now() / 1000;
    const polls = (await this.#agent.links()).filter(isDue).map(({ id }) => this.#agent.poll(id));
    let timer: ReturnType<typeof setTimeout> | undefined;
    const patience = new Promise((resolve) => (timer = setTimeout(resolve, PATIENCE_MS)));
    await Promise.race([Promise.allSettled(polls), patience]);
    clearTimeout(timer ?? 0);
  }
}
