// `vxp ask`

import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Exit, UsageError } from "../command.ts";
import { CONFIG, readConfig } from "../files.ts";
import { warn } from "../terminal.ts";
import { supportCommand } from "./frame.ts";
import { outboxLines } from "./lines.ts";

const LIFETIME_SECONDS = 600;
const POLL_MS = 1000;

function firstQuestion(): string {
  const actions = existsSync(CONFIG) ? readConfig(CONFIG).actions : undefined;
  const question = actions?.find(({ kind }) => kind === "question");
  if (!question) throw new UsageError("name one of the edge's questions with --action");
  return question.id;
}

export const ask = supportCommand({
  summary: "Send a test question to a customer's agent",
  help: `Usage: vxp ask CUSTOMER_ID [OPTIONS]

The question is real: the person sees it, and it counts against the daily limit. It
lasts ten minutes, and your backend can tell it by its metadata, {"test": true}.

  --action ID     By default the first question of ${CONFIG}
  --summary TEXT  What the person reads
  --target ID     The resource that it is about (test)
  --wait          Wait for the answer`,
  argument: "customer's id",
  options: {
    action: { type: "string" },
    summary: { type: "string", default: "This is a test. Any answer will do." },
    target: { type: "string", default: "test" },
    wait: { type: "boolean" },
  },
  async run({ client, customerId, values, show }) {
    const request = {
      action: values.action ?? firstQuestion(),
      summary: values.summary,
      target: { id: values.target, customer_id: customerId() },
      expires_in: LIFETIME_SECONDS,
      metadata: { test: true },
    };
    let record = await client.send(request, { idempotencyKey: `test-${randomUUID()}` });
    if (values.wait) warn(`Waiting for the answer to ${record.outbox_id}`);
    while (values.wait && record.question?.state === "open") {
      await sleep(POLL_MS);
      record = await client.outboxRecord(record.outbox_id);
    }
    show(record, outboxLines(record));
    const arrived = values.wait
      ? record.question?.state === "answered"
      : record.delivery === "entregado";
    return arrived ? Exit.done : Exit.refused;
  },
});
