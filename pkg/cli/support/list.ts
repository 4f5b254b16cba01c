// `vxp list`, `vxp stats`, `vxp metrics`, `vxp find` and `vxp reindex`: across customers.

import type { CompanyClient } from "../../company/client.ts";
import type { Page } from "../../company/records.ts";
import { Exit, UsageError } from "../command.ts";
import { warn } from "../terminal.ts";
import { supportCommand } from "./frame.ts";
import { DELIVERY, table } from "./lines.ts";

type Query = Record<string, string | number | undefined>;

/** Reads up to `count` items of one list, and gives them with their rows. */
const listOf =
  <Name extends string, Item>(
    name: Name,
    page: (client: CompanyClient, query: Query) => Promise<Page<Name, Item>>,
    row: (item: Item) => Record<string, unknown>,
  ) =>
  async (client: CompanyClient, query: Query, count: number) => {
    const items: Item[] = [];
    let cursor: string | undefined;
    do {
      const answer = await page(client, {
        ...query,
        cursor,
        limit: Math.min(500, count - items.length),
      });
      items.push(...answer[name]);
      cursor = answer.next ?? undefined;
    } while (cursor && items.length < count);
    return { items, rows: items.map(row), hasMore: Boolean(cursor) };
  };

const LISTS = {
  outbox: listOf(
    "outbox",
    (client, query) => client.listOutbox(query),
    (it) => ({
      created: it.created_at,
      customer: it.customer_id,
      action: it.action,
      target: it.target.id,
      delivery: it.failure?.code ?? DELIVERY[it.delivery],
      answer: it.question?.decision ?? it.question?.state,
      id: it.outbox_id,
    }),
  ),
  relationships: listOf(
    "relationships",
    (client, query) => client.listRelationships(query),
    (it) => ({
      customer: it.customer_id,
      agent: it.client_id,
      state: it.state,
      expires: it.expires_at,
      id: it.relationship_id,
    }),
  ),
  operations: listOf(
    "operations",
    (client, query) => client.listOperations(query),
    (it) => ({
      created: it.created_at,
      customer: it.customer_id,
      operation: `${it.operation} on ${it.identifier}`,
      state: it.waiting_for ? `waits for ${it.waiting_for}` : it.state,
      id: it.operation_id,
    }),
  ),
  events: listOf(
    "events",
    (client, query) => client.listEvents(query),
    (it) => ({
      happened: it.timestamp,
      customer: it.customer_id,
      type: it.type,
      state: it.state,
      id: it.event_id,
    }),
  ),
  batches: listOf(
    "batches",
    (client, query) => client.batches(query),
    (it) => ({
      created: it.created_at,
      state: it.dry_run ? `${it.state} (dry run)` : it.state,
      ...it.counts,
      id: it.batch_id,
    }),
  ),
  agents: listOf(
    "agents",
    (client, query) => client.agents(query),
    (it) => ({
      agent: it.client_id,
      name: it.name,
      status: it.status,
      relationships: it.relationships,
      deliveries: it.deliveries,
      failures: it.failures,
    }),
  ),
  keys: listOf(
    "keys",
    (client, query) => client.keys(query),
    (it) => ({
      name: it.name,
      scopes: it.scopes.join(","),
      expires: it.expires_at,
      used: it.last_used_at,
      id: it.key_id,
    }),
  ),
  audit: listOf(
    "audit",
    (client, query) => client.audit(query),
    (it) => ({
      at: it.at,
      action: it.action,
      actor: it.actor.name ? `${it.actor.name} (${it.actor.key})` : it.actor.key,
      customer: it.customer_id,
      detail: it.detail,
      subject: it.subject,
    }),
  ),
};

const FILTERS = [
  "customer-id",
  "client-id",
  "action",
  "target-id",
  "batch-id",
  "delivery",
  "question-state",
  "state",
  "expires-before",
  "waiting-for",
  "status",
  "actor",
  "since",
  "until",
] as const;
const text = { type: "string" } as const;

/** A bare date is its start in UTC. */
const asTime = (typed: string | undefined) =>
  typed?.trim().replace(/^\d{4}-\d\d-\d\d$/, "$&T00:00:00Z");

function queryOf(values: Record<string, string | boolean | undefined>): Query {
  const query = Object.fromEntries(
    FILTERS.map((name) => [name.replace("-", "_"), values[name] as string | undefined]),
  );
  const delivery = Object.entries(DELIVERY).find(([, english]) => english === query.delivery)?.[0];
  return {
    ...query,
    delivery: delivery ?? query.delivery,
    since: asTime(query.since),
    until: asTime(query.until),
    expires_before: asTime(query.expires_before),
  };
}

