// The agent as its developer sees it.

import { answer } from "./answer.ts";
import type { Context } from "./context.ts";
import { discover } from "./discover.ts";
import { asRefusal, isPassing } from "./error.ts";
import { Identity } from "./identity.ts";
import { handle } from "./inbox.ts";
import { deleteLink, endLink, loadLink, publicLink } from "./links.ts";
import { askNatively } from "./native.ts";
import { type AgentOptions, checkOptions, checkWish } from "./options.ts";
import type { PollOptions } from "./path.ts";
import { PATHS, poll, sleepUntil } from "./polling.ts";
import { askInWords } from "./poppy/ask.ts";
import { Negotiation } from "./proposals.ts";
import { Records } from "./records.ts";
import type { Answer, Approval, Company, Link, Message, MessageRef } from "./types.ts";
import type { Proof, Review, Via, Wish } from "./types.ts";

const FOLLOW_WAIT_SECONDS = 25;

/** Every refusal, the company's or the agent's own, is thrown as an `AgentError`. */
export class Agent {
  readonly clientId: string;
  readonly #context: Context;

  constructor(options: AgentOptions) {
    const base = checkOptions(options);
    const records = new Records(options.storage);
    const identity = new Identity(base, options.name, records, options.key);
    this.clientId = identity.clientId;
    this.#context = { records, identity, onMessage: (it) => options.onMessage?.(it) };
  }

  /** Serves `agent.json`, `jwks.json` and `POST inbox` under the agent's URL. */
  readonly fetch = (request: Request): Promise<Response> => handle(this.#context, request);

  /** Finds out what a domain offers. `ask` calls this by itself. */
  discover(domain: string, via: Via = "inbox"): Promise<Company> {
    return discover(this.#context.identity.origin, domain, via);
  }

  /** Asks for a relationship. Send the person to the link's `consent.url`, then `poll` or `follow`. */
  async ask(wish: Wish): Promise<Link> {
    checkWish(wish);
    const { person, via = "inbox" } = wish;
    const company = await this.discover(wish.company, via);
    const { records } = this.#context;
    const subject = await records.ensure("subject", [company.issuer, person], crypto.randomUUID());
    const peer = { person, company, subject, via };
    const asking =
      wish.via === "poppy"
        ? askInWords(this.#context, peer, wish.text)
        : askNatively(this.#context, peer, wish);
    return publicLink(await asking);
  }

  /**
   * Takes one step of waiting for consent or reading the conversation. Before `poll_at` it does
   * nothing.
   */
  poll(linkId: string, options: PollOptions = {}): Promise<Link> {
    return poll(this.#context, linkId, options);
  }

  /**
   * Polls for as long as anything is awaited, riding out a company that is down. Yields the link at
   * once, and again whenever its `state` or `consent` changes.
   */
  async *follow(linkId: string, { signal }: { signal?: AbortSignal } = {}): AsyncGenerator<Link> {
    for (let shown = ""; ;) {
      const link = await this.link(linkId);
      const news = JSON.stringify([link.state, link.consent]);
      if (news !== shown) yield link;
      shown = news;
      if (link.poll_at === undefined) return;
      await sleepUntil(link.poll_at, signal);
      await this.poll(linkId, { wait: FOLLOW_WAIT_SECONDS, signal }).catch((error) => {
        if (!isPassing(asRefusal(error))) throw error;
      });
    }
  }

  async link(linkId: string): Promise<Link> {
    return publicLink(await loadLink(this.#context.records, linkId));
  }

  /** Lists one person's links, or everyone's, newest first. */
  async links(person?: string): Promise<Link[]> {
    const { records } = this.#context;
    const ids = person === undefined ? undefined : await records.list("person", [person]);
    const found = await (ids
      ? Promise.all(ids.map((id) => records.get("link", [id])))
      : records.list("link", []));
    const links = found.flatMap((link) => (link ? publicLink(link) : []));
    return links.sort((one, other) => other.created_at - one.created_at);
  }

  /** Lists a link's messages, oldest first. */
  async messages(linkId: string): Promise<Message[]> {
    const messages = await this.#context.records.list("message", [linkId]);
    return messages.sort((one, other) => one.position - other.position);
  }

  /** Asks the company whether the relationship still stands: it does not announce a revocation. */
  async check(linkId: string): Promise<Link> {
    const link = await loadLink(this.#context.records, linkId);
    if (publicLink(link).state === "active") await PATHS[link.via].check(this.#context, link);
    return this.link(linkId);
  }

  /** Stops taking the company's requests, then tells it. If that fails, it can be called again. */
  async revoke(linkId: string): Promise<Link> {
    const { records } = this.#context;
    let link = await loadLink(records, linkId);
    // The loop runs twice if the pending link became active during the first pass.
    while (link.state === "pending" || link.state === "active") {
      link = await endLink(records, link, "revoked");
    }
    await PATHS[link.via].release(this.#context, link);
    return publicLink(link);
  }

  /** Deletes a link with its tokens and messages. The company is not told. */
  forget(linkId: string): Promise<void> {
    return deleteLink(this.#context.records, linkId);
  }

  /** Answers a question with one of its `options`, on either path, and verifies the receipt. */
  answer(message: MessageRef, decision: string): Promise<Answer> {
    return answer(this.#context, message, decision);
  }

  /** Reads a proposal's terms and state, and checks the terms against the signed digest. */
  async review(message: MessageRef): Promise<Review> {
    return (await Negotiation.open(this.#context, message)).review();
  }

  /** Asks for other terms. It commits to nothing: the next revision needs its own approval. */
  async counter(message: MessageRef, terms: object, note?: string): Promise<Review> {
    return (await Negotiation.open(this.#context, message)).counter(terms, note);
  }

  /** Accepts the terms that the person approved, unless they have changed since. */
  async accept(message: MessageRef, approval: Approval): Promise<Review> {
    if (approval?.personApproved !== true || typeof approval.terms_digest !== "string") {
      throw new TypeError("accept takes { personApproved: true, terms_digest } of a review");
    }
    return (await Negotiation.open(this.#context, message)).accept(approval);
  }

  /** Cancels a proposal. Once it has been sent for execution, the company may go on with it. */
  async decline(message: MessageRef): Promise<Review> {
    return (await Negotiation.open(this.#context, message)).decline();
  }

  /** Fetches the proof of a proposal that has ended, and verifies it against what was approved. */
  async proof(message: MessageRef): Promise<Proof> {
    return (await Negotiation.open(this.#context, message)).proof();
  }
}

export function createAgent(options: AgentOptions): Agent {
  return new Agent(options);
}
