// How the edge reads what the company's backend answers to a call.

import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "../support/eventually.js";
import { Visitor, hostedCustomers } from "../support/hosted.js";
import { ok, refused } from "../support/http.js";
import { objectHolding } from "../support/storage.js";
import { startOperations } from "./world.js";

const world = await startOperations();
const { edge, backend, link } = world;
const { ask } = hostedCustomers(world);

const answerWith = (t, type, answer) => t.mock.method(backend.on, type, answer);

test("an answer may start with a byte order mark", async (t) => {
  for (const [type, answer] of Object.entries(backend.on)) {
    answerWith(t, type, async (...post) => {
      return new Response(`\uFEFF${JSON.stringify(await answer(...post))}`);
    });
  }
  const { customer, link: page } = await ask();
  assert.match((await new Visitor().signIn(page, customer)).body, /name="view_id"/);
  const { accept, propose } = await link();
  assert.equal(ok(await accept(await propose())).state, "succeeded");
});

test("a numeric customer id is named, and not quoted", async (t) => {
  answerWith(t, "customers.find", () => ({ customer_ids: [31415926535] }));
  const { customer, link: page } = await ask();
  assert.equal((await new Visitor().askForCode(page, customer.email)).status, 502);
  const line = await edge.logged("hosted_page_failed");
  assert.match(line, /answer to customers.find, customer_ids\[0\]: must be a string/);
  assert.doesNotMatch(line, /31415926535/);
});

test("a malformed quote is refused with its member and what that must be", async (t) => {
  const { send } = await link();
  answerWith(t, "operation.quote", () => ({ summary: "Later", terms: "Ana, expected Friday" }));
  const answer = await send();
  refused(answer, 502, "backend_unavailable");
  assert.match(answer.body.error_description, /operation.quote, terms: must be an object$/);
});

test("malformed answers to an execution and a read-back are logged with their members", async (t) => {
  const { accept, propose } = await link();
  answerWith(t, "operation.execute", () => ({ status: "done" }));
  answerWith(t, "operation.read_back", () => ({ observed: [] }));
  await accept(await propose());
  await edge.logged("backend_call_failed", "status: must be `applied` or `refused`");
  await edge.logged("backend_call_failed", "observed: must be an object");
});

test("a read-back waits for the backend's Retry-After", async (t) => {
  const { accept, propose, customer } = await link();
  const headers = { "retry-after": "240" };
  answerWith(t, "operation.read_back", () => new Response(null, { status: 503, headers }));
  await accept(await propose());
  await eventually(() => backend.received("operation.read_back", { customer_id: customer })[0]);
  await edge.kill();
  const { rows } = objectHolding(edge.stateFolder, customer);
  const timers = rows.filter(({ key }) => key.startsWith("timer/"));
  const { due } = timers.map(({ value }) => JSON.parse(value)).find(({ job }) => job.operation);
  assert.equal(Math.round((due - Date.now()) / 60_000), 4);
});
