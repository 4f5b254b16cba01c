// One person's side of the agent. Each call is `Agent`'s, once the link is known to be theirs.

import type { Agent } from "./agent.ts";
import { asRefusal } from "./error.ts";
import { noLink } from "./links.ts";
import { noMessage } from "./messages.ts";
import type { PollOptions } from "./path.ts";
import type { Answer, Approval, Company, Link, LinkPage, Message } from "./types.ts";
import type { MessageFilter, MessagePage, MessageRef, PageOptions } from "./types.ts";
import type { Proof, Review, Terms, Via } from "./types.ts";

export type PersonWish = { company: string } & (
  ({ via?: "inbox" } & Terms) | { via: "poppy"; text?: string }
);

/** Someone else's link or message gets the same answer as one that does not exist. */
export class PersonAgent {
  readonly #agent: Agent;
  readonly #person: string;

  constructor(agent: Agent, person: string) {
    this.#agent = agent;
    this.#person = person;
  }

  get person(): string {
    return this.#person;
  }

  discover(domain: string, via?: Via): Promise<Company> {
    return this.#agent.discover(domain, via);
  }

  ask(wish: PersonWish): Promise<Link> {
    return this.#agent.ask({ ...wish, person: this.#person });
  }

  async link(linkId: string): Promise<Link> {
    const link = await this.#agent.link(linkId);
    if (link.person !== this.#person) throw noLink();
    return link;
  }

  links(): Promise<Link[]> {
    return this.#agent.links(this.#person);
  }

  listLinks(options?: PageOptions): Promise<LinkPage> {
    return this.#agent.listLinks({ ...options, person: this.#person });
  }

  async renew(link: string | Pick<Link, "id">): Promise<Link> {
    return this.#agent.renew(await this.link(typeof link === "string" ? link : link.id));
  }

  async poll(linkId: string, options?: PollOptions): Promise<Link> {
    return this.#agent.poll((await this.link(linkId)).id, options);
  }

  async *follow(linkId: string, options?: { signal?: AbortSignal }): AsyncGenerator<Link> {
    yield* this.#agent.follow((await this.link(linkId)).id, options);
  }

  async check(linkId: string): Promise<Link> {
    return this.#agent.check((await this.link(linkId)).id);
  }

  async revoke(linkId: string): Promise<Link> {
    return this.#agent.revoke((await this.link(linkId)).id);
  }

  async forget(linkId: string): Promise<void> {
    const id = await this.#ownId(linkId);
    if (id) await this.#agent.forget(id);
  }

  erase(): Promise<void> {
    return this.#agent.erase(this.#person);
  }

  async message(ref: MessageRef): Promise<Message> {
    return this.#agent.message(await this.#own(ref));
  }

  async messages(linkId: string): Promise<Message[]> {
    const id = await this.#ownId(linkId);
    return id ? this.#agent.messages(id) : [];
  }

  listMessages(filter?: MessageFilter): Promise<MessagePage> {
    return this.#agent.listMessages({ ...filter, person: this.#person });
  }

  async answer(question: MessageRef, decision: string): Promise<Answer> {
    return this.#agent.answer(await this.#own(question, "question"), decision);
  }

  async review(proposal: MessageRef): Promise<Review> {
    return this.#agent.review(await this.#own(proposal, "proposal"));
  }

  async counter(proposal: MessageRef, terms: object, note?: string): Promise<Review> {
    return this.#agent.counter(await this.#own(proposal, "proposal"), terms, note);
  }

  async accept(proposal: MessageRef, approval: Approval): Promise<Review> {
    return this.#agent.accept(await this.#own(proposal, "proposal"), approval);
  }

  async decline(proposal: MessageRef): Promise<Review> {
    return this.#agent.decline(await this.#own(proposal, "proposal"));
  }

  async proof(proposal: MessageRef): Promise<Proof> {
    return this.#agent.proof(await this.#own(proposal, "proposal"));
  }

  async #ownId(linkId: string): Promise<string | undefined> {
    return this.link(linkId).then(
      ({ id }) => id,
      (error) => void asRefusal(error),
    );
  }

  /** A new reference, so that the caller cannot change it after the check. */
  async #own({ link_id, id }: MessageRef, kind?: Message["kind"]): Promise<MessageRef> {
    const own = await this.#ownId(link_id);
    if (!own) throw noMessage(kind);
    return { link_id: own, id };
  }
}
