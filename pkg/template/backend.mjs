// Your side: the edge calls these functions. Fill them in, or point backend.url at a server of yours.
// node_modules/vxp-relationship/docs/company/backend.md lists every call and event.

import { WorkerEntrypoint } from "cloudflare:workers";
import { createBackendHandler } from "vxp-relationship/company";

const isLocal = process.env.NODE_ENV === "development";

export class Backend extends WorkerEntrypoint {
  fetch(request) {
    const handle = createBackendHandler({
      secret: this.env.VXP_BACKEND_SECRETS,
      calls: {
        // Look up the email or phone that the person typed on the consent page.
        "customers.find"({ contact }) {
          const isSample = isLocal && contact.value === "customer@example.com";
          return { customer_ids: isSample ? ["cus_1"] : [] };
        },

        // Send `message`, which holds a one-time code, by email or SMS.
        "code.send"({ contact, message }) {
          if (!isLocal) throw new Error("fill in code.send in vxp/backend.mjs");
          console.log(`To ${contact.value}: ${message}`);
        },
      },
      events: {
        // Act on the answer. An event can come twice, with the same `event.id`.
        "question.ended"({ outbox_id, question }, event) {
          console.log(`${event.id}: ${outbox_id} is ${question.state}: ${question.decision}`);
        },
      },
    });
    return handle(request);
  }
}
