// The tests' company behind the real edge, with a proposal among its actions.

import { requestBody } from "../support/company.js";
import { ok } from "../support/http.js";
import { CAPABILITY, testConfig, unique } from "../support/setup.js";
import { startWorld } from "../support/world.js";

export const PROPOSAL = "loan.propose_extension";

export async function startLibrary(config) {
  const wording = { en: "Propose a later due date" };
  const proposal = { id: PROPOSAL, kind: "proposal", capability: CAPABILITY, wording };
  const actions = [...testConfig({}).actions, proposal];
  const world = await startWorld({ config: { actions, ...config } });
  const { company } = world;
  const domain = new URL(world.edge.origin).host;

  /** The company's side of a link. */
  function across(link, customer) {
    const path = `/relationships/${link.relationship?.id}`;
    const send = (members) => company.send(path, requestBody(customer, members));
    return { link, customer, path, send };
  }

  /** The agent asks, a new customer decides, and the agent polls once. */
  async function relate(agent, wish, decision) {
    const customer = unique("customer");
    const { id, consent } = await agent.ask({ company: domain, person: unique("ana"), ...wish });
    ok(await company.decide(consent.user_code, customer, decision));
    return across(await agent.poll(id), customer);
  }

  return { ...world, domain, across, relate };
}
