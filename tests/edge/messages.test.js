// What a request carries beyond the draft, as an agent that shares no code with the product sees it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { accept, askToExtend, lending } from "../support/history.js";
import { Visitor } from "../support/hosted.js";
import { atOnce, ok, refused, request, tally } from "../support/http.js";
import { CAPABILITY, NOTICE, OTHER_QUESTION, QUESTION, testConfig } from "../support/setup.js";
import { startWorld } from "../support/world.js";

const [CHOICE, PROPOSAL] = ["branch.choose", "loan.propose_extension"];
const option = (id, en, es) => ({ id, wording: { en, es } });
const [, other, notice] = testConfig({}).actions;
const actions = [
  {
    id: QUESTION,
    kind: "question",
    wording: { en: "Ask about a book", es: "Preguntar por un libro" },
    options: [option("keep", "Keep it", "Quedárselo"), option("return", "Return it", "Devolverlo")],
  },
  { ...other, reserved_per_day: 1 },
  notice,
  { id: CHOICE, kind: "question", open_options: true, wording: { en: "Ask <where> to collect" } },
  {
    id: PROPOSAL,
    kind: "proposal",
    capability: CAPABILITY,
    wording: { en: "Propose", es: "Proponer" },
  },
];
const { edge, backend, company, agent, establish, outbox } = await startWorld({
  config: { actions },
});
Object.assign(backend.on, lending);

const BRANCHES = [
  { id: "North", label: "North branch" },
  { id: "2", label: "Main hall" },
];
const proposal = { action: PROPOSAL, summary: undefined, parameters: {} };
const signed = (user) => user.messages.at(-1).claims;

/** A relationship that the person approved on a Spanish screen. */
async function inSpanish() {
  const { customer, user } = await establish();
  const relationship = {
    type: "https://vxpprotocol.org/rar/relationship",
    identifier: "relationship",
  };
  const capability = {
    type: "https://vxpprotocol.org/rar/capability",
    identifier: `loan-of-${customer}`,
  };
  const device = ok(
    await agent.requestConsent([
      { ...relationship, actions: [QUESTION, NOTICE, PROPOSAL], limits: { max_per_day: 9 } },
      { ...capability, actions: [CAPABILITY] },
    ]),
  );
  const { view_id } = ok(
    await company.get(`/consents/${device.user_code}?customer_id=${customer}&locale=es`),
  );
  ok(await company.decide(device.user_code, customer, { view_id }));
  const path = `/relationships/${ok(await user.redeem(device)).relationships[0].relationship_id}`;
  const usual = { action: QUESTION, target: { id: "B-1", customer_id: customer }, summary: "¿Sí?" };
  return { customer, user, path, send: (members) => company.send(path, { ...usual, ...members }) };
}

test("a request is worded in the language of the consent, unless the send names another", async () => {
  const { user, path, send } = await inSpanish();
  assert.equal(ok(await company.get(path)).locale, "es");
  const data = { shelf: "C3", floor: 2 };
  ok(await send({ data }), 201);
  const { content } = await agent.verify(user.messages[0].jws, "vxp-company-request+jwt");
  assert.partialDeepStrictEqual(content, {
    locale: "es",
    title: "Preguntar por un libro",
    options: ["keep", "return"],
    option_labels: { keep: "Quedárselo", return: "Devolverlo" },
    data,
  });
  ok(await send({ locale: "en-GB" }), 201);
  assert.partialDeepStrictEqual(signed(user).content, {
    locale: "en-GB",
    title: "Ask about a book",
  });
  // The notice has no Spanish wording, and `locale` must not claim that it has.
  ok(await send({ action: NOTICE }), 201);
  assert.partialDeepStrictEqual(signed(user).content, { locale: "en", title: notice.wording.en });
});

