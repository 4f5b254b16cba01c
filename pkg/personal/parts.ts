// Puts the personal agent together, for one address.

import { createAgent, durableObjectStorage } from "vxp-relationship/agent";
import { type Caller, createMcpHandler } from "vxp-relationship/mcp";
import { Assistants } from "./assistants.ts";
import { Errands } from "./errands.ts";
import { type Assistant, OAuth } from "./oauth.ts";
import { OWNER } from "./views.ts";
import { Webhook } from "./webhook.ts";

export type Parts = ReturnType<typeof assemble>;

export function assemble(storage: DurableObjectStorage, origin: string, name: string) {
  const { kv } = storage;
  const agent = createAgent({
    url: origin,
    name,
    storage: durableObjectStorage(storage),
    atLeastOnce: true,
    onMessage: (message): Promise<void> => errands.welcome(message),
  });
  const callers = new WeakMap<Request, Caller>();
  const mcp = createMcpHandler({
    agent,
    getPerson: (request) => callers.get(request),
    approvalUrl: `${origin}/`,
    onApproval: (_, approval): void => errands.announce(approval),
  });
  const oauth = new OAuth(storage.sql, origin, {
    holderOf: (token): Promise<Assistant | undefined> => assistants.holderOf(token),
    serve(request, { id, name }): Promise<Response> {
      const assistant = { id, name, trusted: assistants.isTrusted(id) };
      callers.set(request, { person: OWNER, assistant });
      return mcp(request);
    },
  });
  const assistants = new Assistants(kv, oauth);
  const webhook = new Webhook(kv, origin);
  const errands = new Errands(kv, agent, mcp.standingAnswers, webhook);
  return { origin, name, kv, agent, mcp, oauth, assistants, webhook, errands };
}
