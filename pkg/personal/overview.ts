// All that the owner's page shows. It reads only what is stored, so a company that is down cannot delay it.

import type { Link, Message, MessageFilter, PersonAgent } from "vxp-relationship/agent";
import { z } from "zod";
import { idOf, refOf } from "../mcp/ids.ts";
import { checked } from "./input.ts";
import type { Parts } from "./parts.ts";
import { isRead } from "./read-marks.ts";
import { isOnlyToRead, type LinkView, type Overview, OWNER } from "./views.ts";

const PAGE_SIZE = 25;

const QUERY = z.object({
  /** How many finished messages to give. */
  history: z.array(z.coerce.number().int().min(0)).default([]),
  /** Messages that the owner has just dealt with. They lead the history, however old they are. */
  handled: z.array(z.string()).max(10).default([]),
});

export const linkView = ({ agent }: Parts, link: Link): LinkView => ({
  ...link,
  company_name: link.company.name,
  issuer: link.company.issuer,
  client_id: agent.clientId,
});

async function* newestFirst(agent: PersonAgent, filter: MessageFilter): AsyncGenerator<Message> {
  let cursor: string | null | undefined;
  while (cursor !== null) {
    const page = await agent.listMessages({ ...filter, limit: PAGE_SIZE, cursor });
    yield* page.messages;
    cursor = page.next;
  }
}

export async function overview(parts: Parts, query: unknown): Promise<Overview> {
  const { kv, mcp } = parts;
  const agent = parts.agent.for(OWNER);
  const { handled, history: counts } = checked(QUERY, query);
  const [count = PAGE_SIZE] = counts;
  const links = await agent.links();
  const needsOwner = (message: Message) => {
    const link = links.find(({ id }) => id === message.link_id);
    return (
      message.state === "open" && !(link && isOnlyToRead(message, link) && isRead(kv, message))
    );
  };

  const waiting = (await Array.fromAsync(newestFirst(agent, { state: "open" }))).filter(needsOwner);
  const deadline = ({ expires_at }: Message) => expires_at ?? Number.MAX_SAFE_INTEGER;
  waiting.sort((one, other) => deadline(one) - deadline(other));

  const found = await Promise.all(handled.map((id) => agent.message(refOf(id)).catch(() => [])));
  const history = found.flat().filter((message) => !needsOwner(message));
  for await (const message of newestFirst(agent, {})) {
    if (history.length > count) break;
    if (!needsOwner(message) && !handled.includes(idOf(message))) history.push(message);
  }

  return {
    name: parts.name,
    mcp_url: parts.oauth.mcpUrl,
    approvals: await mcp.approvals.list(OWNER),
    waiting,
    history: history.slice(0, count),
    has_more_history: history.length > count,
    links: links.map((link) => linkView(parts, link)),
    standing_answers: await mcp.standingAnswers.list(OWNER),
    assistants: await parts.assistants.list(),
    webhook: parts.webhook.read(),
  };
}
