// Agents that are not the example's, on oauth4webapi and jose, against the store and the hotel.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { newKey, PoppyAgent } from "../poppy/agent.js";
import { Agent, relationshipEntry } from "../support/agent.js";
import { eventually } from "../support/eventually.js";
import { ok, refused, request } from "../support/http.js";
import { unique } from "../support/setup.js";
import { temporaryFolder } from "../support/state-folder.js";
import { approvalOf, call, order, row, startDemo } from "./demo.js";

const RESCHEDULE = "pedido.reprogramar_despacho";

let demo;
let store;
let hotel;

async function discover(issuer, api) {
  const document = await call(`${issuer}/.well-known/vxp.json`);
  return { document, api, agent: await Agent.start(document) };
}

before(async () => {
  demo = await startDemo(temporaryFolder());
  store = await discover(demo.announced.issuer, demo.company);
  hotel = await discover(demo.hotelIssuer, demo.hotel);
});
after(() => Promise.all([store?.agent.close(), hotel?.agent.close(), demo?.stop()]));

const daysAhead = (days) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
const booking = (id) => row(demo, "hotel", "bookings", id);
const once = (key = unique("key")) => ({ "idempotency-key": key });

async function grant(company, user, customer, details, relationship) {
  const device = ok(await company.agent.requestConsent(details));
  const decision = { ...approvalOf(customer), relationship };
  const decided = await company.api(`/consents/${device.user_code}/decision`, decision);
  assert.equal(decided.status, 200, decided.error_description);
  return ok(await user.redeem(device));
}

/** A person who allows all that the company publishes, and the company's way of reaching them. */
async function related(company, customer_id) {
  const user = await company.agent.user();
  const actions = company.document.vxp.relationship.company_initiated_actions;
  const entry = relationshipEntry({ actions, limits: { max_per_day: 5 } });
  const { relationships } = await grant(company, user, customer_id, [entry], true);
  const { relationship_id } = relationships[0];
  const send = (action, id, more) =>
    company.api(
      `/relationships/${relationship_id}/requests`,
      { action, target: { id, customer_id }, ...more },
      once(),
    );
  return { user, send };
}

const accept = (user, id) => user.call("POST", `/proposals/${id}/accept`, { approved_by: "user" });

test("the endpoint and the key sets are under the issuer", async () => {
  for (const { document, agent } of [store, hotel]) {
    const { vxp_proof, vxp_relationship } = await agent.metadata();
    for (const url of [document.endpoint, vxp_proof.jwks_uri, vxp_relationship.jwks_uri]) {
      assert.ok(url.startsWith(`${document.issuer}/`), url);
    }
    assert.ok(vxp_proof.domains.includes(document.organization.domain));
  }
});

test("an agent's own request: authority, a counter, one execution, and the refusals", async () => {
  const user = await store.agent.user();
  ok(await user.session());
  const headers = once();
  const ask = (delivery_date, more) =>
    user.call(
      "POST",
      "/requests",
      { operation: RESCHEDULE, target: { order_ref: "P-1042" }, parameters: { delivery_date } },
      { headers: { ...headers, ...more } },
    );

  const bearer = { authorization: `Bearer ${user.accessToken}` };
  refused(await ask(daysAhead(1), bearer), 401, "invalid_token");
  const waiting = ok(await ask(daysAhead(1)), 202);
  assert.equal(waiting.state, "authorization_required");
  refused(await ask(daysAhead(2)), 409, "idempotency_key_reused");

  await grant(store, user, "cus_a", waiting.authorization.authorization_details, false);
  const proposed = ok(await ask(daysAhead(1)), 201);
  assert.equal(proposed.request_id, waiting.request_id);
  assert.deepEqual(proposed.proposal.commitment, { mode: "firm", requires: [] });

  const path = `/requests/${proposed.request_id}`;
  const stranger = await store.agent.user();
  ok(await stranger.session());
  refused(await stranger.call("GET", path), 404, "request_not_found");

  const counter = (delivery_date) =>
    user.call("POST", `/proposals/${proposed.proposal.id}/counter`, {
      proposed_terms: { delivery_date },
    });
  refused(await counter(daysAhead(62)), 409, "counter_rejected");
  const day = daysAhead(60);
  const { proposal } = ok(await counter(day));
  const { version } = order(demo, "P-1042");

  assert.equal(ok(await accept(user, proposal.id)).state, "succeeded");
  assert.equal(ok(await accept(user, proposal.id)).state, "succeeded");
  assert.partialDeepStrictEqual(
    { ...order(demo, "P-1042") },
    { delivery_date: day, version: version + 1 },
  );
  assert.ok(ok(await user.call("GET", `${path}/proof`)).statements.length > 0);
});

