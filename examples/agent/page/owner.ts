// The page's side of the agent's /owner routes.

import type { MessageRef, Terms } from "vxp-relationship/agent";
import type { LinkView } from "../views.ts";

type Wish = { company: string } & (Terms | { via: "poppy"; text?: string });

export class OwnerClient {
  links: LinkView[] = [];
  readonly #base: string;
  readonly #headers: Record<string, string>;

  constructor(base: string, headers: Record<string, string> = {}) {
    this.#base = base;
    this.#headers = { ...headers, "content-type": "application/json" };
  }

  refresh = () => this.#call("GET", "");
  ask = (wish: Wish) => this.#call("POST", "", wish);
  check = (link: LinkView) => this.#call("POST", `/${link.id}/check`);
  revoke = (link: LinkView) => this.#call("POST", `/${link.id}/revoke`);
  forget = (link: LinkView) => this.#call("DELETE", `/${link.id}`);
  answer = (it: MessageRef, decision: string) => this.#act(it, "answer", { decision });
  accept = (it: MessageRef, terms_digest: string) => this.#act(it, "accept", { terms_digest });
  counter = (it: MessageRef, terms: object) => this.#act(it, "counter", { terms });
  decline = (it: MessageRef) => this.#act(it, "decline", {});

  #act({ link_id, id }: MessageRef, action: string, body: object): Promise<void> {
    return this.#call("POST", `/${link_id}/${action}`, { ...body, message_id: id });
  }

  async #call(method: string, path: string, body?: object): Promise<void> {
    const init = { method, headers: this.#headers, body: body && JSON.stringify(body) };
    this.links = (
      await fetchJson<{ links: LinkView[] }>(`${this.#base}/owner/links${path}`, init)
    ).links;
  }
}

/** Throws an error whose message a person can read. */
export async function fetchJson<T>(url: string, init?: RequestInit): Promise<T> {
  const response = await fetch(url, init).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  if (response.ok) return response.json();
  const body = await response.json().catch(() => ({}));
  const description = body.error_description ?? `The server answered ${response.status}.`;
  throw new Error(body.reason ? `${description} (${body.reason})` : description);
}
