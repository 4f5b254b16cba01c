// R12 to R14: asking in words, the approval page, and the agreement.

import assert from "node:assert/strict";
import { test } from "node:test";
import { DAY, HOUR, MINUTE } from "../support/clock.js";
import { Visitor } from "../support/hosted.js";
import { atOnce, ok, refused } from "../support/http.js";
import { NOTICE, OTHER_QUESTION, QUESTION } from "../support/setup.js";
import { message } from "./agent.js";
import { startPoppyWorld } from "./world.js";

const world = await startPoppyWorld({ config: { consent_url: "http://127.0.0.1:9/consent" } });
const { agent, company, edge, offered, visit, approve } = world;
const yes = { decision: "approve", relationship: "on" };
const TERMS = /keep a book|Sorrel|24 hours/;

const relationships = async ({ id }) =>
  ok(await company.get(`/customers/${id}/relationships`)).relationships;

test("R12: signed out, the agent is asked to sign in", async () => {
  const conversation = await agent.user().open();
  ok(await conversation.post("messages", { message: message("Avísame, por favor") }), 202);
  const [, { type, error, scope }, { message: reply }] = await conversation.news();
  assert.deepEqual([type, error, scope], ["authorization", "insufficient_scope", "account"]);
  assert.match(reply.text, /Inicia sesión/);
  assert.equal(reply.data, undefined);
});

test("R12: only what was asked and is published is offered, or else the default question", async () => {
  const { conversation, offer } = await offered({ words: "VXP relationship" });
  assert.deepEqual(offer.actions, [QUESTION]);
  assert.deepEqual(offer.limits, { max_per_day: 3, duration_seconds: 30 * DAY });
  assert.ok(offer.approval_url.startsWith(`${edge.issuer}/`));
  assert.ok(offer.text.includes(offer.approval_url));
  assert.match(offer.text, /3 messages.*30 days[^]*keep a book/);

  for (const [words, actions] of [
    ["Tell me of RECALLS, marketing and reserved books", [OTHER_QUESTION, NOTICE]],
    ["avisame de libros reservados", [OTHER_QUESTION]],
    [NOTICE, [NOTICE]],
    ["Don't alert me about recalls", undefined],
    ["When do you open?", undefined],
  ]) {
    assert.deepEqual((await conversation.say(words)).actions, actions, words);
  }
});

test("R13: only the account's own channel gets a code, and nothing shows before it is entered", async () => {
  const { customer, offer } = await offered();
  const [neighbour, stranger, person] = [world.newCustomer(), new Visitor(), new Visitor()];
  assert.doesNotMatch(ok(await stranger.open(offer.approval_url)), TERMS);
  const wrong = ok(await stranger.submit({ contact: neighbour.phone }));
  const right = ok(await person.askForCode(offer.approval_url, customer.phone));
  const bare = (page) => page.replace(/name="csrf" value="[^"]*"/, "");
  assert.equal(bare(wrong).replace(neighbour.phone, customer.phone), bare(right));
  assert.doesNotMatch(right, TERMS);

  const code = await customer.code();
  assert.deepEqual(neighbour.sent(), []);
  assert.equal((await stranger.submit({ code })).status, 400);
  const page = await person.submit({ code });
  assert.match(ok(page), /keep a book/);
  assert.equal(page.headers.get("cache-control"), "no-store");
  assert.match(page.headers.get("content-security-policy"), /frame-ancestors 'none'/);
});

test("R13: holding the link does not suffice to decide, even after the person has entered the code", async () => {
  const { customer, offer } = await offered();
  const { visitor: person } = await visit(offer, customer);
  const holder = new Visitor();
  assert.doesNotMatch(ok(await holder.open(offer.approval_url)), TERMS);
  const forged = await holder.submit({ ...yes, view_id: person.hidden.view_id });
  assert.equal(forged.status, 403);
  assert.deepEqual(await relationships(customer), []);
  assert.match(ok(await person.submit(yes)), /Approved/);
});

test("R13: a decision is final, and asking for a new code reopens nothing", async () => {
  const { customer, offer, conversation } = await offered();
  const [{ visitor: first }, { visitor: second }] = [
    await visit(offer, customer),
    await visit(offer, customer),
  ];
  assert.match(ok(await first.submit({ decision: "deny" })), /Denied/);
  assert.match(ok(await second.submit({ contact: customer.email })), /already answered/);
  assert.match(ok(await second.submit(yes)), /already answered/);
  assert.equal(customer.sent().length, 2);
  assert.deepEqual([await relationships(customer), await conversation.news()], [[], []]);
});

