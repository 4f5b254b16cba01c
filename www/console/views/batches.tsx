// The list of batches, and one batch with its answers.

import type { UseQueryResult } from "@tanstack/preact-query";
import type {
  Batch as BatchRecord,
  BatchItem,
  ListedRequest,
} from "../../../pkg/company/records.ts";
import { call, useCall, useEveryPage, useMay } from "../calls.ts";
import { download } from "../download.ts";
import { href, usePlace } from "../location.ts";
import { useNames, type Names } from "../names.ts";
import { Action, type Outcome } from "../parts/action.tsx";
import { Badge, Card, CustomerLink, Loaded, Page, State, Time } from "../parts/basics.tsx";
import { BarChart } from "../parts/chart.tsx";
import { PAGE_SIZE, Pager, Table, useListQuery } from "../parts/table.tsx";
import { BATCHES, count, DELIVERIES, QUESTIONS, reason } from "../words.ts";

export function Batches() {
  const add = useMay()("createBatch") && (
    <a role="button" href={href(["batches", "new"])}>
      New batch
    </a>
  );
  return (
    <Page title="Batches" lead="One request to many customers." actions={add}>
      <Loaded query={useCall("batches", useListQuery([]))}>
        {({ batches, next }) => (
          <>
            <Table
              rows={batches}
              id={(it) => it.batch_id}
              empty="There are no batches yet. Support and admins can send one from a CSV file."
              columns={{
                Batch: (it) => (
                  <a href={href(["batches", it.batch_id])}>
                    {it.dry_run ? "Check of " : ""}
                    {count(it.counts.total, "request")}
                  </a>
                ),
                State: (it) => <State of={BATCHES} is={it.state} />,
                Accepted: (it) => it.counts.accepted.toLocaleString(),
                Refused: (it) => it.counts.refused.toLocaleString(),
                Started: (it) => <Time at={it.created_at} />,
              }}
            />
            <Pager next={next} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

export const itemsOf = (id: string) => (cursor?: string) =>
  call("batchItems", id, { cursor, limit: 500 }).then((it): [BatchItem[], string | null] => [
    it.items,
    it.next,
  ]);

/** What became of an item, in words. `sent` is missing until the lists have it. */
function resultOf(
  names: Names,
  item: BatchItem,
  sent: ListedRequest | undefined,
  isDryRun: boolean,
): string {
  if (item.error)
    return item.error === "cancelled"
      ? "Not sent: the batch was cancelled"
      : `Not sent: ${reason(item.error)}`;
  if (item.state === "pending") return "Waiting its turn";
  if (!sent) return isDryRun ? "Can be reached" : "Accepted";
  if (sent.question?.decision)
    return `Answered: ${names.option(sent.action, sent.question.decision)}`;
  return (
    (sent.question && sent.delivery === "entregado"
      ? QUESTIONS[sent.question.state]
      : DELIVERIES[sent.delivery])?.[0] ?? ""
  );
}

function Results({ batch }: { batch: BatchRecord }) {
  const [names, id] = [useNames(), batch.batch_id];
  const start = Number(usePlace().query.from) || 0;
  const items = useEveryPage(["all items", id], itemsOf(id));
  const sent = useEveryPage(["all sent", id], (cursor) =>
    call("listOutbox", { batch_id: id, cursor, limit: 500 }).then((it) => [it.outbox, it.next]),
  );
  const records = new Map(sent.data?.map((it) => [it.outbox_id, it]));
  const rows = (items.data ?? []).map((item, index) => {
    const record = records.get(item.outbox_id ?? "");
    return {
      number: index + 1,
      customer_id: item.customer_id,
      target_id: record?.target.id,
      result: resultOf(names, item, record, batch.dry_run),
      outbox_id: item.outbox_id,
    };
  });
  const tally = [...Map.groupBy(rows, (it) => it.result)].toSorted(([a], [b]) =>
    a.localeCompare(b),
  );

  async function save(): Promise<void> {
    const { resultCsv } = await import("../../../pkg/batch/result.ts");
    download("batch result.csv", "text/csv", resultCsv(rows));
  }

  return (
    <Loaded query={(sent.error ? sent : items) as UseQueryResult}>
      {() => (
        <>
          <BarChart
            title="Results and answers"
            by="Result"
            isSideways
            labels={tally.map(([result]) => result)}
            series={[
              { name: "Requests", colour: "accent", values: tally.map(([, its]) => its.length) },
            ]}
          />
          <Card
            title="Each request"
            actions={<Action label="Download the result" needs="batchItems" run={save} />}
          >
            <Table
              rows={rows.slice(start, start + PAGE_SIZE)}
              id={(it) => String(it.number)}
              empty="There are no more."
              columns={{
                Row: (it) => it.number,
                Customer: (it) => <CustomerLink id={it.customer_id} />,
                About: (it) => it.target_id,
                Result: (it) =>
                  it.outbox_id ? (
                    <a href={href(["requests", it.outbox_id])}>{it.result}</a>
                  ) : (
                    it.result
                  ),
              }}
            />
            <Pager
              name="from"
              labels={["First", "Next"]}
              next={start + PAGE_SIZE < rows.length ? String(start + PAGE_SIZE) : null}
            />
          </Card>
        </>
      )}
    </Loaded>
  );
}

function Cancel({ batch: { batch_id, counts } }: { batch: BatchRecord }) {
  async function cancel(): Promise<Outcome> {
    const after = await call("cancelBatch", batch_id);
    const accepted = `${after.counts.accepted} of ${after.counts.total} had been accepted for delivery.`;
    return after.state === "cancelled"
      ? ["good", `The batch is cancelled. ${accepted}`]
      : ["neutral", `The batch had already ended. ${accepted}`];
  }
  return (
    <Action
      label="Cancel the batch"
      needs="cancelBatch"
      isDangerous
      ask={`Cancel this batch of ${count(counts.total, "request")}?`}
      run={cancel}
    >
      <p>Those that still wait will not be sent. What was sent is not withdrawn.</p>
    </Action>
  );
}

export function Batch({ id }: { id: string }) {
  const query = useCall("batch", id);
  return (
    <Page
      title={query.data?.dry_run ? "Check of a batch" : "Batch"}
      actions={query.data?.state === "running" && <Cancel batch={query.data} />}
    >
      <Loaded query={query}>
        {(batch) => {
          const { total, pending, accepted, refused } = batch.counts;
          return (
            <>
              <p>
                <State of={BATCHES} is={batch.state} />{" "}
                {batch.dry_run && <Badge tone="neutral">Nothing was sent</Badge>} Started{" "}
                <Time at={batch.created_at} />. Of {count(total, "request")}: {accepted} accepted,{" "}
                {refused} refused, {pending} waiting.
              </p>
              {pending > 0 && (
                <progress aria-label="Progress" value={total - pending} max={total} />
              )}
              <Results batch={batch} />
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}
