// The assistants that may call the MCP endpoint: those that signed in, and those with a token of the owner's.

import { AgentError } from "vxp-relationship/agent";
import { digestOf, randomId } from "../mcp/stored.ts";
import type { Assistant, OAuth } from "./oauth.ts";
import type { AssistantView } from "./views.ts";

const TOKENS = "token/";
const TRUSTED = "trusted/";
const MAX_TOKENS = 20;

type Holder = Assistant & { created_at: number };

export class Assistants {
  readonly #kv: SyncKvStorage;
  readonly #oauth: OAuth;

  constructor(kv: SyncKvStorage, oauth: OAuth) {
    this.#kv = kv;
    this.#oauth = oauth;
  }

  /** Oldest first. */
  async list(): Promise<AssistantView[]> {
    const view = (via: AssistantView["via"], holder: Holder) => ({
      ...holder,
      via,
      trusted: this.isTrusted(holder.id),
    });
    return [
      ...this.#tokens().map(([, holder]) => view("token", holder)),
      ...(await this.#oauth.assistants()).map((holder) => view("oauth", holder)),
    ].sort((one, other) => one.created_at - other.created_at || (one.id < other.id ? -1 : 1));
  }

  /** Only the token's hash is kept, so this is the one time that it can be shown. */
  async makeToken(name: string): Promise<{ id: string; token: string }> {
    const [id, token] = [randomId(), `vxp_mcp_${randomId(32)}`];
    const key = TOKENS + (await digestOf(token));
    if (this.#tokens().length >= MAX_TOKENS) {
      const cause = `There are ${MAX_TOKENS} tokens already. Remove one first.`;
      throw new AgentError(409, "too_many_tokens", cause);
    }
    this.#kv.put<Holder>(key, { id, name, created_at: Math.floor(Date.now() / 1000) });
    return { id, token };
  }

  async holderOf(token: string): Promise<Assistant | undefined> {
    return this.#kv.get<Holder>(TOKENS + (await digestOf(token)));
  }

  isTrusted(id: string): boolean {
    return this.#kv.get(TRUSTED + id) === true;
  }

  async setTrusted(id: string, trusted: boolean): Promise<void> {
    if (!(await this.list()).some((it) => it.id === id)) {
      throw new AgentError(404, "assistant_not_found", "There is no such assistant.");
    }
    this.#kv.put(TRUSTED + id, trusted);
  }

  async remove(id: string): Promise<void> {
    this.#kv.delete(TRUSTED + id);
    for (const [key, holder] of this.#tokens()) if (holder.id === id) this.#kv.delete(key);
    await this.#oauth.revoke(id);
  }

  #tokens(): [key: string, Holder][] {
    return [...this.#kv.list<Holder>({ prefix: TOKENS })];
  }
}
