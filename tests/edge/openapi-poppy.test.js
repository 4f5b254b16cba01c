// What the company reads about a relationship whose inbox is a conversation.

import assert from "node:assert/strict";
import { test } from "node:test";
import { startPoppyWorld } from "../poppy/world.js";
import { checkCall, checkPost } from "../support/contract.js";
import { ok } from "../support/http.js";

const { edge, backend, company, establish } = await startPoppyWorld();

async function get(path) {
  const answer = await company.get(path);
  checkCall({ method: "GET", url: `${edge.issuer}/company/v1${path}` }, answer);
  return ok(answer);
}

test("its records, its events and its export are as the OpenAPI document describes", async () => {
  const { customer, conversation, path, send } = await establish();
  assert.equal((await get(path)).inbox, "poppy:conversation");
  const record = `/outbox/${ok(await send(), 201).outbox_id}`;
  assert.equal((await get(record)).read_at, null);
  await conversation.next();
  assert.ok((await get(record)).read_at);

  ok(await conversation.post("close"), 202);
  const { outbox_id } = ok(await send(), 201);
  assert.equal((await get(`/outbox/${outbox_id}`)).failure.code, "no_open_conversation");
  await backend.next("delivery.failed", { outbox_id });
  backend.posts.forEach(checkPost);

  assert.equal((await get(`/customers/${customer.id}/consents`)).consents.length, 2);
  assert.equal((await get(`/customers/${customer.id}/overview`)).agents.length, 1);
  const types = (await get(`/customers/${customer.id}/export`)).records.map(({ type }) => type);
  assert.ok(types.includes("conversation") && types.includes("conversation_event"));
});
