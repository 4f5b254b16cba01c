// The API's records as a person reads them.

import type { OutboxRecord, Relationship } from "../../company/records.ts";

export const DELIVERY = { pendiente: "pending", entregado: "delivered", fallido: "failed" };

export function block(id: string, fields: [name: string, value: unknown][]): string[] {
  const given = fields.filter(([, value]) => value !== undefined && value !== null);
  return [id, ...given.map(([name, value]) => `  ${name.padEnd(11)}${value}`)];
}

export function blocks<T>(records: T[], lines: (record: T) => string[], none: string): string[] {
  return records.length === 0 ? [none] : records.flatMap((it) => ["", ...lines(it)]).slice(1);
}

export function relationshipLines(it: Relationship): string[] {
  const revokers = { usuario: "the person", agente: "the agent", empresa: "the company" };
  const revoked = it.revoked && `revoked by ${revokers[it.revoked.by]} at ${it.revoked.at}`;
  return block(it.relationship_id, [
    ["state", revoked ?? it.state],
    ["agent", it.client_id],
    ["actions", it.actions.join(", ")],
    ["limit", `${it.limits.max_per_day} a day, ${it.remaining} left`],
    ["period", `${it.created_at} to ${it.expires_at}`],
  ]);
}

export function outboxLines(it: OutboxRecord): string[] {
  const { question } = it;
  const attempts = it.attempts.map(({ at, http, error }, index): [string, string] => [
    `attempt ${index + 1}`,
    `${at}  ${[http && `HTTP ${http}`, error].filter(Boolean).join(" ") || "under way"}`,
  ]);
  return block(it.outbox_id, [
    ["action", `${it.action} on ${it.target.id}`],
    ["agent", it.client_id],
    ["summary", it.content.summary],
    ["created", it.created_at],
    ["delivery", [DELIVERY[it.delivery], it.failure?.code].filter(Boolean).join(": ")],
    ...attempts,
    ["question", question && [question.state, question.decision].filter(Boolean).join(": ")],
    ["receipt", question?.receipt],
  ]);
}

/** Rows under a heading, in aligned columns. */
export function table(rows: Record<string, unknown>[], none: string): string[] {
  if (!rows[0]) return [none];
  const heading = Object.keys(rows[0]).map((name) => name.toUpperCase());
  const cells = [heading, ...rows.map((row) => Object.values(row).map((it) => String(it ?? "-")))];
  const widths = heading.map((_, column) =>
    cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}
