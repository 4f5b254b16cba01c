// `vxp export` and `vxp erase`

import { UsageError } from "../command.ts";
import { printJson } from "../terminal.ts";
import { everyPage, supportCommand } from "./frame.ts";

export const exportCustomer = supportCommand({
  summary: "Print all that the edge holds about a customer, as JSON",
  help: "Usage: vxp export CUSTOMER_ID [OPTIONS] > FILE\n",
  argument: "customer's id",
  async run({ client, id }) {
    const records = await everyPage("records", (page) => client.exportCustomer(id, page));
    printJson({ customer_id: id, records });
  },
});

export const erase = supportCommand({
  summary: "Revoke and delete all that the edge holds about a customer",
  help: `Usage: vxp erase CUSTOMER_ID --yes [OPTIONS]

Consent evidence, receipts and proofs go too. "vxp export" saves them first.

  --yes           Confirm it. It cannot be undone`,
  argument: "customer's id",
  options: { yes: { type: "boolean" } },
  async run({ client, id, values, show }) {
    if (!values.yes) throw new UsageError(`erasing ${id} cannot be undone: add --yes to go ahead`);
    show(await client.eraseCustomer(id), [`The edge holds nothing about ${id}.`]);
  },
});
