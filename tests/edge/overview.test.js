// A person's view of their agents, and their revocations, through the company's API.

import assert from "node:assert/strict";
import { test } from "node:test";
import { DAY, HOUR } from "../support/clock.js";
import { ok, refused } from "../support/http.js";
import { NOTICE, unique } from "../support/setup.js";
import { startWorld } from "../support/world.js";

const { edge, backend, company, newAgent, approve, establish } = await startWorld();

const overview = async (customer, locale = "en") =>
  ok(await company.get(`/customers/${customer}/overview?locale=${locale}`));
const only = async (customer, locale) => (await overview(customer, locale)).agents[0];
const fields = ({ stops }) => stops.map(({ field }) => field);
const disconnect = (customer, id) => company.delete(`/customers/${customer}/delegations/${id}`);

test("a customer without agents is told so", async () => {
  const { agents, message } = await overview(unique("customer"));
  assert.deepEqual(agents, []);
  assert.match(message, /^No agent is connected/);
});

test("it has the terms, what remains, and what was sent and answered", async () => {
  const { customer, user, send } = await establish({
    capability: true,
    limits: { max_per_day: 6 },
  });
  ok(await user.reply(ok(await send(), 201), "keep"));
  ok(await company.cancel(ok(await send(), 201)));
  ok(await send({ action: NOTICE, summary: "Emma was\n\u202erecalled" }), 201);
  ok(await send(), 201);
  user.inbox = () => new Response(null, { status: 400 });
  ok(await send(), 201);

  const { name, status, terms, messages } = await only(customer);
  assert.deepEqual([name, status], ["Juniper", "Active"]);
  assert.deepEqual(
    terms.map(({ label, lines }) => [label, ...lines.map((it) => `${it.text}|${it.detail}`)]),
    [
      [
        "Alder Library may",
        "Ask whether you want to keep a book|",
        "Tell you that a book was recalled|",
      ],
      ["Limit in any 24 hours", "6 messages|"],
      ["The agent may", "Extend a loan|Middlemarch, due on Friday"],
    ],
  );
  assert.equal(terms[1].note, "1 left right now");
  assert.equal(messages.label, "5 messages sent");
  assert.deepEqual(
    messages.lines.map(({ detail }) => detail),
    [
      "Not delivered",
      "Waiting for an answer",
      "Delivered",
      "Cancelled",
      "Your agent answered: Keep it",
    ],
  );
  assert.equal(messages.lines[2].text, "Emma was recalled");
  assert.equal((await only(customer, "es-CL")).terms[1].note, "Ahora queda 1");
});

test("it needs neither the backend nor the agent", async (t) => {
  const agent = await newAgent();
  const { customer, decided } = await establish({ capability: true, user: await agent.user() });
  t.mock.method(backend.on, "resource.describe", () => new Response(null, { status: 500 }));
  agent.routes = {};
  assert.equal((await only(customer)).terms[2].lines[0].detail, "Middlemarch, due on Friday");
  ok(await disconnect(customer, decided.delegation_id));
});

test("stopping contact leaves the delegation, and disconnecting ends it", async () => {
  const { customer, user, id, path, tokens, decided } = await establish({ capability: true });
  assert.deepEqual(fields(await only(customer)), ["relationship_id", "delegation_id"]);
  ok(await company.delete(`/customers/${customer}/relationships/${id}`));
  const stopped = await only(customer);
  assert.deepEqual([stopped.status, fields(stopped)], ["Contact off", ["delegation_id"]]);
  assert.match(stopped.history, /^Connected on .+\. You stopped contact on /);
  ok(await user.refresh(tokens));

  for (let repeat = 0; repeat < 2; repeat++) ok(await disconnect(customer, decided.delegation_id));
  const ended = await only(customer);
  assert.deepEqual([ended.status, ended.terms, ended.stops], ["Disconnected", [], []]);
  refused(await user.refresh(tokens), 400, "invalid_grant");
  assert.equal(ok(await company.get(path)).state, "revoked");
});

test("disconnecting is recorded as the person's doing, and only for their own agent", async () => {
  const { customer, id, path, decided } = await establish();
  refused(await disconnect(unique("other"), decided.delegation_id), 404, "delegation_not_found");
  refused(await disconnect(customer, id), 404, "delegation_not_found");
  assert.equal(ok(await company.get(path)).state, "active");
  ok(await disconnect(customer, decided.delegation_id));
  const { revoked } = await backend.next("relationship.revoked", { relationship_id: id });
  assert.equal(revoked.by, "usuario");
});

test("it says when the company or the agent revoked", async () => {
  const { customer, user, path, decided } = await establish();
  ok(await user.call("DELETE", path));
  assert.match((await only(customer)).history, /The agent stopped contact on/);
  ok(await company.delete(`/delegations/${decided.delegation_id}`));
  assert.match((await only(customer)).history, /Alder Library disconnected it on/);
});

test("an approval can be withdrawn before the agent redeems it", async () => {
  const { customer, user, device } = await approve();
  const { status, stops } = await only(customer);
  assert.equal(status, "Connecting");
  ok(await disconnect(customer, stops[0].id));
  refused(await user.redeem(device), 400, "access_denied");
  assert.deepEqual((await overview(customer)).agents, []);
});

test("what is in force comes first, before the ten that ended last", async () => {
  const { customer } = await establish();
  for (let count = 0; count < 11; count++) {
    ok(await disconnect(customer, (await establish({ customer })).decided.delegation_id));
  }
  const statuses = (await overview(customer)).agents.map(({ status }) => status);
  assert.deepEqual(statuses, ["Active", ...Array(10).fill("Disconnected")]);
});

test("time frees the limit, ends questions and then the relationship", async () => {
  const { customer, send } = await establish({
    limits: { max_per_day: 20, duration_seconds: 2 * DAY },
  });
  for (let count = 0; count < 20; count++) ok(await send(), 201);
  assert.equal((await only(customer)).terms[1].note, "0 left right now");
  await edge.advance(DAY + HOUR);
  ok(await send(), 201);
  const { terms, messages } = await only(customer);
  assert.equal(terms[1].note, "19 left right now");
  assert.deepEqual(
    [messages.label, messages.lines.length, messages.lines[1].detail, messages.note],
    ["21 messages sent", 20, "Not answered in time", "Older messages are not shown."],
  );
  await edge.advance(DAY);
  const { status, stops } = await only(customer);
  assert.deepEqual([status, stops], ["Expired", []]);
});