test("R13: approvals at once make one relationship", async () => {
  const { customer, offer } = await offered();
  const { visitor } = await visit(offer, customer);
  await atOnce(5, () => visitor.submit(yes));
  assert.equal((await relationships(customer)).length, 1);
});

test("R13: an offer ends with its sign-in", async () => {
  const { customer, offer, user } = await offered();
  const { visitor } = await visit(offer, customer);
  ok(await agent.oauth("revocation", { token: user.tokens.access_token }));
  assert.match(ok(await visitor.submit(yes)), /has expired/);
  assert.deepEqual(await relationships(customer), []);
});

test("R14: the agreement carries what the person chose, and is kept as evidence", async () => {
  const { customer, user, offer, conversation } = await offered({
    words: "recalls, reserved books",
  });
  await user.open();
  await approve(offer, customer, { action: NOTICE, max_per_day: 1, duration_seconds: HOUR });
  const { type, agreement, text, ...members } = await conversation.next();
  const { sub, rel, actions, limits, iat, exp } = await agent.verify(
    agreement,
    "vxp-relationship+jwt",
  );
  assert.deepEqual([type, sub, exp - iat], ["relationship_agreement", user.sub, HOUR]);
  assert.deepEqual([actions, limits], [[NOTICE], { max_per_day: 1 }]);
  const expires_at = new Date(exp * 1000).toISOString();
  assert.deepEqual(members, { relationship_id: rel, actions, limits, expires_at });
  assert.match(text, /recalled/);

  const created = await world.backend.next("relationship.created", { relationship_id: rel });
  assert.equal(created.inbox, "poppy:conversation");
  const [decision, signIn] = ok(await company.get(`/customers/${customer.id}/consents`)).consents;
  assert.deepEqual([decision.evidence.method, signIn.granted.scope], ["otp_email", "account"]);
  assert.equal(decision.delegation_id, signIn.delegation_id);
});

test("one in force is named in place of an offer, and only what it lacks is offered", async () => {
  const { conversation, granted, path, customer } = await world.establish();
  const { text, ...again } = await conversation.say("alert me");
  const { relationship_id, actions, expires_at } = granted;
  assert.deepEqual(again, { type: "relationship", relationship_id, actions, expires_at });
  assert.match(text, /already/);
  assert.deepEqual((await conversation.say(`${QUESTION} and recalls`)).actions, [NOTICE]);

  ok(await company.delete(path));
  await approve(await conversation.say("alert me"), customer);
  assert.notEqual((await conversation.next()).relationship_id, relationship_id);
  const states = (await relationships(customer)).map(({ state }) => state);
  assert.deepEqual(states, ["active", "revoked"]);
});

test("an agreement that found no conversation comes before the first request", async () => {
  const { customer, user, offer, conversation } = await offered();
  ok(await conversation.post("close"), 202);
  await approve(offer, customer);
  const later = await user.open();
  const target = { id: "L-1", customer_id: customer.id };
  const body = { action: QUESTION, target, summary: "Keep it?" };
  ok(await company.send(`/customers/${customer.id}`, body), 201);
  const received = [await later.next(), await later.next()].map(({ type }) => type);
  assert.deepEqual(received, ["relationship_agreement", "company_request"]);
  assert.deepEqual(await later.news(), []);
});

test("a link that is damaged or late says so", async () => {
  const { offer } = await offered();
  const open = (url) => new Visitor().open(url);
  assert.match(ok(await open(offer.approval_url.slice(0, -2)), 404), /This link/);
  await edge.advance(15 * MINUTE);
  assert.match(ok(await open(offer.approval_url)), /has expired/);
});

test("a sign-in lasts as long as its relationship, and no longer", async () => {
  const { customer, user } = await world.signIn();
  await edge.advance(20 * DAY);
  // The alarm that is set keeps its real time, and the agreement would wait behind it.
  await edge.restart();
  user.tokens = ok(await agent.refresh(user.tokens));
  const conversation = await user.open();
  await approve(await conversation.say("alert me"), customer);
  await conversation.next();

  await edge.advance(29 * DAY);
  user.tokens = ok(await agent.refresh(user.tokens));
  assert.equal((await conversation.say("alert me")).type, "relationship");
  await edge.advance(2 * DAY);
  refused(await agent.refresh(user.tokens), 400, "invalid_grant");
});
