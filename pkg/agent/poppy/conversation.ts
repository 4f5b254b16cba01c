// Poppy 1.0 §8 on the wire, and VXP's payloads in it.

import type { Context } from "../context.ts";
import { type Call, callCompany } from "../endpoint.ts";
import { malformedResponse } from "../error.ts";
import type { StoredLink } from "../kinds.ts";

const NAMESPACE = "vxpprotocol.org/relationship";
const ID = /^[\w-]{1,256}$/;

export type Payload = Record<string, unknown>;

export interface ConversationEvent {
  type?: string;
  created_at?: string;
  /** The scope that an `authorization` event asks for. */
  scope?: unknown;
  message?: { id?: string; role?: string; text?: unknown; data?: Record<string, Payload> };
}

export interface Read {
  conversation_id: string;
  cursor?: string | null;
  has_more: boolean;
  working: boolean;
  closed: boolean;
  events: ConversationEvent[];
}

export function checked(read: Read): Read {
  const { conversation_id: id, events } = read;
  if (typeof id !== "string" || !ID.test(id) || !Array.isArray(events) || events.includes(null!)) {
    throw malformedResponse("it is not a read of a conversation");
  }
  return read;
}

/** What the company says in an event: its words, and any VXP payload. */
export interface Said {
  text?: string;
  payload?: Payload;
}

export function said({ type, message }: ConversationEvent): Said {
  if (type !== "message" || message?.role !== "company") return {};
  const text = typeof message.text === "string" ? message.text : undefined;
  return { text, payload: message.data?.[NAMESPACE] ?? undefined };
}

/** The body of a POST. Posting the same `id` again has no second effect. */
export function utterance(id: string, content: string | Payload) {
  const members =
    typeof content === "string" ? { text: content } : { data: { [NAMESPACE]: content } };
  return { id, message: { author: { type: "agent" }, ...members } };
}

export function reading(id: string, cursor: Read["cursor"], wait: number): Call {
  const query = { wait: String(wait), ...(cursor && { cursor }) };
  return { method: "GET", path: [id, "events"], query };
}

export async function read(context: Context, link: StoredLink, call: Call): Promise<Read> {
  return checked(await callCompany<Read>(context, link.id, call));
}

export function conversationOf({ own }: StoredLink) {
  if (!own.conversation) throw new TypeError("the link has no conversation");
  return own.conversation;
}

export function post(context: Context, link: StoredLink, to: "messages" | "close", body: object) {
  const path = [conversationOf(link).id ?? "", to];
  return callCompany(context, link.id, { method: "POST", path, body });
}

/** How long a reply is waited for: this many reads of this many seconds. */
export const PATIENCE = { reads: 6, wait: 5 };
