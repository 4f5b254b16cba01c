// What a model asked to do, held until the person decides. An approval is used once, expires, and is
// void if the terms change.

import { type Agent, AgentError } from "vxp-relationship/agent";
import { type Deed, describe, type Description, perform } from "./deeds.ts";
import { PersonLists, randomId } from "./stored.ts";

export const APPROVAL_SECONDS = 15 * 60;
/** Longer than the calls of one deed can take. After it, their server is taken to have died. */
const SENDING_SECONDS = 3 * 60;
const MAX_PENDING = 20;
const MAX_KEPT = 100;

export type ApprovalState = "pending" | "sending" | "done" | "denied" | "expired" | "void";

export interface ApprovalView extends Description {
  id: string;
  state: ApprovalState;
  /** The name of the assistant that asked, if `getPerson` gave one. */
  assistant?: string;
  /** In Unix seconds. */
  expires_at: number;
}

export interface StoredApproval {
  id: string;
  deed: Deed;
  state: Exclude<ApprovalState, "expired">;
  assistant?: string;
  expires_at: number;
  approved_at?: number;
  /** The one elicitation whose answer may still decide it. */
  nonce?: string;
}

/** The person's side. Call it only for someone who is signed in to your own pages. */
export interface Approvals {
  /** Those that wait for the person, oldest first. */
  list(person: string): Promise<ApprovalView[]>;
  get(person: string, id: string): Promise<ApprovalView>;
  /** Approving does the deed. Deciding again changes nothing, and gives the state as it stands. */
  decide(person: string, id: string, decision: "approve" | "deny"): Promise<ApprovalView>;
}

const now = () => Math.floor(Date.now() / 1000);
const notFound = () => new AgentError(404, "approval_not_found", "there is no such approval");

function stateOf({ state, expires_at, approved_at = 0 }: StoredApproval): ApprovalState {
  if (state === "pending" && now() >= expires_at) return "expired";
  return state === "sending" && now() >= approved_at + SENDING_SECONDS ? "void" : state;
}

/** A refusal stands for as long as the approval would have, so that a model cannot nag. */
const isCurrent = (it: StoredApproval) =>
  ["pending", "sending"].includes(stateOf(it)) || (it.state === "denied" && now() < it.expires_at);

export class ApprovalBook implements Approvals {
  readonly #agent: Agent;
  readonly #lists: PersonLists<StoredApproval>;

  constructor(agent: Agent) {
    this.#agent = agent;
    this.#lists = new PersonLists(agent.storage, "approvals");
  }

  /** Asking for the same deed again gives the same approval. */
  async ask(person: string, deed: Deed, assistant?: string) {
    const expires_at = now() + APPROVAL_SECONDS;
    const fresh: StoredApproval = { id: randomId(), deed, state: "pending", assistant, expires_at };
    const isSame = (it: StoredApproval) =>
      isCurrent(it) && JSON.stringify(it.deed) === JSON.stringify(deed);
    const stale = (await this.#views(person)).filter(({ state }) => state === "void");
    const all = await this.#lists.change(person, (stored) => {
      for (const it of stored) {
        if (it.state === "pending" && stale.some(({ id }) => id === it.id)) it.state = "void";
      }
      if (stored.some(isSame)) return stored;
      if (stored.filter((it) => stateOf(it) === "pending").length >= MAX_PENDING) {
        const cause = `${MAX_PENDING} approvals already wait for the person`;
        throw new AgentError(429, "too_many_approvals", cause);
      }
      const isKept = (it: StoredApproval, index: number) =>
        stateOf(it) === "pending" || index > stored.length - MAX_KEPT;
      return [...stored.filter(isKept), fresh];
    });
    const approval = all.findLast(isSame) ?? fresh;
    return { approval, isNew: approval === fresh };
  }

  async list(person: string): Promise<ApprovalView[]> {
    return (await this.#views(person)).filter(({ state }) => state === "pending");
  }

  async get(person: string, id: string): Promise<ApprovalView> {
    const approval = (await this.#lists.read(person)).find((it) => it.id === id);
    if (!approval) throw notFound();
    return this.#view(person, approval);
  }

  async decide(person: string, id: string, decision: "approve" | "deny"): Promise<ApprovalView> {
    if (decision !== "approve" && decision !== "deny") {
      throw new AgentError(400, "invalid_request", 'the decision must be "approve" or "deny"');
    }
    const before = await this.get(person, id);
    if (before.state !== "pending") return before;
    const claimed = await this.#move(person, id, (it) => stateOf(it) === "pending", {
      ...(decision === "approve" ? { state: "sending", approved_at: now() } : { state: "denied" }),
      nonce: undefined,
    });
    if (claimed?.state === "sending") await this.#send(person, claimed);
    return this.get(person, id);
  }

  /** Starts an elicitation, and ends any earlier one. */
  async issueNonce(person: string, id: string): Promise<string> {
    const nonce = randomId();
    await this.#move(person, id, () => true, { nonce });
    return nonce;
  }

  /** True for the first caller only. */
  async spendNonce(person: string, id: string, nonce: string): Promise<boolean> {
    return Boolean(await this.#move(person, id, (it) => it.nonce === nonce, { nonce: undefined }));
  }

  async erase(person: string): Promise<void> {
    await this.#lists.change(person, () => []);
  }

  async #send(person: string, { id, deed }: StoredApproval): Promise<void> {
    const end = (state: StoredApproval["state"]) => this.#move(person, id, () => true, { state });
    try {
      await perform(this.#agent.for(person), deed);
    } catch (error) {
      // After an outage the person may approve again. Nothing is sent until they do.
      const isLasting = error instanceof AgentError && error.status < 500 && error.status !== 429;
      await end(isLasting ? "void" : "pending");
      throw error;
    }
    await end("done");
  }

  /** Changes an approval and gives it, if `isAllowed` holds at the moment of the write. */
  async #move(
    person: string,
    id: string,
    isAllowed: (approval: StoredApproval) => boolean,
    change: Partial<StoredApproval>,
  ): Promise<StoredApproval | undefined> {
    let moved: StoredApproval | undefined;
    await this.#lists.change(person, (stored) => {
      moved = stored.find((it) => it.id === id && isAllowed(it));
      if (moved) Object.assign(moved, change);
      return stored;
    });
    return moved;
  }

  /** Those that are stored as pending. Some turn out to be void. */
  async #views(person: string): Promise<ApprovalView[]> {
    const pending = (await this.#lists.read(person)).filter((it) => stateOf(it) === "pending");
    return Promise.all(pending.map((it) => this.#view(person, it)));
  }

  async #view(person: string, approval: StoredApproval): Promise<ApprovalView> {
    const { id, deed, assistant, expires_at } = approval;
    const { holds, ...description } = await describe(this.#agent.for(person), deed).catch(
      (error) => {
        if (!(error instanceof AgentError) || error.status !== 404) throw error;
        return { question: "This was about something that is deleted", details: [], holds: false };
      },
    );
    const state = stateOf(approval) === "pending" && !holds ? "void" : stateOf(approval);
    return { id, state, assistant, expires_at, ...description };
  }
}