test("the store proposes only a real day in range, and only for the owner's order", async () => {
  const { send } = await related(store, "cus_a");
  const propose = async (id, delivery_date) => {
    const answer = await send("despacho.proponer_cambio", id, { parameters: { delivery_date } });
    return `${answer.status} ${answer.reason ?? answer.error}`;
  };
  for (const day of ["2031-02-30", "soon", "", 7, undefined]) {
    assert.equal(await propose("P-1043", day), "422 invalid_delivery_date");
  }
  assert.equal(await propose("P-1043", daysAhead(0)), "422 delivery_date_out_of_range");
  assert.equal(await propose("P-2001", daysAhead(3)), "404 target_not_found");
});

test("a freight order moves only once the staff approve", async () => {
  const { user, send } = await related(store, "cus_b");
  const scene = `${demo.page}/scenes/store`;
  async function reviewed(delivery_date, decision) {
    const { content } = await send("despacho.proponer_cambio", "P-2001", {
      parameters: { delivery_date },
    });
    assert.equal(ok(await accept(user, content.proposal_id), 202).state, "waiting_human");
    const review = await eventually(async () => (await call(scene)).reviews[0]);
    assert.notEqual(order(demo, "P-2001").delivery_date, delivery_date);
    await call(`${scene}/reviews/${review.operation_id}/${decision}`, {});
    const { state } = ok(await user.call("GET", `/requests/${content.request_id}`));
    return [state, order(demo, "P-2001").delivery_date];
  }

  const { delivery_date: usual } = order(demo, "P-2001");
  const day = daysAhead(20);
  assert.deepEqual(await reviewed(day, "denied"), ["failed", usual]);
  assert.deepEqual(await reviewed(day, "approved"), ["succeeded", day]);
  assert.deepEqual((await call(scene)).reviews, []);
});

test("the hotel releases a booking for good, and moves another to free nights only", async () => {
  const { user, send } = await related(hotel, "guest_a");
  const propose = (id, check_in, check_out) =>
    send("reserva.proponer_fechas", id, { parameters: { check_in, check_out } });

  const question = await send("alerta.mantener_o_liberar", "R-501", { summary: "Hold it?" });
  ok(await user.reply(question, "liberar"));
  await eventually(() => booking("R-501").status === "released");
  assert.equal((await propose("R-501", daysAhead(5), daysAhead(6))).reason, "booking_released");

  const taken = booking("R-610");
  assert.equal((await propose("R-502", taken.check_in, taken.check_out)).reason, "room_taken");
  assert.equal((await propose("R-502", daysAhead(6), daysAhead(5))).reason, "invalid_dates");

  const stay = { check_in: daysAhead(40), check_out: daysAhead(42) };
  const { content, outbox_id } = await propose("R-502", stay.check_in, stay.check_out);
  assert.equal(ok(await accept(user, content.proposal_id)).state, "succeeded");
  assert.partialDeepStrictEqual({ ...booking("R-502") }, stay);

  // The guest's name is a personal term: it travels as a disclosure, outside what is signed.
  const { statements } = ok(await user.call("GET", `/requests/${content.request_id}/proof`));
  const decoded = (parts) => parts.map((part) => Buffer.from(part, "base64url")).join();
  assert.doesNotMatch(decoded(statements.map((it) => it.split(".")[1])), /"Ana"/);
  assert.match(decoded(statements.flatMap((it) => it.split("~").slice(1))), /"guest","Ana"/);

  const link = await request(`${demo.page}/scenes/hotel/outbox/${outbox_id}/proof`);
  const page = new URL(link.headers.get("location"), demo.page);
  const [proof] = JSON.parse(new URLSearchParams(page.hash.slice(1)).get("document"));
  assert.deepEqual(proof.statements, statements);
  assert.match(ok(await request(page)), /Check what a company signed/);
});

/** The same client and key, on the other profile. */
async function speakingPoppy({ agent, document }) {
  const poppy = await call(`${document.issuer}/.well-known/poppy.json`);
  return Object.assign(new PoppyAgent(), {
    clientId: agent.clientId,
    key: agent.key,
    sessionKey: await newKey(),
    metadata: await agent.metadata(),
    endpoint: poppy.agent.protocols[0].endpoint,
    scope: Object.keys(poppy.auth.scopes).join(" "),
  });
}

test("over Poppy, each company offers what English or Spanish words ask for", async () => {
  async function offers(company, customer, expected) {
    const agent = await speakingPoppy(company);
    const device = ok(await agent.startSignIn());
    const decision = { ...approvalOf(customer), relationship: false };
    await company.api(`/consents/${device.user_code}/decision`, decision);
    const conversation = await agent.user({ tokens: ok(await agent.redeem(device)) }).open();
    for (const [words, action] of Object.entries(expected)) {
      assert.deepEqual((await conversation.say(words)).actions, [action], words);
    }
  }

  await offers(store, "cus_a", {
    "VXP relationship": "alerta.confirmar_o_bloquear",
    "Tell me of any problem with my orders": "incidencia.avisar",
    "Avisame si cambia la fecha de entrega": "despacho.proponer_cambio",
  });
  await offers(hotel, "guest_a", {
    "Please alert me": "alerta.mantener_o_liberar",
    "Pueden proponerme otras fechas": "reserva.proponer_fechas",
  });
});
