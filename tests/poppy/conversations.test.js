// Poppy §8, with the cases that Poppy's validator checks.

import assert from "node:assert/strict";
import { test } from "node:test";
import { DAY } from "../support/clock.js";
import { newAddress } from "../support/hosted.js";
import { atOnce, ok, refused, tally } from "../support/http.js";
import { message } from "./agent.js";
import { startPoppyWorld } from "./world.js";

const world = await startPoppyWorld();
const { agent, edge, signIn } = world;
const hello = { message: message("Hello") };
const types = (events) => events.map((event) => event.message?.role ?? event.type);

test("a message is logged unchanged, and a read has all eight members", async () => {
  const user = agent.user();
  const sent = message({ text: "Hello <b>", data: { mine: [1] }, as_of_cursor: "x" });
  const claimed = { ...sent, id: "mine", role: "company" };
  const started = ok(await user.post("", { id: "first", message: claimed }), 201);
  assert.deepEqual(Object.keys(started), ["conversation_id"]);

  const { events, ...read } = ok(await user.call("GET", `/${started.conversation_id}/events`));
  const idle = { has_more: false, working: false, handoff: "none", responder: "agent" };
  assert.deepEqual(read, { ...started, ...idle, closed: false, cursor: events[1].id });
  assert.deepEqual(events[0].message, { ...sent, id: "first", role: "user" });
  const { role, author, as_of_request, text, id } = events[1].message;
  assert.deepEqual([role, author, as_of_request], ["company", { type: "agent" }, "first"]);
  assert.match(text, /Alder Library[^]*"reserved books": Ask whether you will collect/);
  for (const name of [started.conversation_id, events[0].id, id])
    assert.match(name, /^[\w-]{1,256}$/);
  assert.ok(Date.parse(events[0].created_at));
});

test("an id has 256 characters at most, and a message has content", async () => {
  const user = agent.user();
  ok(await user.post("", { ...hello, id: "a".repeat(256) }), 201);
  for (const id of ["a".repeat(257), "", "a b", "é", 7, undefined]) {
    refused(await user.post("", { ...hello, id }), 400, "invalid_request", /id/);
  }
  const deep = JSON.parse(`${'{"a":'.repeat(20)}1${"}".repeat(20)}`);
  const contents = [
    {},
    { text: "" },
    { text: 7 },
    { data: [] },
    { data: deep },
    "a".repeat(17_000),
  ];
  for (const bad of [undefined, [], { text: "No author" }, ...contents.map(message)]) {
    refused(await user.post("", { message: bad }), 400, "invalid_request", /message/);
  }
  refused(await user.call("POST", "", "{"), 400, "invalid_request");
  refused(await user.call("PUT", ""), 405, "method_not_allowed");
});

test("data alone gets a reply, and context alone is logged and sets the language", async () => {
  const conversation = await agent.user().open();
  assert.match((await conversation.say({ data: { order: 1 } })).text, /^In this conversation/);
  const context = (locale) => ({ message: message({ context: { locale } }) });
  ok(await conversation.post("messages", context("es-CL")), 202);
  assert.deepEqual(types(await conversation.news()), ["user"]);
  assert.match((await conversation.say("Hello")).text, /^En esta conversación/);
  ok(await conversation.post("messages", context(null)), 202);
  assert.match((await conversation.say("Hello")).text, /^In this conversation/);
});

test("a repeated post has one effect, and its id serves no other body, path or conversation", async () => {
  const { user } = await signIn();
  const [conversation, other] = [await user.open(), await user.open()];
  const body = { id: "once", ...hello };
  assert.deepEqual(tally(await atOnce(5, () => conversation.post("messages", body))), { 202: 5 });
  ok(await conversation.post("messages?wait=0", { ...hello, id: "once" }), 202);
  assert.deepEqual(types(await conversation.news()), ["user", "company"]);

  for (const conflict of [
    conversation.post("messages", { id: "once", message: message("Bye") }),
    conversation.post("close", body),
    other.post("messages", body),
    user.post("", body),
  ]) {
    refused(await conflict, 409, "request_id_conflict");
  }
  ok(await agent.user().post("", body), 201);
  const start = () => user.post("", { id: "start", ...hello });
  assert.deepEqual(ok(await start(), 201), ok(await start(), 201));
  ok(await conversation.post("close"), 202);
  ok(await conversation.post("messages", body), 202);
});

test("another user's conversation looks like none", async () => {
  const user = agent.user();
  const conversation = await user.open();
  const unknown = await user.call("GET", "/cnv_unknown/events");
  refused(unknown, 404, "conversation_not_found");
  for (const stranger of [agent.user(), (await world.newAgent()).user({ sub: user.sub })]) {
    assert.deepEqual((await conversation.as(stranger).read()).body, unknown.body);
    refused(await conversation.as(stranger).post("close"), 404, "conversation_not_found");
  }
});

test("a signed-in request binds the conversation to its account", async () => {
  const signedOut = agent.user();
  const conversation = await signedOut.open();
  const { user } = await signIn({ user: signedOut });
  ok(await conversation.as(user).read());
  for (const answer of [await conversation.read(), await conversation.post("messages", hello)]) {
    assert.equal(answer.status, 401);
    assert.equal(answer.headers.get("www-authenticate"), 'Bearer scope="account"');
  }
  const otherAccount = await signIn({ user: signedOut });
  refused(await conversation.as(otherAccount.user).read(), 404, "conversation_not_found");
});

