// A message's one id, for callers that cannot hold a reference with two parts.

import type { MessageRef } from "vxp-relationship/agent";

export const idOf = ({ link_id, id }: MessageRef): string => `${link_id}.${id}`;

/** A link's id has no dot. The company chooses the rest. */
export function refOf(id: string): MessageRef {
  const [link_id = "", ...rest] = id.split(".");
  return { link_id, id: rest.join(".") };
}
