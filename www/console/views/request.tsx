// One request, as a timeline.

import type { ComponentChildren } from "preact";
import type { OutboxRecord } from "../../../pkg/company/records.ts";
import { call, useCall } from "../calls.ts";
import { download } from "../download.ts";
import { href } from "../location.ts";
import { useNames } from "../names.ts";
import { Action, type Outcome } from "../parts/action.tsx";
import { Card, CustomerLink, Facts, Loaded, Page, State, Time } from "../parts/basics.tsx";
import { ReceiptVerdict } from "../parts/verified.tsx";
import { OPERATIONS, QUESTIONS, reason, type Tone } from "../words.ts";
import { Standing } from "./requests.tsx";
import { valueText } from "./terms.tsx";

function Step({
  title,
  tone,
  at,
  children,
}: {
  title: string;
  tone: Tone;
  at?: string | null;
  children?: ComponentChildren;
}) {
  return (
    <li class={tone}>
      <strong>{title}</strong>{" "}
      {at && (
        <small>
          <Time at={at} exact />
        </small>
      )}
      <div>{children}</div>
    </li>
  );
}

function Attempt({
  number,
  of,
  isLast,
}: {
  number: number;
  of: OutboxRecord["attempts"][number];
  isLast: boolean;
}) {
  const { at, http, error } = of;
  if (http === null && error === null)
    return <Step title={`Attempt ${number}`} tone={isLast ? "waiting" : "neutral"} at={at} />;
  const isTaken = http !== null && (http < 300 || error === "replayed_jti");
  const said =
    http === null
      ? reason(error ?? "")
      : `The inbox ${isTaken ? "took it" : "did not take it"} (HTTP ${http}${error ? `: ${reason(error)}` : ""})`;
  return (
    <Step title={`Attempt ${number}`} tone={isTaken ? "good" : "bad"} at={at}>
      {said}.
    </Step>
  );
}

function ProposalStep({ id }: { id: string }) {
  const { data } = useCall("operation", id);
  return (
    <Step title="The proposal" tone="neutral">
      {data && <State of={OPERATIONS} is={data.state} />}{" "}
      <a href={href(["reviews", id])}>See its terms and outcome</a>
    </Step>
  );
}

function Timeline({ record }: { record: OutboxRecord }) {
  const names = useNames();
  const { content, question, failure, attempts } = record;
  // A question's own options are worded nowhere else.
  const optionName = (id: string) =>
    (content.open_options && content.option_labels?.[id]) || names.option(record.action, id);
  const [ending, tone] = QUESTIONS[question?.state ?? ""] ?? [];
  return (
    <ol class="timeline">
      <Step title="Sent" tone="neutral" at={record.created_at}>
        <blockquote dir="auto">{content.summary}</blockquote>
        {content.options && `Options: ${content.options.map(optionName).join(" · ")}`}
      </Step>
      {attempts.map((it, index) => (
        <Attempt key={index} number={index + 1} of={it} isLast={record.delivery === "pendiente"} />
      ))}
      {record.read_at && <Step title="Read in the conversation" tone="good" at={record.read_at} />}
      {failure && (
        <Step title="Not delivered" tone="bad">
          {reason(failure.code)}.
        </Step>
      )}
      {question?.decision ? (
        <Step
          title={`Answered: ${optionName(question.decision)}`}
          tone="good"
          at={record.answered_at}
        >
          <div class="actions">
            <ReceiptVerdict record={record} />
            <button
              class="outline"
              onClick={() => download("receipt.txt", "text/plain", question.receipt ?? "")}
            >
              Download the receipt
            </button>
          </div>
        </Step>
      ) : (
        ending &&
        tone &&
        !failure && (
          <Step title={ending} tone={tone}>
            {question?.state === "open" && content.expires_at && (
              <>
                Until <Time at={content.expires_at} />
              </>
            )}
          </Step>
        )
      )}
      {record.replaced_by && (
        <Step title="Replaced" tone="neutral">
          <a href={href(["requests", record.replaced_by])}>See the newer request</a>
        </Step>
      )}
      {content.operation_id && <ProposalStep id={content.operation_id} />}
    </ol>
  );
}

function Actions({ record }: { record: OutboxRecord }) {
  const { outbox_id, delivery, question, content, failure } = record;
  const isNotice = !question && !content.operation_id;
  const mayRetry =
    delivery === "pendiente" ||
    (isNotice && ["inbox_refused", "no_open_conversation"].includes(failure?.code ?? ""));

  async function retry(): Promise<Outcome> {
    const after = await call("retry", outbox_id);
    return after.delivery === "entregado"
      ? ["good", "It is delivered."]
      : ["bad", "It is still not delivered. The timeline shows why."];
  }

  const withdraw = <Withdraw record={record} />;
  return (
    <>
      {mayRetry && <Action label="Retry now" needs="retry" run={retry} />}
      {content.operation_id ? (
        <WhileProposed id={content.operation_id}>{withdraw}</WhileProposed>
      ) : (
        (delivery === "pendiente" || question?.state === "open") && withdraw
      )}
    </>
  );
}

function WhileProposed({ id, children }: { id: string; children: ComponentChildren }) {
  return <>{useCall("operation", id).data?.state === "proposed" && children}</>;
}

function Withdraw({ record }: { record: OutboxRecord }) {
  async function withdraw(): Promise<Outcome> {
    const { question, failure, content } = await call("cancel", record.outbox_id);
    const isProposalWithdrawn =
      content.operation_id &&
      (await call("operation", content.operation_id)).reason === "cancelled_by_company";
    const isWithdrawn =
      question?.state === "cancelled" || failure?.code === "cancelled" || isProposalWithdrawn;
    return isWithdrawn
      ? ["good", "It is withdrawn."]
      : ["waiting", "It had already ended, or is on its way. The timeline shows which."];
  }
  return (
    <Action
      label="Withdraw"
      needs="cancel"
      isDangerous
      ask={`Withdraw the request about ${record.target.id}?`}
      run={withdraw}
    >
      <p>
        Customer <bdi>{record.customer_id}</bdi> will no longer be able to answer it. This cannot be
        undone.
      </p>
    </Action>
  );
}

export function Request({ id }: { id: string }) {
  const [query, names] = [useCall("outboxRecord", id), useNames()];
  const record = query.error ? undefined : query.data;
  return (
    <Page
      title={record ? names.action(record.action) : "Request"}
      actions={record && <Actions record={record} />}
    >
      <Loaded query={query}>
        {(it) => (
          <div class="split">
            <Card title="Timeline">
              <Timeline record={it} />
            </Card>
            <Card title="Details">
              <Facts
                of={[
                  ["State", <Standing of={it} />],
                  ["Customer", <CustomerLink id={it.customer_id} />],
                  ["About", it.target.id],
                  ["Agent", names.agent(it.client_id)],
                  [
                    "Batch",
                    it.batch_id && <a href={href(["batches", it.batch_id])}>See the batch</a>,
                  ],
                  ...Object.entries(it.content.data ?? {}).map(
                    ([name, value]): [string, string] => [
                      `Sent with it: ${name}`,
                      valueText(value),
                    ],
                  ),
                  ...Object.entries(it.metadata ?? {}).map(([name, value]): [string, string] => [
                    `Your note: ${name}`,
                    valueText(value),
                  ]),
                ]}
              />
            </Card>
          </div>
        )}
      </Loaded>
    </Page>
  );
}
