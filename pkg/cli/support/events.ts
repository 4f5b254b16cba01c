// `vxp health`, `vxp events` and `vxp replay`: what stands between the edge and the backend.

import { CompanyApiError } from "../../company/client.ts";
import type { Health, UndeliveredEvent } from "../../company/records.ts";
import { Exit } from "../command.ts";
import { everyPage, supportCommand } from "./frame.ts";
import { block, blocks } from "./lines.ts";

function eventLines(it: UndeliveredEvent): string[] {
  return block(it.event_id, [
    ["type", it.type],
    ["about", it.data.outbox_id ?? it.data.operation_id ?? it.data.relationship_id],
    ["happened", it.timestamp],
    ["state", it.state],
    ["attempts", it.attempts],
    ["next", it.next_attempt_at],
  ]);
}

export const health = supportCommand({
  summary: "Have the edge try its storage, its signing keys and your backend",
  help: "Usage: vxp health [OPTIONS]\n\nYour backend gets a health.checked event.\n",
  async run({ client, show }) {
    try {
      const answer = await client.health();
      const warnings = (answer.warnings ?? []).map((text): [string, string] => ["warning", text]);
      const rows = [...Object.entries(answer.checks), ...warnings];
      show(answer, block(`Healthy, at version ${answer.version}`, rows));
      return Exit.done;
    } catch (error) {
      if (!(error instanceof CompanyApiError && error.body.checks)) throw error;
      show(error.body, block(error.message, Object.entries(error.body.checks as Health["checks"])));
      return Exit.refused;
    }
  },
});

export const events = supportCommand({
  summary: "List a customer's events that your backend has not taken",
  help: `Usage: vxp events CUSTOMER_ID [OPTIONS]

Those still being retried, and those abandoned after three days.
`,
  argument: "customer's id",
  async run({ client, customerId, show }) {
    const id = customerId();
    const all = await everyPage("events", (page) => client.events(id, page));
    show({ events: all }, blocks(all, eventLines, "No event of this customer is waiting."));
  },
});

export const replay = supportCommand({
  summary: "Send undelivered events again",
  help: `Usage: vxp replay EVENT_ID [OPTIONS]
       vxp replay --all CUSTOMER_ID [OPTIONS]

Each is sent at once, with the same webhook-id, and retried for three more days.

  --all           Every undelivered event of this customer`,
  argument: "event's id, or with --all a customer's",
  options: { all: { type: "boolean" } },
  async run({ client, id, customerId, values, show }) {
    const answer = await (values.all ? client.replayEvents(customerId()) : client.replayEvent(id));
    show(answer, [`Events being sent again: ${answer.replayed}`]);
  },
});

export const replayAll = supportCommand({
  summary: "Send every customer's undelivered events again",
  help: "Usage: vxp replay-all [OPTIONS]\n",

  async run({ client, show }) {
    let [replayed, cursor] = [0, undefined as string | undefined];
    do {
      const page = await client.replayListedEvents({ cursor });
      replayed += page.replayed;
      cursor = page.next ?? undefined;
    } while (cursor);
    show({ replayed }, [`Events being sent again: ${replayed}`]);
  },
});
