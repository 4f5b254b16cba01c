// Charts of requests, delivery, answers and time to answer.

import type { Stat } from "../../../pkg/company/records.ts";
import { useCall } from "../calls.ts";
import { href, usePlace } from "../location.ts";
import { useNames } from "../names.ts";
import { Empty, Loaded } from "../parts/basics.tsx";
import { BarChart } from "../parts/chart.tsx";

const DAY_MS = 86_400_000;
const SPANS = { "7": "7 days", "30": "30 days", "90": "90 days" };
const GROUPINGS = { day: "Day", action: "Action", client_id: "Agent" };
const MOST_GROUPS = 12;

function Switch({
  label,
  name,
  choices,
  current,
}: {
  label: string;
  name: string;
  choices: Record<string, string>;
  current: string;
}) {
  const { query } = usePlace();
  return (
    <nav class="switch" aria-label={label}>
      {Object.entries(choices).map(([value, words]) => (
        <a
          key={value}
          href={href([], { ...query, [name]: value })}
          aria-current={value === current || undefined}
        >
          {words}
        </a>
      ))}
    </nav>
  );
}

export function Trends() {
  const { query } = usePlace();
  const names = useNames();
  const by = Object.hasOwn(GROUPINGS, query.by ?? "")
    ? (query.by as keyof typeof GROUPINGS)
    : "day";
  const span = Object.hasOwn(SPANS, query.days ?? "") ? Number(query.days) : 7;
  const days = Array.from({ length: span }, (_, index) =>
    new Date(Date.now() - (span - 1 - index) * DAY_MS).toISOString().slice(0, 10),
  );
  const labelOf = {
    day: (key: string) =>
      new Date(key).toLocaleDateString(undefined, {
        month: "short",
        day: "numeric",
        timeZone: "UTC",
      }),
    action: names.action,
    client_id: names.agent,
  }[by];

  function charts(stats: Stat[]) {
    if (stats.length === 0)
      return (
        <Empty>
          No request was sent in these days. Charts appear once your systems send one, or you send a
          batch.
        </Empty>
      );
    const keys =
      by === "day"
        ? days
        : stats
            .toSorted((a, b) => b.sent - a.sent)
            .slice(0, MOST_GROUPS)
            .map((it) => it.key);
    const each = (figure: (stat: Stat) => number) =>
      keys.map((key) => stats.filter((it) => it.key === key).map(figure)[0] ?? 0);
    const shared = {
      by: by === "day" ? "Day (UTC)" : GROUPINGS[by],
      labels: keys.map(labelOf),
      isSideways: by !== "day",
    };
    return (
      <div class="charts">
        <BarChart
          {...shared}
          title="Requests and delivery"
          series={[
            { name: "Delivered", colour: "good", values: each((it) => it.delivered) },
            {
              name: "Being delivered",
              colour: "waiting",
              values: each((it) => it.sent - it.delivered - it.failed),
            },
            { name: "Not delivered", colour: "bad", values: each((it) => it.failed) },
          ]}
        />
        <BarChart
          {...shared}
          title="Answers"
          series={[
            { name: "Answered", colour: "accent", values: each((it) => it.answered) },
            { name: "Not answered in time", colour: "neutral", values: each((it) => it.expired) },
          ]}
        />
        <BarChart
          {...shared}
          title="Time to answer"
          series={[
            {
              name: "Mean seconds",
              colour: "accent",
              values: each((it) => Math.ceil(it.seconds_to_answer?.mean ?? 0)),
            },
          ]}
        />
      </div>
    );
  }

  return (
    <>
      <header class="heading">
        <h2>Trends</h2>
        <div class="actions">
          <Switch label="Group by" name="by" choices={GROUPINGS} current={by} />
          <Switch label="Period" name="days" choices={SPANS} current={String(span)} />
        </div>
      </header>
      <Loaded query={useCall("stats", { by, since: `${days[0]}T00:00:00Z` })}>
        {({ stats }) => charts(stats)}
      </Loaded>
    </>
  );
}
