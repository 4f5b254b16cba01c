// A world whose library proposes and executes:
//
//   const { link } = await startOperations();
//   const { loan, propose, accept } = await link();
//   ok(await accept(await propose()));

import { capabilityEntry, relationshipEntry } from "../support/agent.js";
import { eventually } from "../support/eventually.js";
import { ok } from "../support/http.js";
import { CAPABILITY, NOTICE, QUESTION, loanOf, unique } from "../support/setup.js";
import { startWorld } from "../support/world.js";
import { auditChain } from "./audit.js";
import { openLibrary } from "./library.js";

export const PROPOSAL = "loan.propose_extension";
export const READ = "loan.status";
export const LATER = "2027-01-22";

const worded = (id, members) => ({ id, wording: { en: id }, ...members });

const OFFER = {
  actions: [
    worded(PROPOSAL, { kind: "proposal", capability: CAPABILITY }),
    worded(QUESTION, { kind: "question", options: [worded("keep"), worded("return")] }),
    worded(NOTICE, { kind: "notice" }),
  ],
  capabilities: [
    worded(CAPABILITY, {
      target_member: "loan_ref",
      public_terms: ["due", "reader"],
      personal_terms: ["reader"],
    }),
    worded(READ, { target_member: "loan_ref", effect: "read" }),
  ],
};

/** What the agent does for one person about one loan. A `view` is a request's. */
function actionsOf(user, loan) {
  const at = ({ request_id }, path = "") => `/requests/${request_id}${path}`;
  const answer = (verb, { proposal }, body) =>
    user.call("POST", `/proposals/${proposal.id}/${verb}`, body);
  const read = (view, path) => user.call("GET", at(view, path));
  const request = (members, key = unique("key")) => {
    const usual = { operation: CAPABILITY, target: { loan_ref: loan.identifier } };
    const body = { ...usual, parameters: { due: LATER }, ...members };
    return user.call("POST", "/requests", body, { headers: { "idempotency-key": key } });
  };
  return {
    user,
    loan,
    read,
    request,
    accept: (view, approved_by = "user") => answer("accept", view, { approved_by }),
    counter: (view, proposed_terms, note) => answer("counter", view, { proposed_terms, note }),
    cancel: (view) => user.call("POST", at(view, "/cancel"), {}),
    states: async (view) => ok(await read(view, "/events")).events.map(({ to }) => to),

    /** The view, once the request is in this state. */
    reaches: (view, state) =>
      eventually(async () => {
        const current = ok(await read(view));
        if (current.state !== state) throw new Error(`It is ${JSON.stringify(current)}`);
        return current;
      }),

    /** Checks the proof against the view as it stands. */
    audit: async (view) => auditChain(user, ok(await read(view, "/proof")), ok(await read(view))),
  };
}

export async function startOperations({ config } = {}) {
  const world = await startWorld({ config: { ...OFFER, ...config } });
  const { agent, backend, company } = world;
  const findLoan = openLibrary(backend);

  /** The person approves these entries, and the agent takes the token. */
  async function grant(user, customer, details) {
    const device = ok(await user.agent.requestConsent(details));
    const relationship = details.some(({ identifier }) => identifier === "relationship");
    const decided = ok(await company.decide(device.user_code, customer, { relationship }));
    return { ...decided, tokens: ok(await user.redeem(device)) };
  }

  /** An agent with a session and no account. `allow(members)` gets it the capability. */
  async function visit({ customer = unique("customer"), user } = {}) {
    user ??= await agent.user();
    ok(await user.session());
    const loan = findLoan(loanOf(customer), customer);
    const allow = (members) =>
      grant(user, customer, [{ ...capabilityEntry(loan.identifier), ...members }]);
    return { ...actionsOf(user, loan), customer, allow };
  }

  /** The same with the capability over the customer's loan, and no relationship. */
  async function delegate({ entry, ...options } = {}) {
    const visitor = await visit(options);
    return { ...visitor, ...(await visitor.allow(entry)) };
  }

  /** The same with a relationship that allows proposals, and no capability. */
  async function link({ limits = { max_per_day: 20 }, ...options } = {}) {
    const visitor = await visit(options);
    const { user, customer, loan } = visitor;
    const granted = await grant(user, customer, [
      relationshipEntry({ actions: [PROPOSAL], limits }),
    ]);
    const path = `/relationships/${granted.tokens.relationships[0].relationship_id}`;
    const send = (members, headers) => {
      const target = { id: loan.identifier, customer_id: customer };
      const body = { action: PROPOSAL, target, parameters: { due: LATER }, ...members };
      return company.send(path, body, headers);
    };
    return {
      ...visitor,
      ...granted,
      path,
      send,
      remaining: async () => ok(await company.get(path)).remaining,
      /** The company proposes, and the agent reads the request. */
      propose: async (members) => ok(await visitor.read(ok(await send(members), 201).content)),
    };
  }

  const operation = ({ operation_id }, path = "") => `/operations/${operation_id}${path}`;
  const staff = {
    read: (view, path) => company.get(operation(view, path)),
    review: (view, body) => company.call("POST", operation(view, "/review"), body),
    settle: (view, outcome) => company.call("POST", operation(view, "/settle"), { outcome }),
    async decide(view, decision) {
      const { terms_digest } = ok(await staff.read(view));
      return staff.review(view, { decision, terms_digest, role: "librarian" });
    },
  };

  return { ...world, grant, visit, delegate, link, staff };
}
