// The list of requests.

import type { ComponentChildren } from "preact";
import type { ListedRequest } from "../../../pkg/company/records.ts";
import { useCall } from "../calls.ts";
import { href, usePlace } from "../location.ts";
import { useNames } from "../names.ts";
import { Badge, CustomerLink, Loaded, Page, State, Time } from "../parts/basics.tsx";
import {
  choicesOf,
  Filters,
  Pager,
  SPAN,
  Table,
  useListQuery,
  type Filter,
} from "../parts/table.tsx";
import { DELIVERIES, QUESTIONS } from "../words.ts";

/** The one thing to know of a request: its answer, or else how far it has got. */
export function Standing({ of }: { of: Pick<ListedRequest, "action" | "delivery" | "question"> }) {
  const names = useNames();
  if (of.question?.decision)
    return <Badge tone="good">Answered: {names.option(of.action, of.question.decision)}</Badge>;
  if (of.question && (of.delivery === "entregado" || of.question.state === "cancelled"))
    return <State of={QUESTIONS} is={of.question.state} />;
  return <State of={DELIVERIES} is={of.delivery} />;
}

export function RequestTable({ rows, empty }: { rows: ListedRequest[]; empty: ComponentChildren }) {
  const names = useNames();
  return (
    <Table
      rows={rows}
      id={(it) => it.outbox_id}
      empty={empty}
      columns={{
        Request: (it) => <a href={href(["requests", it.outbox_id])}>{names.action(it.action)}</a>,
        State: (it) => <Standing of={it} />,
        Customer: (it) => <CustomerLink id={it.customer_id} />,
        About: (it) => it.target.id,
        Agent: (it) => names.agent(it.client_id),
        Sent: (it) => <Time at={it.created_at} />,
      }}
    />
  );
}

export function Requests() {
  const names = useNames();
  const filters: Filter[] = [
    { name: "customer_id", label: "Customer" },
    { name: "target_id", label: "About (order, booking…)" },
    {
      name: "client_id",
      label: "Agent",
      choices: names.agents.map((it) => [it.client_id, names.agent(it.client_id)]),
    },
    {
      name: "action",
      label: "Action",
      choices: names.actions.map((it) => [it.id, names.action(it.id)]),
    },
    { name: "delivery", label: "Delivery", choices: choicesOf(DELIVERIES) },
    { name: "question_state", label: "Answer", choices: choicesOf(QUESTIONS) },
    ...SPAN,
  ];
  const isFiltered = Object.keys(usePlace().query).length > 0;
  const empty = isFiltered
    ? "No request matches. Clear a filter to see more."
    : "Nothing has been sent yet. Requests appear here seconds after your systems send them.";
  return (
    <Page title="Requests" lead="Questions, notices and proposals to your customers' agents.">
      <Filters of={filters} />
      <Loaded query={useCall("listOutbox", useListQuery(filters))}>
        {({ outbox, next }) => (
          <>
            <RequestTable rows={outbox} empty={empty} />
            <Pager next={next} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
