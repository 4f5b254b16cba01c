// Handing a stored message to `onMessage`.

import type { Context } from "./context.ts";
import type { StoredMessage } from "./kinds.ts";
import { loadLink } from "./links.ts";
import { changeMessage, publicMessage } from "./messages.ts";
import { exactNow, nextTry } from "./time.ts";

/** If `onMessage` throws, a message that has a `handover` keeps it, and `tick` tries again. */
export async function handOver(context: Context, message: StoredMessage): Promise<void> {
  await context.onMessage(publicMessage(message, await loadLink(context.records, message.link_id)));
  if (!message.handover) return;
  await changeMessage(context.records, message, () => ({ handover: undefined }));
}

export async function handOverIfDue(context: Context, key: string[]): Promise<void> {
  const claimed = await context.records.transact(async (tx) => {
    const message = await tx.get("message", key);
    if (!message?.handover || message.handover.at > exactNow()) return undefined;
    message.handover = nextTry(message.handover);
    await tx.put("message", key, message);
    return message;
  });
  if (claimed) await handOver(context, claimed);
}
