// The operations that wait for staff, and one operation.

import type { ComponentChildren } from "preact";
import type { ListedOperation, Operation } from "../../../pkg/company/records.ts";
import { call, useCall } from "../calls.ts";
import { downloadJson } from "../download.ts";
import { href, usePlace } from "../location.ts";
import { useNames } from "../names.ts";
import { Action, type Outcome } from "../parts/action.tsx";
import { Card, CustomerLink, Facts, Loaded, Note, Page, State, Time } from "../parts/basics.tsx";
import { choicesOf, Filters, Pager, Table, useListQuery, type Filter } from "../parts/table.tsx";
import { ProofVerdict } from "../parts/verified.tsx";
import { OPERATIONS, plain, reason, WAITS } from "../words.ts";
import { Terms } from "./terms.tsx";

const FINAL = ["succeeded", "failed", "cancelled", "expired"];
const FILTERS: Filter[] = [
  { name: "waiting_for", label: "Waiting for", choices: choicesOf(WAITS) },
  { name: "state", label: "State", choices: choicesOf(OPERATIONS) },
  { name: "customer_id", label: "Customer" },
];

const Standing = ({ of }: { of: Pick<Operation, "state" | "waiting_for"> }) =>
  of.waiting_for ? (
    <State of={WAITS} is={of.waiting_for} />
  ) : (
    <State of={OPERATIONS} is={of.state} />
  );

export function OperationTable({
  rows,
  empty,
}: {
  rows: ListedOperation[];
  empty: ComponentChildren;
}) {
  const names = useNames();
  return (
    <Table
      rows={rows}
      id={(it) => it.operation_id}
      empty={empty}
      columns={{
        Change: (it) => (
          <a href={href(["reviews", it.operation_id])}>{names.capability(it.operation)}</a>
        ),
        State: (it) => <Standing of={it} />,
        Customer: (it) => <CustomerLink id={it.customer_id} />,
        About: (it) => it.identifier,
        Began: (it) => <Time at={it.created_at} />,
      }}
    />
  );
}

export function Reviews() {
  const { query } = usePlace();
  const isFiltered = FILTERS.some(({ name }) => query[name]);
  const list = useCall("listOperations", {
    ...useListQuery(FILTERS),
    ...(!isFiltered && { state: "waiting_human" as const }),
  });
  const empty = isFiltered
    ? "Nothing matches. Clear a filter to see more."
    : "Nothing waits for staff. Choose a state to see other changes.";
  return (
    <Page title="Reviews" lead="Changes that customers approved, and that wait for your decision.">
      <Filters of={FILTERS} />
      <Loaded query={list}>
        {({ operations, next }) => (
          <>
            <OperationTable rows={operations} empty={empty} />
            <Pager next={next} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function outcomeOf(after: Operation): Outcome {
  const [words, tone] = (after.waiting_for
    ? WAITS[after.waiting_for]
    : OPERATIONS[after.state]) ?? ["", "neutral"];
  return [
    tone === "bad" ? "neutral" : tone,
    `${words}. ${after.reason ? `${reason(after.reason)}.` : ""}`,
  ];
}

function Decisions({ operation }: { operation: Operation }) {
  const { operation_id: id, terms_digest, identifier, waiting_for, proposal } = operation;
  const review = (decision: "approved" | "denied") => () =>
    call("review", id, { decision, terms_digest }).then(outcomeOf);
  const settle = (outcome: "succeeded" | "failed") => () =>
    call("settle", id, outcome).then(outcomeOf);
  const summary = <blockquote dir="auto">{proposal.summary}</blockquote>;
  if (waiting_for === "review") {
    return (
      <>
        <Action
          key="approve"
          label="Approve"
          needs="review"
          ask={`Approve this change to ${identifier}?`}
          run={review("approved")}
        >
          {summary}
          <p>It is carried out at once.</p>
        </Action>
        <Action
          key="deny"
          label="Deny"
          needs="review"
          isDangerous
          ask={`Deny this change to ${identifier}?`}
          run={review("denied")}
        >
          {summary}
          <p>This cannot be undone.</p>
        </Action>
      </>
    );
  }
  if (waiting_for !== "settlement") return null;
  return (
    <>
      <Action key="done" label="Check again and settle" needs="settle" run={settle("succeeded")} />
      <Action
        key="failed"
        label="Settle as failed"
        needs="settle"
        isDangerous
        ask={`Settle the change to ${identifier} as failed?`}
        run={settle("failed")}
      >
        {summary}
        <p>
          The agent is told that it failed. Undo any part that your system made. This cannot be
          taken back.
        </p>
      </Action>
    </>
  );
}

function WhoDecided({ id }: { id: string }) {
  const entries = useCall("decisionsOn", id).data ?? [];
  return (
    <>
      {entries.toReversed().map(({ action, detail, actor, at }) => (
        <Note key={action} tone="neutral">
          {action === "operation.settled" ? `Settled as ${detail}` : plain(detail ?? "")} by{" "}
          <bdi>{actor.name ?? "one of your systems"}</bdi> on <Time at={at} />.
        </Note>
      ))}
    </>
  );
}

export function Review({ id }: { id: string }) {
  const [query, names] = [useCall("operation", id), useNames()];
  const operation = query.error ? undefined : query.data;
  const downloadProof = async () => downloadJson("proof", await call("proof", id));
  return (
    <Page
      title={operation ? names.capability(operation.operation) : "Change"}
      actions={operation && <Decisions operation={operation} />}
    >
      <Loaded query={query}>
        {(it) => (
          <>
            <WhoDecided id={id} />
            {it.waiting_for === "settlement" && (
              <Note tone="waiting">
                Your system did not confirm this change. Put it right there and check again, or
                settle it as failed.
              </Note>
            )}
            <div class="split">
              <Card
                title={
                  it.proposal.state === "accepted"
                    ? "What the customer approved"
                    : "What was offered"
                }
              >
                <Terms operation={it} />
              </Card>
              <Card title="Details">
                <Facts
                  of={[
                    ["State", <Standing of={it} />],
                    ["Why", it.reason && reason(it.reason)],
                    ["Customer", <CustomerLink id={it.customer_id} />],
                    ["About", it.identifier],
                    ["Agent", names.agent(it.client_id)],
                    ["Began", <Time at={it.created_at} />],
                    [
                      "Asked by",
                      it.outbox_id ? (
                        <a href={href(["requests", it.outbox_id])}>Your proposal</a>
                      ) : (
                        "The agent"
                      ),
                    ],
                    ["Digest of the terms", <code>{it.terms_digest}</code>],
                    [
                      "Proof",
                      FINAL.includes(it.state) ? (
                        <ProofVerdict operation={it} />
                      ) : (
                        "It can be verified once this has ended."
                      ),
                    ],
                  ]}
                />
                <Action label="Download the proof" needs="proof" run={downloadProof} />
              </Card>
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}
