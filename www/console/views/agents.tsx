// Agents, and blocking one.

import type { Agent } from "../../../pkg/company/records.ts";
import { call, useCall, useMay } from "../calls.ts";
import { href } from "../location.ts";
import { useNames } from "../names.ts";
import { Action, type Outcome } from "../parts/action.tsx";
import { Loaded, Page, State } from "../parts/basics.tsx";
import { choicesOf, Filters, Pager, Table, useListQuery, type Filter } from "../parts/table.tsx";
import { AGENTS, count } from "../words.ts";

const FILTERS: Filter[] = [{ name: "status", label: "Status", choices: choicesOf(AGENTS) }];

async function setStatus(
  clientId: string,
  status: Agent["status"],
  fields: FormData,
): Promise<Outcome> {
  const after = await call("setAgentStatus", clientId, {
    status,
    reason: String(fields.get("reason") ?? "").trim() || undefined,
  });
  return [
    "good",
    `${new URL(after.client_id).host} is ${after.status}. This holds everywhere within 30 seconds.`,
  ];
}

function Toggle({ agent }: { agent: Agent }) {
  const name = useNames().agent(agent.client_id);
  return agent.status === "blocked" ? (
    <Action
      key="allow"
      label="Allow"
      needs="setAgentStatus"
      ask={`Allow ${name}?`}
      run={(fields) => setStatus(agent.client_id, "allowed", fields)}
    >
      <p>Its relationships work again, and messages that were held go out.</p>
    </Action>
  ) : (
    <Action
      key="block"
      label="Block"
      needs="setAgentStatus"
      isDangerous
      ask={`Block ${name}?`}
      run={(fields) => setStatus(agent.client_id, "blocked", fields)}
    >
      <p>
        Nothing goes through its {count(agent.relationships, "relationship")} until you allow it
        again. Customers can still revoke.
      </p>
      <label>
        Reason, for your colleagues
        <input name="reason" maxLength={300} />
      </label>
    </Action>
  );
}

export function Agents() {
  const [names, may] = [useNames(), useMay()];
  const add = (
    <Action
      label="Allow a new agent"
      needs="setAgentStatus"
      ask="Which agent is to be allowed?"
      run={(fields) => setStatus(String(fields.get("id")).trim(), "allowed", fields)}
    >
      <label>
        The address of its metadata (its client_id)
        <input name="id" type="url" required />
      </label>
    </Action>
  );
  return (
    <Page
      title="Agents"
      lead="The assistants that your customers use. Each chooses its own name; only its address is vouched for."
      actions={add}
    >
      <Filters of={FILTERS} />
      <Loaded query={useCall("agents", useListQuery(FILTERS))}>
        {({ agents, next }) => (
          <>
            <Table
              rows={agents}
              id={(it) => it.client_id}
              empty="There are none. An agent appears here once a customer connects it."
              columns={{
                Agent: (it) => (
                  <>
                    <a href={href(["requests"], { client_id: it.client_id })}>
                      {names.agent(it.client_id)}
                    </a>
                    <br />
                    <small>{it.client_id}</small>
                  </>
                ),
                Status: (it) => (
                  <>
                    <State of={AGENTS} is={it.status} /> <bdi>{it.reason}</bdi>
                  </>
                ),
                Relationships: (it) => it.relationships.toLocaleString(),
                Delivered: (it) => it.deliveries.toLocaleString(),
                "Not delivered": (it) => it.failures.toLocaleString(),
                ...(may("setAgentStatus") && { Change: (it: Agent) => <Toggle agent={it} /> }),
              }}
            />
            <Pager next={next} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
