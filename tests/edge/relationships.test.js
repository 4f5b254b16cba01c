import assert from "node:assert/strict";
import { test } from "node:test";
import { HOUR } from "../support/clock.js";
import { requestBody } from "../support/company.js";
import { ok, refused } from "../support/http.js";
import { NOTICE, QUESTION } from "../support/setup.js";
import { startWorld } from "../support/world.js";

const { edge, backend, company, agent, newAgent, establish, outbox } = await startWorld();

/** Every page of a list. */
async function pages(path, member) {
  const found = [];
  let query = {};
  while (query.cursor !== null) {
    const page = ok(await company.get(`${path}?${new URLSearchParams({ limit: 2, ...query })}`));
    found.push(page[member]);
    query = { cursor: page.next };
  }
  return found;
}

test("the company reads a relationship with its owner and what remains", async () => {
  const { id, path, customer, granted, decided, send } = await establish();
  ok(await send(), 201);
  const relationship = ok(await company.get(path));
  assert.deepEqual(relationship, {
    relationship_id: id,
    state: "active",
    actions: [QUESTION, NOTICE],
    limits: { max_per_day: 3 },
    expires_at: granted.expires_at,
    created_at: relationship.created_at,
    remaining: 2,
    locale: "en",
    customer_id: customer,
    client_id: agent.clientId,
    delegation_id: decided.delegation_id,
  });
  assert.ok(Math.abs(Date.parse(relationship.created_at) - Date.now()) < 60_000);
});

test("R11: the agent reads its relationship, and nothing about the customer", async () => {
  const { user, path, granted } = await establish();
  const { agreement: _, ...view } = granted;
  assert.deepEqual(ok(await user.call("GET", path)), view);
});

test("R11: another sub, or the same sub at another agent, gets 404 and ends nothing", async () => {
  const { user, customer, path } = await establish();
  const sameCustomer = (await establish({ customer })).user;
  const otherAgent = await (await newAgent()).user(user.sub);
  ok(await otherAgent.session());
  for (const method of ["GET", "DELETE"]) {
    const unknown = refused(
      await user.call(method, "/relationships/rel_unknown"),
      404,
      "relationship_not_found",
    );
    for (const stranger of [sameCustomer, otherAgent]) {
      assert.deepEqual(
        refused(await stranger.call(method, path), 404, "relationship_not_found"),
        unknown,
      );
    }
  }
  assert.equal(ok(await company.get(path)).state, "active");
});

test("one sub may be linked to two customers, and nothing crosses between them", async () => {
  const first = await establish();
  const second = await establish({ user: first.user });
  const question = ok(await first.send(), 201);
  refused(
    await first.send({ target: requestBody(second.customer).target }),
    404,
    "target_not_found",
  );
  const reply = { alert_id: question.content.alert_id, decision: "keep" };
  refused(await first.user.call("POST", `${second.path}/replies`, reply), 404, "alert_not_found");
  ok(await company.delete(`/customers/${second.customer}/relationships`));
  ok(await first.user.reply(question, "keep"));
});

const REVOCATIONS = [
  ["the company", "empresa", async ({ path }) => ok(await company.delete(path))],
  [
    "the company, for a whole customer,",
    "empresa",
    async ({ customer }) =>
      ok(await company.delete(`/customers/${customer}/relationships`)).relationships[0],
  ],
  [
    "the person",
    "usuario",
    async ({ customer, path }) =>
      ok(await company.delete(`/customers/${customer}${path}`)).relationships[0],
  ],
  ["the agent", "agente", async ({ user, path }) => ok(await user.call("DELETE", path))],
];