export const list = supportCommand({
  summary: "List requests, relationships and more, across customers",
  help: `Usage: vxp list WHAT [FILTERS] [OPTIONS]

  outbox          --customer-id --client-id --action --target-id --batch-id
                  --delivery pending|delivered|failed --question-state open|answered|...
  relationships   --customer-id --client-id --action --state --expires-before
  operations      --customer-id --client-id --state --waiting-for review|settlement
  events          --customer-id --state retrying|abandoned
  audit           --customer-id --action --actor
  agents          --status allowed|blocked
  batches, keys

Newest first. A time is RFC 3339, or a date in UTC.

  --since TIME    Only what was made then or later
  --until TIME    Only what was made before then
  --limit N       How many to show (100), or "all"`,
  argument: `of ${Object.keys(LISTS).join(", ")}`,
  options: {
    ...Object.fromEntries(FILTERS.map((name) => [name, text])),
    limit: { type: "string", default: "100" },
  },

  async run({ client, id: name, values, show }) {
    if (!Object.hasOwn(LISTS, name)) throw new UsageError(`there is no list "${name}"`);
    if (!/^([1-9]\d*|all)$/.test(values.limit))
      throw new UsageError('--limit takes a number, or "all"');
    const count = Number(values.limit) || Infinity;
    const { items, rows, hasMore } = await LISTS[name as keyof typeof LISTS](
      client,
      queryOf(values),
      count,
    );
    show({ [name]: items }, table(rows, "There are none."));
    if (hasMore) warn('There are more. Add "--limit all" to see them.');
  },
});

export const stats = supportCommand({
  summary: "Count requests, deliveries and answers",
  help: `Usage: vxp stats [OPTIONS]

  --by WHAT       day (in UTC), action or client_id
  --since TIME    Only requests that were made then or later
  --until TIME    Only requests that were made before then`,
  options: { by: text, since: text, until: text },

  async run({ client, values, show }) {
    const answer = await client.stats({
      by: values.by as "day",
      since: asTime(values.since),
      until: asTime(values.until),
    });
    const rows = answer.stats.map(({ key, decisions, seconds_to_answer, ...counts }) => ({
      [values.by ?? "day"]: key,
      sent: counts.sent,
      delivered: counts.delivered,
      failed: counts.failed,
      answered: counts.answered,
      expired: counts.expired,
      "mean seconds": seconds_to_answer?.mean.toFixed(0),
      decisions: Object.entries(decisions)
        .map((it) => it.join(" "))
        .join(", "),
    }));
    show(answer, table(rows, "Nothing has been sent."));
  },
});

export const metrics = supportCommand({
  summary: "Print the backlog, in Prometheus's format",
  help: "Usage: vxp metrics [OPTIONS]\n",

  async run({ client, show }) {
    const lines = (await client.metrics()).trimEnd().split("\n");
    const samples = lines.filter((line) => !line.startsWith("#")).map((line) => line.split(" "));
    show(Object.fromEntries(samples.map(([name, value]) => [name, Number(value)])), lines);
  },
});

export const find = supportCommand({
  summary: "Ask your backend whose phone or email this is",
  help: "Usage: vxp find CONTACT [OPTIONS]\n",
  argument: "phone or email",
  takesSeveral: true,

  async run({ client, all, show }) {
    // A phone is often typed with spaces and without quotation marks.
    const found = await client.findCustomers(all.join(" "));
    show(found, found.customer_ids);
    if (found.customer_ids.length > 0) return Exit.done;
    warn("Your backend knows no such customer.");
    return Exit.refused;
  },
});

export const reindex = supportCommand({
  summary: "Bring customers that an earlier release stored into the lists now",
  help: "Usage: vxp reindex CUSTOMER_ID... [OPTIONS]\n\nWithout this, they join the lists within a week.\n",
  argument: "customer's id, or several",
  takesSeveral: true,

  async run({ client, all, show }) {
    const customers = [];
    for (const customer_id of all)
      customers.push({ customer_id, ...(await client.reindex(customer_id)) });
    show(
      { customers },
      customers.map(
        (it) => `"${it.customer_id}": ${it.reindexed ? "in the lists" : "nothing to list"}`,
      ),
    );
    return customers.every((it) => it.reindexed) ? Exit.done : Exit.refused;
  },
});
