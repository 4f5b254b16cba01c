// What the real edge signs for one proposal, from the agreement to the proof.

import { requestBody } from "../../support/company.js";
import { ok } from "../../support/http.js";
import { CAPABILITY, NOTICE, QUESTION, testConfig } from "../../support/setup.js";
import { startWorld } from "../../support/world.js";

const PROPOSAL = "loan.propose_extension";
export const SUMMARY = "Keep Middlemarch until 20 January, and have it collected from home.";

function configWithProposal() {
  const { actions, capabilities } = testConfig({});
  const wording = { en: "Propose a later due date" };
  return {
    actions: [...actions, { id: PROPOSAL, kind: "proposal", capability: CAPABILITY, wording }],
    capabilities: [{ ...capabilities[0], personal_terms: ["address"] }],
  };
}

export async function issueAtEdge() {
  const { edge, backend, company, agent, establish } = await startWorld({
    config: configWithProposal(),
  });
  const terms = { due: "2027-01-20", address: "Calle Ñandú 1" };
  Object.assign(backend.on, {
    "operation.quote": () => ({ summary: SUMMARY, terms }),
    "operation.execute": () => ({ status: "applied" }),
    "operation.read_back": () => ({ observed: terms, execution: "applied" }),
  });
  const { customer, user, granted, path, send } = await establish({
    actions: [QUESTION, NOTICE, PROPOSAL],
  });
  const reply = ok(await user.reply(ok(await send(), 201), "keep"));

  const body = requestBody(customer, { action: PROPOSAL, summary: undefined, parameters: {} });
  const { content } = ok(await company.send(path, body), 201);
  const accept = `/proposals/${content.proposal_id}/accept`;
  const operation = ok(await user.call("POST", accept, { approved_by: "user" }));
  return {
    issuer: edge.issuer,
    clientId: agent.clientId,
    entry: granted,
    request: user.messages[0].jws,
    receipt: reply.receipt,
    operation,
    proof: ok(await user.call("GET", `/requests/${content.request_id}/proof`)),
  };
}
