// A customer with a record of every kind, and a backend that takes part in operations.

import { ok } from "./http.js";
import { CAPABILITY, loanOf, unique } from "./setup.js";

const TERMS = { days: 7 };

/** Answers by `type`, for `backend.on` or for `createBackendHandler`. */
export const lending = {
  "operation.quote": ({ parameters }) => ({
    summary: "Keep Middlemarch for another week",
    terms: TERMS,
    review_required: parameters.review === true,
  }),
  "operation.execute": () => ({ status: "applied" }),
  "operation.read_back": () => ({ observed: TERMS, execution: "applied" }),
};

/** The agent asks to extend this customer's loan. */
export const askToExtend = ({ user, customer }, { key = unique("key"), parameters } = {}) =>
  user.call(
    "POST",
    "/requests",
    { operation: CAPABILITY, target: { loan_ref: loanOf(customer) }, parameters },
    { headers: { "idempotency-key": key } },
  );

export const accept = ({ user }, { proposal }) =>
  user.call("POST", `/proposals/${proposal.id}/accept`, { approved_by: "user" });

/** A relationship and a capability, an answered question and an executed operation. */
export async function withHistory({ establish }, options) {
  const link = await establish({ capability: true, ...options });
  const question = ok(await link.send(), 201);
  ok(await link.user.reply(question, "keep"));
  const key = unique("key");
  const operation = ok(await accept(link, ok(await askToExtend(link, { key }), 201)));
  return { ...link, question, operation, key };
}
