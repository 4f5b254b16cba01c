// One customer: their agents, what each was allowed, and their history.

import type { ConsentEvidence, Relationship } from "../../../pkg/company/records.ts";
import { call, everyPage, useCall, useEveryPage } from "../calls.ts";
import { downloadJson } from "../download.ts";
import { href } from "../location.ts";
import { useNames } from "../names.ts";
import { Action, type Outcome } from "../parts/action.tsx";
import { Badge, Card, Empty, Facts, Loaded, Page, State, Time } from "../parts/basics.tsx";
import { Table } from "../parts/table.tsx";
import { plain, RELATIONSHIPS, REVOKERS } from "../words.ts";
import { RequestTable } from "./requests.tsx";
import { OperationTable } from "./reviews.tsx";

const RECENT = 10;

function RelationshipCard({ of }: { of: Relationship }) {
  const names = useNames();
  async function revoke(): Promise<Outcome> {
    const after = await call("revoke", of.relationship_id);
    return [
      "good",
      after.revoked
        ? `It is revoked, by ${REVOKERS[after.revoked.by]}.`
        : "It had already expired.",
    ];
  }
  const button = of.state === "active" && (
    <Action
      label="Revoke"
      needs="revoke"
      isDangerous
      ask={`Stop contacting ${of.customer_id} through ${names.agent(of.client_id)}?`}
      run={revoke}
    >
      <p>Open questions and proposals end. Only the customer can allow contact again.</p>
    </Action>
  );
  return (
    <Card title={names.agent(of.client_id)} actions={button}>
      <Facts
        of={[
          ["State", <State of={RELATIONSHIPS} is={of.state} />],
          [
            "You may",
            <ul>
              {of.actions.map((id) => (
                <li key={id}>{names.action(id)}</li>
              ))}
            </ul>,
          ],
          [
            "Limit",
            `${of.limits.max_per_day} in any 24 hours${of.state === "active" ? `, ${of.remaining} left` : ""}`,
          ],
          ["Allowed on", <Time at={of.created_at} />],
          of.revoked
            ? [
                "Ended",
                <>
                  <Time at={of.revoked.at} />,{" "}
                  {of.replaced_by
                    ? "replaced by a newer approval"
                    : `by ${REVOKERS[of.revoked.by]}`}
                </>,
              ]
            : ["Until", <Time at={of.expires_at} />],
        ]}
      />
    </Card>
  );
}

function Granted({ of: { granted } }: { of: ConsentEvidence }) {
  const names = useNames();
  if (!granted) return <Badge tone="neutral">Denied</Badge>;
  const lines = [
    ...(granted.relationship?.actions ?? []).map((id) => `You may: ${names.action(id)}`),
    ...granted.capabilities.flatMap((it) =>
      it.actions.map((id) => `The agent may: ${names.capability(id)} (${it.identifier})`),
    ),
  ];
  return lines.length > 0 ? (
    <ul>
      {lines.map((line) => (
        <li key={line}>{line}</li>
      ))}
    </ul>
  ) : (
    <>Signed the agent in</>
  );
}

function Disconnect({ of: { delegation_id, client_id, customer_id } }: { of: ConsentEvidence }) {
  const agent = useNames().agent(client_id);
  const overview = useCall("overview", customer_id).data;
  const stops = overview?.agents.flatMap((it) => it.stops as { id: string }[]);
  if (!delegation_id || !stops?.some(({ id }) => id === delegation_id)) return null;
  const disconnect = () =>
    call("revokeDelegation", delegation_id).then((): Outcome => [
      "good",
      "That approval is revoked.",
    ]);
  return (
    <Action
      label="Revoke approval"
      needs="revokeDelegation"
      isDangerous
      ask={`Revoke all that ${customer_id} allowed ${agent} here?`}
      run={disconnect}
    >
      <p>
        The agent can no longer act or be contacted under this approval. Only the customer can
        approve again.
      </p>
    </Action>
  );
}

function Privacy({ id }: { id: string }) {
  async function save(): Promise<Outcome> {
    const records = await everyPage((cursor) =>
      call("exportCustomer", id, { cursor }).then((it) => [it.records, it.next]),
    );
    if (records.length === 0) return ["neutral", "Nothing is held about this customer."];
    downloadJson(`customer ${id}`, { customer_id: id, records });
    return undefined;
  }
  async function erase(): Promise<Outcome> {
    await call("eraseCustomer", id);
    const isGone = (await call("consents", id, { limit: 1 })).consents.length === 0;
    return isGone
      ? ["good", `Nothing is held about ${id} any more.`]
      : ["bad", "The customer has just approved an agent again."];
  }
  return (
    <>
      <Action label="Export" needs="exportCustomer" run={save} />
      <Action
        label="Erase"
        needs="eraseCustomer"
        isDangerous
        ask={`Erase everything about ${id}?`}
        run={erase}
      >
        <p>
          Their agents are disconnected, and their consent evidence, receipts and proofs are deleted
          for good. Export first whatever you must keep.
        </p>
      </Action>
    </>
  );
}

export function Customer({ id }: { id: string }) {
  const names = useNames();
  const relationships = useEveryPage(["all relationships", id], (cursor) =>
    call("relationships", id, { cursor }).then((it) => [it.relationships, it.next]),
  );
  const consents = useEveryPage(["all consents", id], (cursor) =>
    call("consents", id, { cursor }).then((it) => [it.consents, it.next]),
  );
  const recent = { customer_id: id, limit: RECENT };
  return (
    <Page title={`Customer ${id}`} actions={<Privacy id={id} />}>
      <Loaded query={relationships}>
        {(all) =>
          all.length === 0 ? (
            <Empty>
              This customer has no relationship with an agent, so you cannot contact them this way.
            </Empty>
          ) : (
            <div class="cards">
              {all.map((it) => (
                <RelationshipCard key={it.relationship_id} of={it} />
              ))}
            </div>
          )
        }
      </Loaded>
      <Card
        title="Requests"
        actions={<a href={href(["requests"], { customer_id: id })}>See all</a>}
      >
        <Loaded query={useCall("listOutbox", recent)}>
          {({ outbox }) => <RequestTable rows={outbox} empty="Nothing has been sent." />}
        </Loaded>
      </Card>
      <Card title="Changes" actions={<a href={href(["reviews"], { customer_id: id })}>See all</a>}>
        <Loaded query={useCall("listOperations", recent)}>
          {({ operations }) => (
            <OperationTable rows={operations} empty="No change has been proposed." />
          )}
        </Loaded>
      </Card>
      <Card title="What they decided">
        <Loaded query={consents}>
          {(all) => (
            <Table
              rows={all}
              id={(it) => it.decided_at + it.delegation_id}
              empty="They have decided nothing."
              columns={{
                When: (it) => <Time at={it.decided_at} />,
                Agent: (it) => names.agent(it.client_id),
                Allowed: (it) => (
                  <>
                    <Granted of={it} />
                    <Disconnect of={it} />
                  </>
                ),
                "Signed in by": (it) => plain(it.evidence.method),
              }}
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
