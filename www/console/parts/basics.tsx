// The small pieces that every view is made of.

import type { UseQueryResult } from "@tanstack/preact-query";
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { Refusal } from "../calls.ts";
import { href } from "../location.ts";
import { plain, problem, type Tone } from "../words.ts";

export function Page({
  title,
  lead,
  actions,
  children,
}: {
  title: string;
  lead?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}) {
  useEffect(() => void (document.title = `${title} · Console`), [title]);
  return (
    <>
      <header class="heading">
        <div>
          <h1>{title}</h1>
          {lead && <p>{lead}</p>}
        </div>
        <div class="actions">{actions}</div>
      </header>
      {children}
    </>
  );
}

export function Card({
  title,
  actions,
  children,
}: {
  title: string;
  actions?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <section class="card">
      <header class="heading">
        <h2>{title}</h2>
        <div class="actions">{actions}</div>
      </header>
      {children}
    </section>
  );
}

export const Badge = ({ tone, children }: { tone: Tone; children: ComponentChildren }) => (
  <span class={`badge ${tone}`}>{children}</span>
);

export function State({ of, is }: { of: Record<string, [string, Tone]>; is: string }) {
  const [words, tone] = of[is] ?? [plain(is), "neutral"];
  return <Badge tone={tone}>{words}</Badge>;
}

export const Note = ({ tone, children }: { tone: Tone; children: ComponentChildren }) => (
  <p class={`note ${tone}`} role={tone === "bad" ? "alert" : "status"}>
    {children}
  </p>
);

export const Empty = ({ children }: { children: ComponentChildren }) => (
  <p class="empty">{children}</p>
);

export function Time({ at, exact }: { at: string; exact?: boolean }) {
  const style = { dateStyle: "medium", timeStyle: exact ? "medium" : "short" } as const;
  return <time dateTime={at}>{new Date(at).toLocaleString(undefined, style)}</time>;
}

export const CustomerLink = ({ id }: { id: string | null }) =>
  id === null ? (
    <i>Erased</i>
  ) : (
    <a href={href(["customers", id])}>
      <bdi>{id}</bdi>
    </a>
  );

/** Names with their values. One that has no value is left out. */
export function Facts({ of }: { of: [name: string, value: ComponentChildren][] }) {
  const given = of.filter(([, value]) => value !== undefined && value !== null && value !== false);
  return (
    <dl class="facts">
      {given.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** Shows what a query has. If a refresh fails, the last answer stays under a warning, unless it is gone. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: UseQueryResult<Data>;
  children: (data: Data) => ComponentChildren;
}) {
  const { error, refetch } = query;
  const data = error instanceof Refusal && error.status === 404 ? undefined : query.data;
  return (
    <>
      {error && (
        <Note tone="bad">
          {problem(error)} {data !== undefined && "What you see may be out of date."}{" "}
          <button class="outline" onClick={() => refetch()}>
            Try again
          </button>
        </Note>
      )}
      {data === undefined
        ? !error && (
            <p class="empty" aria-busy="true">
              Loading…
            </p>
          )
        : children(data)}
    </>
  );
}
