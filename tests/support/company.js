// A client for docs/company/api.md. Every call gives an answer, refusals included.

import { encode, override, request } from "./http.js";
import { QUESTION, loanOf, unique } from "./setup.js";

/** A valid body for a request to this customer. */
export const requestBody = (customer, members) => ({
  action: QUESTION,
  target: { id: loanOf(customer), customer_id: customer },
  summary: "Do you want to keep Middlemarch?",
  ...members,
});

export function companyClient(edge) {
  const call = (method, path, body, headers) => {
    const usual = new Headers({
      authorization: `Bearer ${edge.secrets.VXP_API_KEYS}`,
      "content-type": "application/json",
    });
    const init = { method, body: encode(body), headers: override(usual, headers) };
    return request(`${edge.issuer}/company/v1${path}`, init);
  };

  return {
    call,
    get: (path) => call("GET", path),
    delete: (path) => call("DELETE", path),

    /** Posts to `{path}/requests`, with a new idempotency key unless `headers` has one. */
    send: (path, body, headers) =>
      call("POST", `${path}/requests`, body, { "idempotency-key": unique("key"), ...headers }),

    cancel: ({ outbox_id }) => call("POST", `/outbox/${outbox_id}/cancel`),

    view: (userCode, customer_id) =>
      call(
        "GET",
        `/consents/${encodeURIComponent(userCode)}?${new URLSearchParams({ customer_id })}`,
      ),

    /** Approves everything, unless `members` says otherwise. */
    decide: (userCode, customer_id, members) =>
      call("POST", `/consents/${encodeURIComponent(userCode)}/decision`, {
        customer_id,
        evidence: { method: "password" },
        approved: true,
        relationship: true,
        ...members,
      }),
  };
}
