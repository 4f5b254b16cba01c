// The agent as its developer sees it.

import { answer } from "./answer.ts";
import { ask, renew } from "./ask.ts";
import { check } from "./check.ts";
import type { Context } from "./context.ts";
import { discover } from "./discover.ts";
import { asRefusal, isPassing } from "./error.ts";
import { deleteLink, erase } from "./forget.ts";
import { Identity } from "./identity.ts";
import { Keyring } from "./keys.ts";
import { linksOf, loadKeptLink, publicLink } from "./links.ts";
import { listLinks, listMessages } from "./lists.ts";
import { loadMessage, publicMessage } from "./messages.ts";
import { type AgentOptions, checkOptions, checkPerson } from "./options.ts";
import type { PollOptions } from "./path.ts";
import { PersonAgent } from "./person-agent.ts";
import { poll } from "./polling.ts";
import { Negotiation } from "./proposals.ts";
import { Records } from "./records.ts";
import { revoke } from "./release.ts";
import { handle } from "./routes.ts";
import type { Storage } from "./storage/storage.ts";
import { nextTick, tick, type TickOptions } from "./tick.ts";
import { sleepUntil } from "./time.ts";
import type { Answer, Approval, Company, Link, LinkPage, Message } from "./types.ts";
import type { MessageFilter, MessagePage, MessageRef, PageOptions } from "./types.ts";
import type { Proof, Review, Tick, Via, Wish } from "./types.ts";

const FOLLOW_WAIT_SECONDS = 25;

/** Every refusal, the company's or the agent's own, is thrown as an `AgentError`. */
export class Agent {
  readonly clientId: string;
  readonly #context: Context;
  readonly #storage: Storage;

  constructor(options: AgentOptions) {
    const base = checkOptions(options);
    const records = new Records(options.storage);
    const keys = new Keyring(records, [options.key ?? []].flat());
    const identity = new Identity(base, options.name, keys);
    this.clientId = identity.clientId;
    this.#storage = options.storage;
    this.#context = {
      records,
      identity,
      onMessage: (message) => options.onMessage?.(message),
      atLeastOnce: options.atLeastOnce === true,
      retentionSeconds: options.retentionSeconds,
    };
  }

  /** The storage that it was given. `/mcp` keeps its approvals there. */
  get storage(): Storage {
    return this.#storage;
  }

  /** Serves `agent.json`, `jwks.json`, `POST inbox` and `POST status` under the agent's URL. */
  readonly fetch = (request: Request): Promise<Response> => handle(this.#context, request);

  /** The same calls for one person. To them, anyone else's link or message does not exist. */
  for(person: string): PersonAgent {
    return new PersonAgent(this, checkPerson(person));
  }

  /** Does whatever is due: polls, checks, revocations to repeat, `onMessage` again, and retention. */
  tick(options: TickOptions = {}): Promise<Tick> {
    return tick(this.#context, options);
  }

  /** When `tick` next has work, in Unix seconds. Any other call may bring that forward. */
  nextTick(): Promise<number | undefined> {
    return nextTick(this.#context);
  }

  /** Publishes a new key, which signs from ten minutes later. `immediately` withdraws the old ones. */
  rotateKey({ immediately }: { immediately?: boolean } = {}): Promise<void> {
    return this.#context.identity.keys.rotate(immediately === true);
  }

  /** Finds out what a domain offers. `ask` calls this by itself. */
  discover(domain: string, via: Via = "inbox"): Promise<Company> {
    return discover(this.#context.identity.origin, domain, via);
  }

  /** Asks for a relationship. Send the person to the link's `consent.url`, then `poll` or `follow`. */
  async ask(wish: Wish): Promise<Link> {
    return publicLink(await ask(this.#context, wish));
  }

  /** Asks for the same relationship again. The old link ends once the person approves the new one. */
  async renew(link: string | Pick<Link, "id">): Promise<Link> {
    return publicLink(await renew(this.#context, typeof link === "string" ? link : link.id));
  }

  /**
   * Takes one step of waiting for consent or reading the conversation. Before `poll_at` it does
   * nothing.
   */
  async poll(linkId: string, options: PollOptions = {}): Promise<Link> {
    await this.link(linkId);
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
    return publicLink(await loadKeptLink(this.#context.records, linkId));
  }

  /** Lists one person's links, or everyone's, newest first. With many people, use `listLinks`. */
  async links(person?: string): Promise<Link[]> {
    const { records } = this.#context;
    const found = await (person === undefined
      ? records.list("link", [])
      : linksOf(records, person));
    const links = found.filter(({ own }) => !own.forgotten).map(publicLink);
    return links.sort((one, other) => other.created_at - one.created_at);
  }

  /** A page of one person's links, or of everyone's. */
  listLinks(options: PageOptions & { person?: string } = {}): Promise<LinkPage> {
    return listLinks(this.#context, options);
  }

  async message(ref: MessageRef): Promise<Message> {
    const { records } = this.#context;
    const message = await loadMessage(records, ref);
    return publicMessage(message, await loadKeptLink(records, message.link_id));
  }

  /** Lists a link's messages, oldest first. */
  async messages(linkId: string): Promise<Message[]> {
    const { records } = this.#context;
    const link = await records.get("link", [linkId]);
    if (!link) return [];
    const messages = (await records.list("message", [linkId])).map((it) => publicMessage(it, link));
    return messages.sort((one, other) => one.position - other.position);
  }

  /** A page of a person's messages from all of their companies, newest first. */
  async listMessages(filter: MessageFilter & { person: string }): Promise<MessagePage> {
    return listMessages(this.#context, checkPerson(filter?.person), filter);
  }

  /** Asks the company whether the relationship still stands, and what became of its open messages. */
  async check(linkId: string): Promise<Link> {
    await check(this.#context, await loadKeptLink(this.#context.records, linkId));
    return this.link(linkId);
  }

  /** Stops taking the company's requests, then tells it. If that fails, it throws and `tick` tries again. */
  async revoke(linkId: string): Promise<Link> {
    await revoke(this.#context, linkId);
    return this.link(linkId);
  }

  /** Deletes a link with its tokens and messages. It does not revoke the relationship. */
  forget(linkId: string): Promise<void> {
    return deleteLink(this.#context, linkId);
  }

  /** Revokes all of a person's relationships, and deletes every record that names them. */
  async erase(person: string): Promise<void> {
    await erase(this.#context, checkPerson(person));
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
