// `vxp relationships`, `vxp revoke` and `vxp outbox`

import { everyPage, supportCommand } from "./frame.ts";
import { blocks, outboxLines, relationshipLines } from "./lines.ts";

const NONE = "This customer has no relationships.";

export const relationships = supportCommand({
  summary: "List a customer's relationships",
  help: "Usage: vxp relationships CUSTOMER_ID [OPTIONS]\n\nNewest first, ended ones included.\n",
  argument: "customer's id",
  async run({ client, id, show }) {
    const all = await everyPage("relationships", (page) => client.relationships(id, page));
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
  async run({ client, id, values, show }) {
    const ended = values.all
      ? (await client.revokeAll(id)).relationships
      : [await client.revoke(id)];
    show({ relationships: ended }, blocks(ended, relationshipLines, NONE));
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
