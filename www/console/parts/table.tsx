// Lists: a table that becomes cards on a phone, its filters, and its pages. The URL holds their state.

import type { ComponentChildren } from "preact";
import { go, href, usePlace } from "../location.ts";
import { Empty } from "./basics.tsx";

export const PAGE_SIZE = 25;

type Columns<Row> = Record<string, (row: Row) => ComponentChildren>;

export function Table<Row>({
  rows,
  id,
  columns,
  empty,
}: {
  rows: Row[];
  id: (row: Row) => string;
  columns: Columns<Row>;
  empty: ComponentChildren;
}) {
  if (rows.length === 0) return <Empty>{empty}</Empty>;
  return (
    <table>
      <thead>
        <tr>
          {Object.keys(columns).map((name) => (
            <th key={name} scope="col">
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={id(row)}>
            {Object.entries(columns).map(([name, cell]) => (
              <td key={name} data-label={name}>
                <div>{cell(row)}</div>
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** `name` is the URL's parameter, for a view that has two lists. */
export function Pager({
  next,
  name = "cursor",
  labels = ["Newest", "Older"],
}: {
  next: string | null;
  name?: string;
  labels?: string[];
}) {
  const { path, query } = usePlace();
  return (
    <div class="pager">
      {query[name] && <a href={href(path, { ...query, [name]: undefined })}>← {labels[0]}</a>}
      {next && <a href={href(path, { ...query, [name]: next })}>{labels[1]} →</a>}
    </div>
  );
}

export interface Filter {
  name: string;
  label: string;
  /** Each value with its words. Without them it is a text, or with `isTime` a local time. */
  choices?: [string, string][];
  isTime?: boolean;
}

export const choicesOf = (table: Record<string, [string, unknown]>) =>
  Object.entries(table).map(([value, [words]]): [string, string] => [value, words]);

export const SPAN: Filter[] = [
  { name: "since", label: "From", isTime: true },
  { name: "until", label: "Until", isTime: true },
];

function asLocalInput(time: string): string {
  const date = new Date(time);
  const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return Number.isNaN(shifted.getTime()) ? "" : shifted.toISOString().slice(0, 16);
}

/** The filters and the page that the URL names, as a list's options. */
export function useListQuery(filters: Filter[]): { limit: number; cursor?: string } {
  const { query } = usePlace();
  return {
    ...Object.fromEntries(filters.map(({ name }) => [name, query[name]])),
    cursor: query.cursor,
    limit: PAGE_SIZE,
  };
}

export function Filters({ of }: { of: Filter[] }) {
  const { path, query } = usePlace();

  function apply(event: Event & { currentTarget: HTMLFormElement }): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const valueOf = ({ name, isTime }: Filter) => {
      const typed = String(form.get(name) ?? "").trim();
      return isTime && typed ? new Date(typed).toISOString() : typed;
    };
    go(path, Object.fromEntries(of.map((filter) => [filter.name, valueOf(filter)])));
  }

  // The key gives the fields the URL's values again after Back. A refresh leaves what is being typed.
  return (
    <form key={href(path, query)} class="filters" role="search" onSubmit={apply}>
      {of.map(({ name, label, choices, isTime }) => (
        <label key={name}>
          {label}
          {choices ? (
            <select name={name}>
              <option value="">Any</option>
              {choices.map(([value, words]) => (
                <option key={value} value={value} selected={value === query[name]}>
                  {words}
                </option>
              ))}
            </select>
          ) : isTime ? (
            <input
              name={name}
              type="datetime-local"
              defaultValue={asLocalInput(query[name] ?? "")}
            />
          ) : (
            <input name={name} defaultValue={query[name]} autocomplete="off" />
          )}
        </label>
      ))}
      <div class="actions">
        <button>Search</button>
        {of.some(({ name }) => query[name]) && <a href={href(path)}>Clear</a>}
      </div>
    </form>
  );
}