test("every quote is told the language", async () => {
  const link = await inSpanish();
  const { content } = ok(await link.send({ ...proposal, locale: "en" }), 201);
  assert.equal(content.title, "Propose");
  ok(
    await link.user.call("POST", `/proposals/${content.proposal_id}/counter`, {
      proposed_terms: { days: 8 },
    }),
  );
  ok(await link.send(proposal), 201);
  ok(await askToExtend(link), 201);
  const quotes = backend.received("operation.quote", { customer_id: link.customer });
  assert.deepEqual(
    quotes.map(({ data }) => data.locale),
    ["en", "en", "es", "es"],
  );
});

test("discovery gives each action's kind and wording", async () => {
  const { actions: described } = (await agent.metadata()).vxp_relationship;
  assert.deepEqual(described[0], { ...actions[0], open_options: false });
  const { vxp } = ok(await request(`${edge.origin}/.well-known/vxp.json`));
  assert.deepEqual(vxp.relationship.actions, described);
});

test("a question brings its own options, and only those can be chosen", async () => {
  const { customer, user, send } = await establish({ actions: [CHOICE] });
  const [{ shown }] = ok(await company.get(`/customers/${customer}/consents`)).consents;
  assert.match(shown.prompt.relationship.actions.options[0].text, /the choices vary/);
  const record = ok(await send({ action: CHOICE, options: BRANCHES }), 201);
  assert.partialDeepStrictEqual(signed(user).content, {
    options: ["North", "2"],
    option_labels: { North: "North branch", 2: "Main hall" },
    open_options: true,
  });
  refused(await user.reply(record, "keep"), 400, "option_not_allowed");
  ok(await user.reply(record, "2"));
  assert.match(
    JSON.stringify(ok(await company.get(`/customers/${customer}/overview`))),
    /answered: Main hall/,
  );
});

test("a fault in the new members is named, and charges nothing", async () => {
  const { send, remaining } = await establish({ actions: [QUESTION, CHOICE] });
  const choice = (options) => ({ action: CHOICE, options });
  for (const [cause, members] of [
    [/^options: only an action with open_options/, { options: BRANCHES }],
    [/^options: is missing/, choice(undefined)],
    [/^options: must be 2 to 10/, choice(BRANCHES.slice(1))],
    [
      /^options: must be 2 to 10/,
      choice(Array.from({ length: 11 }, (_, at) => ({ id: `${at}`, label: `${at}` }))),
    ],
    [/^options\[0\]\.id/, choice([{ id: "a b", label: "A" }, ...BRANCHES])],
    [/^options\[0\]\.label/, choice([{ id: "a", label: " " }, ...BRANCHES])],
    [
      /^options\[2\]: has the id or the label/,
      choice([...BRANCHES, { id: "c", label: "Main\u200b hall" }]),
    ],
    [/^data: must be 2 KB/, { data: { text: "x".repeat(2048) } }],
    [/^data/, { data: [] }],
    [/^locale/, { locale: "es; q=1" }],
  ]) {
    refused(await send(members), 400, "invalid_request", cause);
  }
  assert.equal(await remaining(), 3);
});

test("a replacement withdraws the earlier request, is charged, and names its jti", async () => {
  const { user, path, send, remaining } = await establish();
  const first = ok(await send(), 201);
  const replaced = signed(user).jti;
  const again = [{ replaces: first.outbox_id }, { "idempotency-key": "second" }];
  const second = ok(await send(...again), 201);
  assert.equal(ok(await send(...again)).outbox_id, second.outbox_id);
  assert.deepEqual([signed(user).content.replaces, await remaining()], [replaced, 1]);
  assert.partialDeepStrictEqual(await outbox(first), {
    replaced_by: second.outbox_id,
    question: { state: "cancelled" },
  });
  refused(await user.reply(first, "keep"), 410, "alert_expired");
  const read = ok(await user.call("GET", `${path}/questions/${first.content.alert_id}`));
  assert.partialDeepStrictEqual(read, { state: "cancelled", replaced_by: signed(user).jti });
});

