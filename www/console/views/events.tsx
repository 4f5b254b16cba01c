// The events that the company's backend has not taken.

import { call, everyPage, useCall, useMay } from "../calls.ts";
import { Action, type Outcome } from "../parts/action.tsx";
import { CustomerLink, Loaded, Page, State, Time } from "../parts/basics.tsx";
import { Pager, Table, useListQuery } from "../parts/table.tsx";
import { count, EVENTS, plain } from "../words.ts";

const sending = (replayed: number): Outcome => [
  "neutral",
  `Sending ${count(replayed, "event")} again. Each leaves this list once your backend takes it.`,
];

async function replayAll(): Promise<Outcome> {
  const counts = await everyPage((cursor) =>
    call("replayListedEvents", { cursor }).then((it) => [[it.replayed], it.next]),
  );
  return sending(counts.reduce((sum, it) => sum + it, 0));
}

export function Events() {
  const [list, may] = [useCall("listEvents", useListQuery([])), useMay()];
  const replay = ({ event_id }: { event_id: string }) => (
    <Action
      label="Send again"
      needs="replayEvent"
      run={() => call("replayEvent", event_id).then((it) => sending(it.replayed))}
    />
  );
  return (
    <Page
      title="Events"
      lead="What your backend has yet to hear of. Each is retried for three days."
      actions={
        Boolean(list.data?.events.length) && (
          <Action label="Send all again" needs="replayListedEvents" run={replayAll} />
        )
      }
    >
      <Loaded query={list}>
        {({ events, next }) => (
          <>
            <Table
              rows={events}
              id={(it) => it.event_id}
              empty="Your backend has taken every event."
              columns={{
                Event: (it) => plain(it.type),
                State: (it) => <State of={EVENTS} is={it.state} />,
                Customer: (it) => it.customer_id && <CustomerLink id={it.customer_id} />,
                Happened: (it) => <Time at={it.timestamp} />,
                Attempts: (it) => it.attempts,
                "Next attempt": (it) => it.next_attempt_at && <Time at={it.next_attempt_at} />,
                ...(may("replayEvent") && { Change: replay }),
              }}
            />
            <Pager next={next} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
