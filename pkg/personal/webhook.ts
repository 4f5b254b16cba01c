// Telling the owner, at a URL that they set. A post has none of a company's words, because chat services
// turn text into links and mentions.

import { AgentError } from "vxp-relationship/agent";
import { isLoopback } from "./loopback.ts";
import type { WebhookView } from "./views.ts";

const KEY = "webhook";
const TIMEOUT_MS = 10_000;

export interface News {
  event: "notice" | "question" | "proposal" | "answered" | "approval" | "test";
  text: string;
  /** The page to open. By default it is the inbox. */
  url?: string;
}

export class Webhook {
  readonly #kv: SyncKvStorage;
  readonly #origin: string;

  constructor(kv: SyncKvStorage, origin: string) {
    this.#kv = kv;
    this.#origin = origin;
  }

  read(): WebhookView | undefined {
    return this.#kv.get(KEY);
  }

  /** Also posts a test, whose result `read` then gives. */
  async set(typed: string, format: WebhookView["format"]): Promise<void> {
    const url = URL.parse(typed);
    const isLocal = url?.protocol === "http:" && [url, new URL(this.#origin)].every(isLoopback);
    if (!url || !(url.protocol === "https:" || isLocal) || url.username || url.password) {
      const cause = "The webhook must be an https address, with no user name or password in it.";
      throw new AgentError(400, "invalid_request", cause);
    }
    this.#kv.put<WebhookView>(KEY, { url: url.href, format });
    await this.post({ event: "test", text: "Your agent will tell you here when it has news." });
  }

  remove(): void {
    this.#kv.delete(KEY);
  }

  /** Answers false if it should be tried again. */
  async post({ event, text: words, url = `${this.#origin}/` }: News): Promise<boolean> {
    const webhook = this.read();
    if (!webhook) return true;
    const text = `${words} ${url}`;
    const isJson = webhook.format === "json";
    const failure = await fetch(webhook.url, {
      method: "POST",
      headers: { "content-type": isJson ? "application/json" : "text/plain; charset=utf-8" },
      // Slack shows `text`, and Discord shows `content`.
      body: isJson ? JSON.stringify({ event, text, content: text, url }) : text,
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).then(
      async ({ ok, status, body }) => {
        await body?.cancel();
        return ok ? undefined : `it answered ${status}`;
      },
      () => "it could not be reached",
    );
    const current = this.read();
    const last = { at: Math.floor(Date.now() / 1000), failure };
    if (current?.url === webhook.url) this.#kv.put<WebhookView>(KEY, { ...current, last });
    return !failure;
  }
}
