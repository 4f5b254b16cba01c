// The library of the other tests, with Poppy switched on.

import assert from "node:assert/strict";
import { after } from "node:test";
import { requestBody } from "../support/company.js";
import { eventually } from "../support/eventually.js";
import { Visitor, hostedCustomers } from "../support/hosted.js";
import { ok } from "../support/http.js";
import { CAPABILITY, NOTICE, OTHER_QUESTION, testConfig } from "../support/setup.js";
import { startWorld } from "../support/world.js";
import { PoppyAgent } from "./agent.js";

export const PROPOSAL = "loan.propose_extension";

function actions() {
  const [question, other, notice] = testConfig({}).actions;
  assert.deepEqual([other.id, notice.id], [OTHER_QUESTION, NOTICE]);
  const [keep, giveBack] = question.options;
  const wording = { en: "Propose a later due date" };
  return [
    { ...question, options: [{ ...keep, phrases: { es: ["me lo quedo"] } }, giveBack] },
    { ...other, phrases: { en: ["reserved books"], es: ["libros reservados"] } },
    { ...notice, phrases: { en: ["recalls"] } },
    { id: PROPOSAL, kind: "proposal", capability: CAPABILITY, wording },
  ];
}

export async function startPoppyWorld({ config } = {}) {
  const world = await startWorld({
    config: { poppy: { enabled: true }, actions: actions(), ...config },
  });
  const { company, edge } = world;
  const origin = new URL(edge.issuer).origin;
  const { newCustomer } = hostedCustomers(world);
  const agents = [];
  after(() => Promise.all(agents.map((started) => started.close())));

  async function newAgent(options) {
    agents.push(await PoppyAgent.start(origin, options));
    return agents.at(-1);
  }
  const agent = await newAgent();

  /** The user with the tokens of a sign-in that `customer` approved. */
  async function signIn({ customer = newCustomer(), user = agent.user(), dpopKey } = {}) {
    const device = ok(await user.agent.startSignIn());
    ok(await company.decide(device.user_code, customer.id));
    const tokens = ok(await user.agent.redeem(device, dpopKey));
    return { customer, user: user.but({ tokens, dpopKey }) };
  }

  async function offered({ words = "Please alert me", ...who } = {}) {
    const { customer, user } = await signIn(who);
    const conversation = await user.open();
    const offer = await conversation.say(words);
    assert.equal(offer.type, "relationship_offer", offer.text);
    return { customer, user, conversation, offer };
  }

  /** Signs in to an offer's page, with the code that this causes. */
  async function visit({ approval_url }, customer) {
    const [visitor, earlier] = [new Visitor(), customer.sent().length];
    await visitor.askForCode(approval_url, customer.email);
    const { code } = (await eventually(() => customer.sent()[earlier])).data;
    return { visitor, page: await visitor.submit({ code }) };
  }

  async function approve(offer, customer, fields) {
    const { visitor } = await visit(offer, customer);
    return ok(await visitor.submit({ decision: "approve", relationship: "on", ...fields }));
  }

  /** A relationship in force, in an open conversation. */
  async function establish(options) {
    const scene = await offered(options);
    await approve(scene.offer, scene.customer);
    const granted = await scene.conversation.next();
    const path = `/relationships/${granted.relationship_id}`;
    const send = (members) => company.send(path, requestBody(scene.customer.id, members));
    /** Sends a question, and gives its record and what the agent read. */
    const ask = async (members) => {
      const record = ok(await send(members), 201);
      return { record, question: await scene.conversation.next() };
    };
    return { ...scene, granted, path, send, ask };
  }

  const poppy = { agent, newAgent, signIn, offered, visit, approve, establish };
  return { ...world, native: world, origin, newCustomer, ...poppy };
}
