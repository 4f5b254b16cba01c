// The page's side of the agent's /owner routes.

import type { LinkView, Wish } from "../views.ts";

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
  answer = (link: LinkView, message_id: string, decision: string) =>
    this.#call("POST", `/${link.id}/answer`, { message_id, decision });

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
  throw new Error(body.error_description ?? `The server answered ${response.status}.`);
}
