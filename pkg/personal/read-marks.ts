// A notice stays open for as long as its relationship lasts, so the owner marks it as read.

import type { MessageRef } from "vxp-relationship/agent";
import { idOf } from "../mcp/ids.ts";

const keyOf = (message: MessageRef) => `read/${idOf(message)}`;

export const markRead = (kv: SyncKvStorage, message: MessageRef) => kv.put(keyOf(message), true);

export const isRead = (kv: SyncKvStorage, message: MessageRef) => kv.get(keyOf(message)) === true;

export function forgetReadMarks(kv: SyncKvStorage, link_id: string): void {
  const marks = [...kv.list({ prefix: keyOf({ link_id, id: "" }) })];
  for (const [key] of marks) kv.delete(key);
}
