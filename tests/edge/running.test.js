import assert from "node:assert/strict";
import { test } from "node:test";
import { DAY } from "../support/clock.js";
import { eventually } from "../support/eventually.js";
import { accept, askToExtend, lending } from "../support/history.js";
import { ok, refused, request } from "../support/http.js";
import { newBackendSecret, unique } from "../support/setup.js";
import { startWorld } from "../support/world.js";

const { edge, backend, company, establish } = await startWorld();
Object.assign(backend.on, lending);

/** The customers whose events the backend refuses. */
const down = new Set();
for (const type of ["relationship.created", "relationship.revoked"]) {
  backend.on[type] = ({ customer_id }) =>
    new Response(customer_id, { status: down.has(customer_id) ? 500 : 200 });
}

function establishWhileDown(options) {
  const customer = unique("customer");
  down.add(customer);
  return establish({ customer, ...options });
}

const events = async (customer) => ok(await company.get(`/customers/${customer}/events`)).events;
const logged = async (...texts) => JSON.parse(await edge.logged(...texts));

test("health is public, and the company's check names what fails", async () => {
  const alive = () => request(`${edge.issuer}/health`);
  assert.deepEqual(ok(await alive()), { status: "ok" });
  assert.equal(backend.received("health.checked").length, 0);
  const checks = { storage: "ok", signing: "ok", backend: "ok" };
  assert.partialDeepStrictEqual(ok(await company.get("/health")), { status: "ok", checks });
  refused(await request(`${edge.issuer}/company/v1/health`), 401, "invalid_api_key");

  await edge.restart({ secrets: { VXP_BACKEND_SECRETS: newBackendSecret() } });
  const failed = refused(await company.get("/health"), 503, "temporarily_unavailable", /401/);
  assert.deepEqual(failed.checks, { ...checks, backend: "failed" });

  await edge.restart({ secrets: { VXP_PROOF_KEYS: "" } });
  refused(await alive(), 503, "temporarily_unavailable", /VXP_PROOF_KEYS/);
  await edge.restart();
});

test("every list comes in pages", async () => {
  const link = await establishWhileDown({ capability: true });
  const { customer } = link;
  for (const _ of [1, 2]) await establish({ customer });
  for (const _ of [1, 2, 3]) {
    ok(await link.send(), 201);
    ok(await askToExtend(link), 201);
  }
  const names = ["relationships", "consents", "operations", "events"];
  const lists = names.map((name) => [name, `/customers/${customer}/${name}`]);
  for (const [name, path] of [...lists, ["outbox", `${link.path}/outbox`]]) {
    const first = ok(await company.get(`${path}?limit=2`));
    const last = ok(await company.get(`${path}?limit=2&cursor=${first.next}`));
    assert.deepEqual([first[name].length, last[name].length, last.next], [2, 1, null], name);
  }
  for (const path of [...lists.map(([, list]) => list), `/customers/${customer}/export`]) {
    refused(await company.get(`${path}?limit=501`), 400, "invalid_request", /^limit/);
    refused(await company.get(`${path}?cursor=%20`), 400, "invalid_request", /^cursor/);
  }
  down.delete(customer);
});

test("a refusal is logged with its route, and without the ids in it", async () => {
  const customer = unique("customer");
  const { headers } = await company.get(`/customers/${customer}/relationships?limit=${customer}`);
  const request_id = headers.get("x-request-id");
  assert.deepEqual(await logged(request_id), {
    level: "warn",
    event: "request_failed",
    request_id,
    method: "GET",
    route: "/agents/v1/company/v1/customers/*/relationships",
    status: 400,
    error: "invalid_request",
  });
});

test("a failure inside an object is logged under the id of the request that caused it", async (t) => {
  const link = await establish({ capability: true });
  link.user.inbox = () => new Response(link.customer, { status: 400 });
  const sent = await link.send();
  assert.deepEqual(await logged(sent.body.outbox_id), {
    level: "warn",
    event: "attempt_failed",
    request_id: sent.headers.get("x-request-id"),
    outbox_id: sent.body.outbox_id,
    client_id: sent.body.client_id,
    status: 400,
    error: null,
  });

  t.mock.method(backend.on, "operation.execute", () => new Response(link.customer));
  const accepted = await accept(link, ok(await askToExtend(link), 201));
  assert.partialDeepStrictEqual(await logged(accepted.body.operation_id), {
    level: "error",
    event: "backend_call_failed",
    request_id: accepted.headers.get("x-request-id"),
  });
});

test("an abandoned event is logged and listed, and a replay sends the same id and body", async () => {
  const { customer, path } = await establishWhileDown();
  ok(await company.delete(path));
  const [revoked, created] = await events(customer);
  assert.partialDeepStrictEqual(
    [revoked, created],
    [
      { type: "relationship.revoked", state: "retrying", data: { customer_id: customer } },
      { type: "relationship.created", state: "retrying" },
    ],
  );

  await edge.advance(3 * DAY);
  for (const { event_id } of [revoked, created]) await edge.logged("event_abandoned", event_id);
  const one = `/events/${created.event_id}`;
  const abandoned = { state: "abandoned", next_attempt_at: null, data: created.data };
  assert.partialDeepStrictEqual(ok(await company.get(one)), abandoned);

  down.delete(customer);
  assert.deepEqual(ok(await company.call("POST", `${one}/replay`)), { replayed: 1 });
  await eventually(async () => (await events(customer)).length === 1);
  const posts = backend.received("relationship.created", { customer_id: customer });
  assert.deepEqual([posts.at(-1).id, posts.at(-1).text], [created.event_id, posts[0].text]);
  refused(await company.call("POST", `${one}/replay`), 404, "event_not_found");
  refused(await company.get("/events/evt_unknown"), 404, "event_not_found");

  const all = await company.call("POST", `/customers/${customer}/events/replay`);
  assert.deepEqual(ok(all), { replayed: 1 });
  await eventually(async () => (await events(customer)).length === 0);
});

test("each line that all of this logged is JSON with a request id, and names nobody", () => {
  const kinds = new Set();
  for (const line of edge.logs) {
    const { level, event, request_id } = JSON.parse(line);
    kinds.add(event);
    assert.match(`${level} ${event} ${request_id}`, /^(warn|error) [a-z_]+ [\w-]{22}$/);
    assert.doesNotMatch(line, /customer-|sub-|loan-of|Middlemarch/);
  }
  assert.ok(kinds.size >= 6, [...kinds].join());
});
