// The page's side of the agent's /owner routes.

import type { MessageRef, PersonWish } from "vxp-relationship/agent";
import { plainLine } from "../../pkg/mcp/plain.ts";
import { readable } from "../../pkg/mcp/words.ts";
import type { LinkWithMessages } from "../../pkg/personal/views.ts";

const READ_TIMEOUT_MS = 20_000;

/** A failure whose message a person can read. */
export class CallError extends Error {
  readonly code: unknown;

  constructor(message: string, code?: unknown) {
    super(message);
    this.code = code;
  }
}

function sentence(words: string): string {
  const line = plainLine(words).replace(/\.?$/, ".");
  return line.startsWith("http") ? line : line.charAt(0).toUpperCase() + line.slice(1);
}

export async function fetchJson<T>(url: string, init?: RequestInit): Promise<T> {
  const response = await fetch(url, init).catch(() => {
    throw new CallError("The server does not answer.");
  });
  if (response.ok) return response.json();
  const { error, error_description, reason } = await response.json().catch(() => ({}));
  const sentences = [
    String(error_description ?? `The server answered ${response.status}`),
    ...(typeof reason === "string" ? [readable(reason)] : []),
  ];
  throw new CallError(sentences.map(sentence).join(" "), error);
}

export class OwnerCalls {
  readonly #base: string;
  /** Told of each message that the owner acts on. */
  onHandled?: (message: MessageRef) => void;

  constructor(base = "") {
    this.#base = base;
  }

  call<T>(method: string, path: string, body?: object): Promise<T> {
    const headers = { "content-type": "application/json", prefer: "return=minimal" };
    // A read asks no company, so one that takes this long is lost.
    const signal = method === "GET" ? AbortSignal.timeout(READ_TIMEOUT_MS) : undefined;
    const init = { method, headers, signal, body: body && JSON.stringify(body) };
    return fetchJson(`${this.#base}/owner${path}`, init);
  }

  async links(): Promise<LinkWithMessages[]> {
    return (await this.call<{ links: LinkWithMessages[] }>("GET", "/links")).links;
  }

  ask(wish: PersonWish): Promise<unknown> {
    return this.call("POST", "/links", wish);
  }

  onLink({ id }: { id: string }, verb: "check" | "renew" | "revoke"): Promise<unknown> {
    return this.call("POST", `/links/${id}/${verb}`);
  }

  forget({ id }: { id: string }): Promise<unknown> {
    return this.call("DELETE", `/links/${id}`);
  }

  onMessage(
    message: MessageRef,
    verb: "answer" | "accept" | "counter" | "decline" | "review" | "proof" | "read",
    body: object = {},
  ): Promise<unknown> {
    this.onHandled?.(message);
    const path = `/links/${message.link_id}/${verb}`;
    return this.call("POST", path, { ...body, message_id: message.id });
  }
}
