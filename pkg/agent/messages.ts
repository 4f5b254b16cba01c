// Reading and changing stored messages.

import { decodeJwt } from "jose";
import { AgentError } from "./error.ts";
import type { StoredLink, StoredMessage } from "./kinds.ts";
import { publicLink, type Reader } from "./links.ts";
import type { Records } from "./records.ts";
import { rule } from "./rules.ts";
import type { Message, MessageRef } from "./types.ts";

export type OfKind<Kind> = Extract<StoredMessage, { kind: Kind }>;

export const noMessage = (kind = "message") =>
  new AgentError(404, "message_not_found", `there is no such ${kind}`);

export async function loadMessage<Kind extends Message["kind"]>(
  reader: Reader,
  { link_id, id }: MessageRef,
  kind?: Kind,
): Promise<OfKind<Kind>> {
  const message = await reader.get("message", [link_id, id]);
  if (!message || (kind && message.kind !== kind)) throw noMessage(kind);
  return message as OfKind<Kind>;
}

/** Changes a message, unless it has been deleted meanwhile. */
export function changeMessage<Held extends StoredMessage>(
  records: Records,
  { link_id, id }: Held,
  change: (current: Held) => Partial<Held>,
): Promise<void> {
  return records.transact(async (tx) => {
    const current = (await tx.get("message", [link_id, id])) as Held | undefined;
    if (current) await tx.put("message", [link_id, id], { ...current, ...change(current) });
  });
}

/** The message as a caller sees it now. */
export function publicMessage(stored: StoredMessage, link: StoredLink): Message {
  const { reported, closed: _closed, handover: _handover, ...message } = stored;
  const { ended, state } = publicLink(link);
  // Version 0.1 did not note how a link ended.
  const { reason = `relationship_${state}`, at = 0 } = ended ?? {};
  const standing = rule("present", {
    content: message.content,
    has_receipt: message.kind === "question" && Boolean(message.answer),
    is_replaced: Boolean(message.replaced_by),
    reported,
    review: message.kind === "proposal" ? message.review : undefined,
    ended: state === "active" ? undefined : [reason, at * 1000],
    now: Date.now(),
  });
  return { ...message, ...standing, sent_at: decodeJwt(message.jws).iat ?? message.received_at };
}
