// What needs someone now.

import type { UseQueryResult } from "@tanstack/preact-query";
import { useMemo } from "preact/hooks";
import { Refusal, useCall } from "../calls.ts";
import { href } from "../location.ts";
import { Note, Page } from "../parts/basics.tsx";
import { problem } from "../words.ts";
import { Trends } from "./trends.tsx";

const MOST_COUNTED = 100;
const DAY_MS = 86_400_000;

function Tile<Data extends { next: string | null }>({
  label,
  link,
  query,
  items,
}: {
  label: string;
  link: string;
  query: UseQueryResult<Data>;
  items: (data: Data) => unknown[];
}) {
  const { data, error } = query;
  const found = data && !error ? items(data).length : undefined;
  const figure =
    found === undefined ? (error ? "Unknown" : "…") : `${found}${data?.next ? "+" : ""}`;
  return (
    <a class={`tile ${found ? "urgent" : ""}`} href={link}>
      <strong>{figure}</strong> {label}
    </a>
  );
}

function Health() {
  const { data, error } = useCall("health");
  const checks = error instanceof Refusal && error.body.checks;
  if (checks) {
    const failed = Object.entries(checks)
      .filter(([, result]) => result !== "ok")
      .map(([name]) => name);
    return (
      <Note tone="bad">
        The health check of {failed.join(" and ")} failed. Tell an engineer: {error.message}.
      </Note>
    );
  }
  if (error) return <Note tone="bad">{problem(error)}</Note>;
  if (!data) return <Note tone="neutral">Checking storage, signing and your backend…</Note>;
  if (data.warnings?.length)
    return <Note tone="waiting">Tell an engineer: {data.warnings.join("; ")}.</Note>;
  return <Note tone="good">Storage, signing and your backend all work.</Note>;
}

export function Home() {
  const since = useMemo(() => new Date(Date.now() - DAY_MS).toISOString(), []);
  const limit = MOST_COUNTED;
  return (
    <Page title="What needs you now">
      <Health />
      <div class="tiles">
        <Tile
          label="waiting for review"
          link={href(["reviews"], { waiting_for: "review" })}
          query={useCall("listOperations", { waiting_for: "review", limit })}
          items={(it) => it.operations}
        />
        <Tile
          label="waiting to be settled"
          link={href(["reviews"], { waiting_for: "settlement" })}
          query={useCall("listOperations", { waiting_for: "settlement", limit })}
          items={(it) => it.operations}
        />
        <Tile
          label="not delivered in the last day"
          link={href(["requests"], { delivery: "fallido", since })}
          query={useCall("listOutbox", { delivery: "fallido", since, limit })}
          items={(it) => it.outbox}
        />
        <Tile
          label="events not taken by your backend"
          link={href(["events"])}
          query={useCall("listEvents", { limit })}
          items={(it) => it.events}
        />
      </div>
      <Trends />
    </Page>
  );
}