test("a cursor is an event of this conversation, and wait is whole seconds", async () => {
  const user = agent.user();
  const [conversation, other] = [await user.open(), await user.open()];
  for (const cursor of [other.cursor, "e_1", `${conversation.cursor}0`, ""]) {
    refused(await conversation.read(`?cursor=${cursor}`), 400, "invalid_cursor");
    refused(
      await conversation.post(`messages?wait=0&cursor=${cursor}`, hello),
      400,
      "invalid_cursor",
    );
  }
  for (const wait of ["soon", "-1", "1.5", ""]) {
    refused(await conversation.read(`?wait=${wait}`), 400, "invalid_request", /wait/);
    refused(
      await conversation.post(`messages?wait=${wait}`, hello),
      400,
      "invalid_request",
      /wait/,
    );
  }
  assert.equal(ok(await conversation.read(`?wait=${"9".repeat(30)}`)).events.length, 1);
  const { events, cursor } = ok(await conversation.read(`?cursor=${conversation.cursor}&wait=1`));
  assert.deepEqual([events, cursor], [[], conversation.cursor]);
});

test("a long poll ends with the next event, and a post with wait is a read", async () => {
  const conversation = await agent.user().open();
  const from = `cursor=${conversation.cursor}`;
  const polls = atOnce(3, () => conversation.read(`?${from}&wait=25`));
  await conversation.read(`?${from}&wait=1`);
  const { events } = ok(await conversation.post(`messages?${from}&wait=5`, hello), 202);
  assert.deepEqual(types(events), ["user", "company"]);
  for (const poll of await polls) assert.deepEqual(ok(poll).events, events);
});

test("a read gives a hundred events at a time", async () => {
  const conversation = await (await signIn()).user.open();
  await atOnce(35, () => conversation.post("handoff"));
  const first = ok(await conversation.read());
  const rest = ok(await conversation.read(`?cursor=${first.cursor}`));
  const sizes = [first, rest].map(({ events, has_more }) => [events.length, has_more]);
  assert.deepEqual(sizes, [
    [100, true],
    [6, false],
  ]);
});

test("a handoff finds nobody, and says so", async () => {
  const conversation = await agent.user().open();
  ok(await conversation.post("handoff/cancel"), 202);
  ok(await conversation.post("handoff"), 202);
  const [pending, over, reply, ...rest] = await conversation.news();
  assert.deepEqual([pending.handoff, over.handoff, over.responder], ["pending", "none", "agent"]);
  assert.match(reply.message.text, /No person/);
  assert.deepEqual(rest, []);
});

test("closing twice is one event, and nothing follows it", async () => {
  const conversation = await agent.user().open();
  for (const _ of [1, 2]) ok(await conversation.post("close"), 202);
  const [{ type, closed, handoff, responder }, ...rest] = await conversation.news();
  assert.deepEqual([type, closed, handoff, responder, rest], ["state", true, "none", "agent", []]);
  for (const route of ["messages", "handoff", "handoff/cancel"]) {
    refused(await conversation.post(route, hello), 409, "conversation_closed");
  }
  assert.equal(ok(await conversation.read()).closed, true);
});

test("a direct conversation pauses its parent, and closes with it", async () => {
  const user = agent.user();
  const parent = await user.open();
  const under = (id, members) =>
    user.post("", { ...hello, parent_conversation_id: id, ...members });
  refused(await under("cnv_unknown"), 404, "conversation_not_found");
  refused(
    await under(parent.id, { user_requested_event_id: parent.cursor }),
    400,
    "invalid_request",
  );

  const first = await user.open({ parent_conversation_id: parent.id });
  for (const answer of [await parent.post("messages", hello), await under(parent.id)]) {
    assert.equal(refused(answer, 409, "direct_conversation_open").conversation_id, first.id);
  }
  refused(await under(first.id), 400, "invalid_request");
  ok(await first.post("close"), 202);

  const second = await user.open({ parent_conversation_id: parent.id });
  ok(await parent.post("close"), 202);
  assert.deepEqual(
    (await parent.news()).map(({ type, conversation_id }) => [type, conversation_id]),
    [
      ["direct_opened", first.id],
      ["direct_closed", first.id],
      ["direct_opened", second.id],
      ["direct_closed", second.id],
      ["state", undefined],
    ],
  );
  assert.equal(ok(await second.read()).closed, true);
  refused(await under(parent.id), 409, "conversation_closed");
});

test("what a signed-out agent can store is limited, and gone in a day", async () => {
  await edge.newWindow();
  const conversation = await agent.user().open();
  const handoffs = await atOnce(40, () => conversation.post("handoff"));
  assert.deepEqual(tally(handoffs), { 202: 33, "429 rate_limited": 7 });

  await edge.restart({ config: { rate_limits: { signed_out_posts_per_visitor: 2 } } });
  const address = newAddress();
  const starts = await atOnce(3, () => agent.user({ address }).post("", hello));
  assert.deepEqual(tally(starts), { 201: 2, "429 rate_limited": 1 });

  await edge.advance(DAY + 1);
  refused(await conversation.read(), 404, "conversation_not_found");
});

test("agents that no customer has approved share one ceiling, whatever their addresses", async () => {
  await edge.newWindow();
  await edge.restart({ config: { rate_limits: { new_agent_requests: 2 } } });
  const post = async () => (await world.newAgent()).user({ address: newAddress() }).post("", hello);
  assert.deepEqual(tally(await atOnce(3, post)), { 201: 2, "429 rate_limited": 1 });
});