for (const [who, by, revoke] of REVOCATIONS) {
  test(`R10: ${who} revokes, and nothing goes through afterwards`, async () => {
    const relationship = await establish();
    const { id, user, path, send } = relationship;
    const question = ok(await send(), 201);
    const { state, revoked } = await revoke(relationship);
    assert.deepEqual([state, revoked.by], ["revoked", by]);
    assert.ok(Math.abs(Date.parse(revoked.at) - Date.now()) < 60_000);

    refused(await send(), 403, "relationship_revoked");
    refused(await user.reply(question, "keep"), 403, "relationship_revoked");
    assert.deepEqual((await outbox(question)).question, {
      state: "revoked",
      decision: null,
      receipt: null,
    });
    assert.deepEqual(
      (await backend.next("relationship.revoked", { relationship_id: id })).revoked,
      revoked,
    );

    for (const [, , again] of REVOCATIONS)
      assert.deepEqual((await again(relationship)).revoked, revoked);
    assert.deepEqual(ok(await user.call("GET", path)).revoked, revoked);
  });
}

test("revoking one relationship leaves the customer's others, and revoking all leaves other customers", async () => {
  const first = await establish();
  const { customer } = first;
  const [second, third, unrelated] = [
    await establish({ customer }),
    await establish({ customer }),
    await establish(),
  ];
  refused(
    await company.delete(`/customers/${customer}${unrelated.path}`),
    404,
    "relationship_not_found",
  );
  ok(await company.delete(`/customers/${customer}${first.path}`));
  ok(await second.send(), 201);

  const { relationships } = ok(await company.delete(`/customers/${customer}/relationships`));
  assert.deepEqual(
    relationships.map(({ relationship_id, revoked }) => [relationship_id, revoked.by]),
    [
      [third.id, "empresa"],
      [second.id, "empresa"],
      [first.id, "usuario"],
    ],
  );
  ok(await unrelated.send(), 201);
});

test("lists come newest first, a page at a time", async () => {
  const first = await establish({ limits: { max_per_day: 4 } });
  const { customer } = first;
  const [second, third] = [await establish({ customer }), await establish({ customer })];
  const listed = await pages(`/customers/${customer}/relationships`, "relationships");
  assert.deepEqual(
    listed.map((page) => page.map((it) => it.relationship_id)),
    [[third.id, second.id], [first.id]],
  );

  for (const summary of "abcd") ok(await first.send({ summary }), 201);
  ok(await second.send(), 201);
  const sent = await pages(`${first.path}/outbox`, "outbox");
  assert.deepEqual(
    sent.map((page) => page.map(({ content }) => content.summary).join("")),
    ["dc", "ba"],
  );
});

test("a customer id may have any characters", async () => {
  const customer = "a/b c%2F?#+ñ'";
  const { id } = await establish({ customer });
  const path = `/customers/${encodeURIComponent(customer)}`;
  assert.partialDeepStrictEqual(ok(await company.get(`${path}/relationships`)).relationships, [
    { relationship_id: id, customer_id: customer },
  ]);
  ok(await company.send(path, requestBody(customer)), 201);
});

test("what does not exist is 404, and an identifier of one kind finds no other kind", async () => {
  const { id, decided, send } = await establish();
  const { outbox_id } = ok(await send(), 201);
  for (const wrong of ["rel_unknown", outbox_id.replace("out_", "rel_"), decided.delegation_id]) {
    refused(await company.get(`/relationships/${wrong}`), 404, "relationship_not_found");
    refused(await company.get(`/relationships/${wrong}/outbox`), 404, "relationship_not_found");
    refused(await company.delete(`/relationships/${wrong}`), 404, "relationship_not_found");
  }
  refused(await company.get(`/outbox/${id}`), 404, "outbox_not_found");
  refused(await company.cancel({ outbox_id: "out_unknown" }), 404, "outbox_not_found");
  refused(await company.delete(`/delegations/${id}`), 404, "delegation_not_found");
  for (const method of ["GET", "DELETE"]) {
    assert.deepEqual(ok(await company.call(method, "/customers/never-seen/relationships")), {
      relationships: [],
      next: null,
    });
  }
});

test("a relationship that has run out reads as expired on both sides", async () => {
  const { user, path } = await establish({ limits: { duration_seconds: HOUR / 2 } });
  await edge.advance(HOUR / 2);
  assert.equal(ok(await company.get(path)).state, "expired");
  assert.equal(ok(await user.call("GET", path)).state, "expired");
});
