// What follows a message's arrival: telling the owner, giving a standing answer, and fetching a proof.
// Each errand is stored until it is done, so it survives a restart and an outage.

import { type Agent, AgentError, type Message, type MessageRef } from "vxp-relationship/agent";
import type { ApprovalView, StandingAnswers } from "vxp-relationship/mcp";
import { idOf } from "../mcp/ids.ts";
import { hasEnded } from "../mcp/words.ts";
import { isOnlyToRead } from "./views.ts";
import type { News, Webhook } from "./webhook.ts";

const ERRANDS = "errand/";
/** The pause doubles from the first to the longest. All tries together take about a day. */
const RETRY = { firstSeconds: 5, longestSeconds: 3600, tries: 32 };
/** Longer than one try can take. */
const LEASE_SECONDS = 180;
const ARRIVALS = {
  notice: "sent you a notice",
  question: "asks you a question",
  proposal: "proposes a change",
};

type Task = { kind: "tell"; news: News } | { kind: "answer" | "prove"; message: MessageRef };
type Errand = Task & { at: number; tries: number };

const now = () => Date.now() / 1000;
const isLasting = (error: unknown) =>
  error instanceof AgentError && error.status < 500 && error.status !== 429;

export class Errands {
  readonly #kv: SyncKvStorage;
  readonly #agent: Agent;
  readonly #standing: StandingAnswers;
  readonly #webhook: Webhook;

  constructor(kv: SyncKvStorage, agent: Agent, standing: StandingAnswers, webhook: Webhook) {
    this.#kv = kv;
    this.#agent = agent;
    this.#standing = standing;
    this.#webhook = webhook;
  }

  /** Only stores errands, because the company waits for it. */
  async welcome(arrived: Message): Promise<void> {
    const message = { link_id: arrived.link_id, id: arrived.id };
    const link = await this.#agent.link(message.link_id);
    if (arrived.kind === "proposal" && !isOnlyToRead(arrived, link)) {
      this.#add(idOf(message), { kind: "prove", message });
    }
    if ((await this.#standing.optionFor(arrived)) === undefined) await this.#tellOf(message);
    else this.#add(idOf(message), { kind: "answer", message });
  }

  announce({ id, url }: ApprovalView & { url: string }): void {
    const text = "Your assistant asks for your approval.";
    this.#add(id, { kind: "tell", news: { event: "approval", text, url } });
  }

  /** When to call `run`, in Unix seconds. */
  async nextAt(): Promise<number> {
    return Math.min(...(await Promise.all(this.#all().map(([, it]) => this.#dueAt(it)))));
  }

  async run(): Promise<void> {
    await Promise.all(this.#all().map(([key, errand]) => this.#tryIfDue(key, errand)));
  }

  #all(): [key: string, Errand][] {
    return [...this.#kv.list<Errand>({ prefix: ERRANDS })];
  }

  #add(id: string, task: Task): void {
    this.#kv.put<Errand>(`${ERRANDS}${task.kind}/${id}`, { ...task, at: now(), tries: 0 });
  }

  /** A proof exists only once its proposal has ended, which `tick` and the company's hints find out. */
  async #dueAt(errand: Errand): Promise<number> {
    if (errand.kind !== "prove") return errand.at;
    const message = await this.#agent.message(errand.message).catch(() => undefined);
    const isLive = message?.kind === "proposal" && !hasEnded(message) && message.state !== "ended";
    return isLive ? Infinity : errand.at;
  }

  async #tryIfDue(key: string, errand: Errand): Promise<void> {
    if ((await this.#dueAt(errand)) > now() || this.#kv.get<Errand>(key)?.at !== errand.at) return;
    const tries = errand.tries + 1;
    this.#kv.put<Errand>(key, { ...errand, tries, at: now() + LEASE_SECONDS });
    const isOver = await this.#do(errand).catch(isLasting);
    const pause = Math.min(RETRY.firstSeconds * 2 ** errand.tries, RETRY.longestSeconds);
    if (isOver || tries >= RETRY.tries) this.#kv.delete(key);
    else this.#kv.put<Errand>(key, { ...errand, tries, at: now() + pause });
  }

  /** Answers whether it is done. */
  async #do(errand: Errand): Promise<boolean> {
    if (errand.kind === "tell") return this.#webhook.post(errand.news);
    if (errand.kind === "prove") return Boolean(await this.#agent.proof(errand.message));
    let answer;
    try {
      answer = await this.#standing.apply(errand.message);
    } finally {
      // If the first try fails, the owner hears of the question as of any other.
      if (answer || errand.tries === 0) await this.#tellOf(errand.message, Boolean(answer));
    }
    return true;
  }

  async #tellOf(message: MessageRef, isAnswered = false): Promise<void> {
    const { domain } = (await this.#agent.link(message.link_id)).company;
    const { kind } = await this.#agent.message(message);
    const news: News = isAnswered
      ? { event: "answered", text: `${domain} asked a question, and got your standing answer.` }
      : { event: kind, text: `${domain} ${ARRIVALS[kind]}.` };
    this.#add(`${news.event}/${idOf(message)}`, { kind: "tell", news });
  }
}
