// The backend's side of an operation (docs/company/operations.md), for any kind of row.

import type { DatabaseSync } from "node:sqlite";
import type { Calls, Execution, JsonObject, Quote, Resource } from "vxp-relationship/company";
import { inTransaction } from "./database.ts";

export interface Owned {
  id: string;
  customer_id: string;
  /** Rises whenever something that a quote relies on changes. */
  version: number;
}

export interface Changeable<Row extends Owned> {
  get(id: string): Row | undefined;
  describe(row: Row, locale: string): string;
  /** The terms of a quote must themselves be good `parameters`. */
  quote(row: Row, parameters: JsonObject): Quote | { refused: string };
  apply(row: Row, terms: JsonObject): void;
}

export function changeCalls<Row extends Owned>(
  database: DatabaseSync,
  rows: Changeable<Row>,
): Calls {
  database.exec("CREATE TABLE IF NOT EXISTS executions (operation_id TEXT PRIMARY KEY) STRICT");
  const findExecution = database.prepare("SELECT 1 FROM executions WHERE operation_id = ?");
  const addExecution = database.prepare("INSERT INTO executions VALUES (?)");

  /** O3: someone else's row and a missing one get the same answer. */
  function owned({ identifier, customer_id }: Resource): Row | undefined {
    const row = rows.get(identifier);
    return row?.customer_id === customer_id ? row : undefined;
  }

  /** Applies the change, or gives the reason why it changed nothing. */
  function execute(execution: Execution): string | undefined {
    const { operation_id, terms, precondition, not_after } = execution;
    if (findExecution.get(operation_id)) return undefined;
    if (Date.now() > Date.parse(not_after)) return "too_late";
    const row = owned(execution);
    if (row?.version !== precondition) return "precondition_failed";
    // Quote again: the row's version does not cover the calendar or other rows.
    const quote = rows.quote(row, terms);
    if ("refused" in quote) return quote.refused;
    rows.apply(row, terms);
    addExecution.run(operation_id);
    return undefined;
  }

  return {
    "resource.describe": (resource) => {
      const row = owned(resource);
      return { description: row ? rows.describe(row, resource.locale) : null };
    },
    "operation.quote": (request) => {
      const row = owned(request);
      if (!row) return { found: false };
      const quote = rows.quote(row, request.parameters);
      return "refused" in quote ? quote : { ...quote, precondition: row.version };
    },
    "operation.execute": (execution) => {
      const reason = inTransaction(database, () => execute(execution));
      return reason ? { status: "refused", reason } : { status: "applied" };
    },
    "operation.read_back": (request) => {
      const columns = Object.entries(owned(request) ?? {});
      return {
        observed: Object.fromEntries(columns.filter(([name]) => request.names.includes(name))),
        execution: findExecution.get(request.operation_id) ? "applied" : "not_applied",
      };
    },
  };
}