test("a replaced notice is never tried again", async () => {
  for (const status of [503, 400]) {
    const { user, send } = await establish();
    user.inbox = ({ claims }) =>
      new Response(null, { status: claims.content.replaces ? 202 : status });
    const stale = ok(await send({ action: NOTICE }), 201);
    ok(await send({ action: NOTICE, replaces: stale.outbox_id }), 201);
    await outbox(stale, ({ delivery }) => delivery === "fallido");
    refused(await company.call("POST", `/outbox/${stale.outbox_id}/retry`), 409, "not_retryable");
  }
});

test("a replacement that is refused withdraws nothing", async () => {
  const [{ send }, stranger] = [await establish({ limits: { max_per_day: 1 } }), await establish()];
  const first = ok(await send(), 201);
  ok(await stranger.send(), 201);
  refused(await send({ replaces: first.outbox_id }), 429, "relationship_limit_exceeded");
  refused(await stranger.send({ replaces: first.outbox_id }), 404, "outbox_not_found");
  assert.equal((await outbox(first)).question.state, "open");
});

test("what was answered or accepted cannot be replaced", async () => {
  const link = await establish({ actions: [QUESTION, PROPOSAL], capability: true });
  const question = ok(await link.send(), 201);
  ok(await link.user.reply(question, "keep"));
  const offer = ok(await link.send(proposal), 201);
  ok(await accept(link, { proposal: { id: offer.content.proposal_id } }));
  for (const { outbox_id } of [question, offer]) {
    refused(await link.send({ replaces: outbox_id }), 409, "already_answered");
  }
  refused(await link.send({ replaces: "out_none" }), 404, "outbox_not_found");
  assert.equal(await link.remaining(), 1);
});

test("notices leave the reserved part of the limit to the urgent question", async () => {
  const { send } = await establish({ actions: [NOTICE, OTHER_QUESTION] });
  const notices = await atOnce(5, () => send({ action: NOTICE }));
  assert.deepEqual(tally(notices), { 201: 2, "429 relationship_limit_exceeded": 3 });
  refused(await send({ action: NOTICE }), 429, "relationship_limit_exceeded", /reserved/);
  ok(await send({ action: OTHER_QUESTION }), 201);
  refused(await send({ action: OTHER_QUESTION }), 429, "relationship_limit_exceeded");
});

test("an agent reads its own questions, also after a revocation, and nobody else's", async () => {
  const [{ user, path, send }, stranger] = [await establish(), await establish()];
  const [answered, open] = [ok(await send(), 201), ok(await send(), 201)];
  const read = ({ content }, who = { user, path }) =>
    who.user.call("GET", `${who.path}/questions/${content.alert_id}`);
  const { receipt } = ok(await user.reply(answered, "keep"));
  assert.equal(ok(await read(open)).state, "open");
  ok(await company.delete(path));
  assert.partialDeepStrictEqual(ok(await read(answered)), {
    state: "answered",
    decision: "keep",
    receipt,
  });
  assert.equal(ok(await read(open)).state, "revoked");
  refused(await read(open, stranger), 404, "alert_not_found");
  refused(await read(open, { user: stranger.user, path }), 404, "relationship_not_found");
});

test("/connect says what would be sent, and what to tell an assistant", async () => {
  const page = ok(await new Visitor().open(`${edge.issuer}/connect`));
  assert.match(page, /<li>Ask &lt;where&gt; to collect \(the choices vary each time\)<\/li>/);
  assert.match(page, /If you approve, Alder Library may/);
  assert.ok(page.includes(`set up a VXP relationship with ${new URL(edge.origin).host}`));
  assert.match(
    ok(await new Visitor().open(`${edge.issuer}/connect?locale=es`)),
    /Preguntar por un libro/,
  );
});

// Last, because it changes the configuration.
test("a consent that did not say that the choices vary takes only the configured options", async () => {
  const { send } = await establish();
  await edge.restart({ config: { actions: [{ ...actions[0], open_options: true }, notice] } });
  refused(await send({ options: BRANCHES }), 403, "action_not_authorized", /configured options/);
  ok(await send(), 201);
  ok(await (await establish()).send({ options: BRANCHES }), 201);
});
