// `vxp export` and `vxp erase`

import type { CompanyClient } from "../../company/client.ts";
import { Exit, UsageError } from "../command.ts";
import { printJson, warn } from "../terminal.ts";
import { everyPage, supportCommand } from "./frame.ts";

async function holdsAnything(client: CompanyClient, customerId: string): Promise<boolean> {
  const { records } = await client.exportCustomer(customerId, { limit: 1 });
  return records.length > 0;
}

export const exportCustomer = supportCommand({
  summary: "Print all that the edge holds about a customer, as JSON",
  help: "Usage: vxp export CUSTOMER_ID [OPTIONS] > FILE\n",
  argument: "customer's id",
  async run({ client, customerId }) {
    const id = customerId();
    const records = await everyPage("records", (page) => client.exportCustomer(id, page));
    printJson({ customer_id: id, records });
    if (records.length === 0) warn(`The edge holds nothing about "${id}".`);
  },
});

export const erase = supportCommand({
  summary: "Revoke and delete all that the edge holds about a customer",
  help: `Usage: vxp erase CUSTOMER_ID --yes [OPTIONS]

Consent evidence, receipts and proofs go too. "vxp export" saves them first.
It exits with 1 if there was nothing to erase.

  --yes           Confirm it. It cannot be undone`,
  argument: "customer's id",
  options: { yes: { type: "boolean" } },
  async run({ client, customerId, values, show }) {
    const id = customerId();
    if (!values.yes)
      throw new UsageError(`erasing "${id}" cannot be undone: add --yes to go ahead`);
    const report = (erased: boolean, line: string) => {
      show({ customer_id: id, erased }, [line]);
      return erased ? Exit.done : Exit.refused;
    };

    // A record that cannot be read must not stand in the way of its erasure.
    const wasHeld = await holdsAnything(client, id).catch(() => true);
    // Erase even if no record was found, since that also finishes an erasure that was cut short.
    await client.eraseCustomer(id);
    if (await holdsAnything(client, id)) {
      return report(false, `The edge still holds records about "${id}". Run this again.`);
    }
    if (!wasHeld) {
      return report(false, `There was nothing to erase: "${id}" is unknown, or already erased.`);
    }
    return report(true, `Erased. The edge holds nothing about "${id}".`);
  },
});
