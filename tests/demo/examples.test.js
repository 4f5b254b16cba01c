// What the example store and the example agent refuse.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Webhook } from "standardwebhooks";
import { eventually } from "../support/eventually.js";
import { temporaryFolder } from "../support/state-folder.js";
import { call, orderStatus, owner, question, relate, startDemo } from "./demo.js";

let demo;
before(async () => (demo = await startDemo(temporaryFolder())));
after(() => demo?.stop());

const newId = (type) =>
  `${/^(question|relationship)\./.test(type) ? "evt" : "call"}_${crypto.randomUUID()}`;

function postToStore(type, data, { id = newId(type), secret = demo.backendSecret } = {}) {
  const now = new Date();
  const body = { type, timestamp: now.toISOString(), data };
  return call(demo.backend, body, {
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(now / 1000)),
    "webhook-signature": new Webhook(secret).sign(id, now, JSON.stringify(body)),
  });
}

const answered = (order, decision) => ({
  ...question(order),
  question: { state: "answered", decision },
});

test("the store acts on an event once, and only if it is signed", async () => {
  const blocked = answered("P-1043", "bloquear");
  const secret = `whsec_${Buffer.alloc(32, 1).toString("base64")}`;
  assert.equal((await postToStore("question.ended", blocked, { secret })).status, 401);
  assert.equal(orderStatus(demo, "P-1043"), "placed");

  await postToStore("question.ended", blocked, { id: "evt_first" });
  assert.equal(orderStatus(demo, "P-1043"), "held");
  await postToStore("question.ended", answered("P-1043", "confirmar"));
  assert.equal((await postToStore("question.ended", blocked, { id: "evt_first" })).status, 204);
  assert.equal(orderStatus(demo, "P-1043"), "confirmed");
});

test("a late relationship.created does not undo the revocation", async () => {
  const relationship = { relationship_id: "rel_late", customer_id: "cus_a" };
  await postToStore("relationship.revoked", { ...relationship, state: "revoked" });
  await postToStore("relationship.created", { ...relationship, state: "active" });
  assert.equal(
    (await call(`${demo.page}/scenes/store?relationship=rel_late`)).relationship.state,
    "revoked",
  );
});

test("the store reminds a customer before a relationship expires, and notes that it has", async () => {
  const expires_at = "2030-01-07T10:00:00.000Z";
  const relationship = {
    relationship_id: "rel_old",
    customer_id: "cus_a",
    state: "active",
    expires_at,
  };
  const scene = () => call(`${demo.page}/scenes/store?relationship=rel_old`);
  await postToStore("relationship.created", relationship);
  await postToStore("relationship.expiring", relationship);
  assert.match(JSON.stringify((await scene()).text), /Mon, Jan 7.*\/connect/);
  await postToStore("relationship.expired", { ...relationship, state: "expired" });
  assert.equal((await scene()).relationship.state, "expired");
});

test("the store finds a customer however the phone is typed, and describes only their orders", async () => {
  for (const value of ["+12025550142", "12025550142", "2025550142"]) {
    const found = await postToStore("customers.find", { contact: { kind: "phone", value } });
    assert.deepEqual(found.customer_ids, ["cus_a"]);
  }
  const describe = async (identifier) =>
    (await postToStore("resource.describe", { customer_id: "cus_a", identifier, locale: "es-CL" }))
      .description;
  assert.match(await describe("P-1042"), /^Pedido P-1042/);
  assert.equal(await describe("P-2001"), null);
  assert.equal(await describe("P-0"), null);
});

test("the agent's page routes need the owner's secret", async () => {
  const url = `${demo.agent}/owner/links`;
  assert.equal((await call(url)).status, 401);
  assert.equal((await call(url, {}, { authorization: "Bearer guess" })).status, 401);
  assert.equal((await owner(demo, "", {})).error, "invalid_request");
  assert.equal((await owner(demo, "", { company: demo.page })).error, "company_not_found");
  assert.equal((await call(`${demo.agent}/jwks.json`)).keys[0].d, undefined);
});

test("the agent's inbox takes a genuine message once, and none after it revokes", async () => {
  const link = await relate(demo);
  const relationship = `/relationships/${link.relationship.id}`;
  await demo.company(`${relationship}/requests`, question("P-1042"), {
    "idempotency-key": "inbox",
  });
  const { jws } = await eventually(async () => (await owner(demo)).links[0].messages[0]);
  const refusal = async (message) => {
    const { status, error } = await call(`${demo.agent}/inbox`, { message });
    return `${status} ${error}`;
  };
  const otherSignature = link.relationship.agreement.split(".")[2];

  assert.equal(await refusal(jws), "409 replayed_jti");
  assert.equal(await refusal(jws.replace(/[^.]+$/, otherSignature)), "401 invalid_signature");
  assert.equal(await refusal(link.relationship.agreement), "400 malformed_message");
  assert.equal(await refusal("hello"), "400 malformed_message");
  assert.equal(await refusal(7), "400 malformed_message");

  await owner(demo, `/${link.id}/revoke`, {});
  assert.equal((await demo.company(relationship)).revoked.by, "agente");
  assert.equal(await refusal(jws), "403 relationship_revoked");
  assert.equal((await owner(demo)).links[0].messages.length, 1);
});
