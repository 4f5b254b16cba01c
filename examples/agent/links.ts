// What the agent does for its owner: ask, wait for consent, receive, answer, revoke.

import { claimedRelationship, type Client, Refusal } from "./protocol.ts";
import type { Link, Storage } from "./storage.ts";
import type { LinkView, Wish } from "./views.ts";

/** RFC 8628 §3.5: the default interval, and what `slow_down` adds to it. */
const POLL_SECONDS = 5;

const now = () => Math.floor(Date.now() / 1000);

export class Links {
  readonly #client: Client;
  readonly #storage: Storage;

  constructor(client: Client, storage: Storage) {
    this.#client = client;
    this.#storage = storage;
  }

  list(): LinkView[] {
    return this.#storage.links().map(({ company, device: _secret, ...link }) => ({
      ...link,
      company_name: company.name,
      issuer: company.metadata.issuer,
      client_id: this.#client.id,
      messages: this.#storage.messages(link.id),
    }));
  }

  async ask(wish: Wish): Promise<void> {
    const company = await this.#client.discover(wish.company);
    const device = await this.#client.requestRelationship(company, wish);
    this.#storage.addLink({
      id: crypto.randomUUID(),
      company,
      subject: this.#storage.pseudonym(company.metadata.issuer),
      state: "pending",
      consent: { user_code: device.user_code, url: device.url },
      device: {
        code: device.device_code,
        interval: device.interval ?? POLL_SECONDS,
        expires_at: now() + device.expires_in,
      },
    });
  }

  /** Undefined when no consent is awaited. */
  secondsToNextPoll(): number | undefined {
    const intervals = this.#pending().map((link) => link.device.interval);
    return intervals.length > 0 ? Math.max(...intervals) : undefined;
  }

  async poll(): Promise<void> {
    // A company that cannot be reached is tried again, until its device code expires.
    await Promise.allSettled(
      this.#pending().map(async (link) =>
        this.#storage.updateLink(link.id, await this.#progress(link)),
      ),
    );
  }

  async receive(jws: string): Promise<void> {
    const { issuer, id } = claimedRelationship(jws);
    const link = this.#storage
      .links()
      .find((it) => it.company.metadata.issuer === issuer && it.relationship?.id === id);
    if (!link?.relationship)
      throw new Refusal(403, "relationship_not_found", "no such agreement is held");
    const jti = await this.#client.checkMessage(link, link.relationship.agreement, jws);
    const { state } = this.#established(link.id);
    if (state !== "active")
      throw new Refusal(403, `relationship_${state}`, `the relationship is ${state}`);
    if (!this.#storage.addMessage(link.id, { id: jti, jws, received_at: now() })) {
      throw new Refusal(409, "replayed_jti", "this message was received before");
    }
  }

  async answer(linkId: string, messageId: string, decision: string): Promise<void> {
    const link = this.#established(linkId);
    const message = this.#storage.messages(linkId).find(({ id }) => id === messageId);
    if (!message) throw new Refusal(404, "message_not_found", "no such message");
    const receipt = await this.#client.reply(link, message.jws, decision);
    this.#storage.updateMessage(linkId, { ...message, answer: { decision, receipt } });
  }

  /** A company does not announce a revocation: the agent has to look. */
  check(id: string): Promise<void> {
    return this.#follow(id, "GET");
  }

  revoke(id: string): Promise<void> {
    return this.#follow(id, "DELETE");
  }

  /** The company is not told. Its messages are refused from now on. */
  forget(id: string): void {
    this.#storage.deleteLink(id);
  }

  async #follow(id: string, method: "GET" | "DELETE"): Promise<void> {
    const link = this.#established(id);
    this.#storage.updateLink(id, {
      state: await this.#client.relationship(link, method, link.relationship.id),
    });
  }

  async #progress(link: Link): Promise<Partial<Link>> {
    const { device } = link;
    if (now() > device.expires_at) return { state: "lapsed" };
    const outcome = await this.#client.redeem(link, device.code);
    if (outcome === "authorization_pending") return {};
    if (outcome === "slow_down")
      return { device: { ...device, interval: device.interval + POLL_SECONDS } };
    if (typeof outcome === "string") return { state: outcome };
    return { state: "active", relationship: { ...outcome, received_at: now() } };
  }

  #pending(): Link[] {
    return this.#storage.links().filter(({ state }) => state === "pending");
  }

  #established(id: string): Required<Link> {
    const link = this.#storage.link(id);
    if (!link?.relationship)
      throw new Refusal(404, "relationship_not_found", "no such relationship");
    return { ...link, relationship: link.relationship };
  }
}
