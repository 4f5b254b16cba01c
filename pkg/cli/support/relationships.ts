// `vxp relationships`, `vxp revoke` and `vxp outbox`

import type { CompanyClient } from "../../company/client.ts";
import { Exit } from "../command.ts";
import { everyPage, supportCommand } from "./frame.ts";
import { blocks, outboxLines, relationshipLines } from "./lines.ts";

const NONE = "This customer has no relationships.";

const relationshipsOf = (client: CompanyClient, customerId: string) =>
  everyPage("relationships", (page) => client.relationships(customerId, page));

/**
 * Revokes all of a customer's relationships and lists them. The revoking call returns only the first
 * page.
 */
async function revokeAll(client: CompanyClient, customerId: string) {
  await client.revokeAll(customerId);
  return relationshipsOf(client, customerId);
}

export const relationships = supportCommand({
  summary: "List a customer's relationships",
  help: "Usage: vxp relationships CUSTOMER_ID [OPTIONS]\n\nNewest first, ended ones included.\n",
  argument: "customer's id",
  async run({ client, customerId, show }) {
    const all = await relationshipsOf(client, customerId());
    show({ relationships: all }, blocks(all, relationshipLines, NONE));
  },
});

export const revoke = supportCommand({
  summary: "End a relationship, or all of a customer's",
  help: `Usage: vxp revoke RELATIONSHIP_ID [OPTIONS]
       vxp revoke --all CUSTOMER_ID [OPTIONS]

It is recorded as the company's doing, and ends open questions and retries.

  --all           Every relationship of this customer`,
  argument: "relationship's id, or with --all a customer's",
  options: { all: { type: "boolean" } },
  async run({ client, id, customerId, values, show }) {
    const after = values.all ? await revokeAll(client, customerId()) : [await client.revoke(id)];
    show({ relationships: after }, blocks(after, relationshipLines, NONE));
    const haveEnded = after.length > 0 && after.every(({ state }) => state !== "active");
    return haveEnded ? Exit.done : Exit.refused;
  },
});

export const outbox = supportCommand({
  summary: "Show what was sent, with each delivery attempt",
  help: `Usage: vxp outbox RELATIONSHIP_ID [OPTIONS]
       vxp outbox OUTBOX_ID [OPTIONS]

A relationship's requests, newest first, or one of them.
`,
  argument: "relationship's id (rel_...) or outbox id (out_...)",
  async run({ client, id, show }) {
    const records = id.startsWith("out_")
      ? [await client.outboxRecord(id)]
      : await everyPage("outbox", (page) => client.outbox(id, page));
    show({ outbox: records }, blocks(records, outboxLines, "Nothing has been sent."));
  },
});

export const retry = supportCommand({
  summary: "Make one more attempt to deliver a request",
  help: "Usage: vxp retry OUTBOX_ID [OPTIONS]\n\nIt sends the same message, and charges nothing.\n",
  argument: "outbox id",

  async run({ client, id, show }) {
    const record = await client.retry(id);
    show(record, outboxLines(record));
    return record.delivery === "entregado" ? Exit.done : Exit.refused;
  },
});
