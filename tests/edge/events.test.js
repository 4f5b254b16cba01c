import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Webhook } from "standardwebhooks";
import { DAY, HOUR } from "../support/clock.js";
import { eventually } from "../support/eventually.js";
import { ok } from "../support/http.js";
import { loanOf, newBackendSecret, unique } from "../support/setup.js";
import { startWorld } from "../support/world.js";

const { edge, backend, company, establish } = await startWorld();

/** By customer, the backend's next answers to `relationship.created`. */
const scripts = new Map();
backend.on["relationship.created"] = ({ customer_id }) => scripts.get(customer_id)?.shift();
const created = (customer_id) => backend.received("relationship.created", { customer_id });

function establishFacing(...answers) {
  const customer = unique("customer");
  scripts.set(customer, answers);
  return establish({ customer });
}

describe("events", { concurrency: true }, () => {
  test("a relationship's creation and revocation are posted, signed, with their own ids", async () => {
    const { customer, path } = await establish();
    assert.deepEqual(
      await backend.next("relationship.created", { customer_id: customer }),
      ok(await company.get(path)),
    );
    const revoked = ok(await company.delete(path));
    assert.deepEqual(
      await backend.next("relationship.revoked", { customer_id: customer }),
      revoked,
    );

    const posts = backend.posts.filter(({ data }) => data.customer_id === customer);
    assert.equal(new Set(posts.map(({ id }) => id)).size, 2);
    for (const { timestamp, headers } of posts) {
      assert.ok(Math.abs(Date.parse(timestamp) - Date.now()) < 60_000);
      assert.equal(headers["content-type"], "application/json");
    }
  });

  test("invariant 2: a question that nobody answers ends by itself, with the caller's metadata", async () => {
    const { customer, send } = await establish();
    const metadata = { ticket: 7, notes: ["ñ", null] };
    const { outbox_id } = ok(await send({ expires_in: 3, metadata }), 201);
    assert.partialDeepStrictEqual(await backend.next("question.ended", { outbox_id }), {
      customer_id: customer,
      target: { id: loanOf(customer) },
      metadata,
      question: { state: "expired", decision: null },
    });
  });

  const FAILURES = {
    500: new Response(null, { status: 500 }),
    400: new Response(null, { status: 400 }),
    "a dropped connection": Response.error(),
    "a redirect": new Response(null, { status: 307, headers: { location: "/moved" } }),
  };
  for (const [failure, response] of Object.entries(FAILURES)) {
    test(`invariant 2: after ${failure}, an event is sent again with the same id and body`, async () => {
      const { customer } = await establishFacing(response);
      const [first, second] = await eventually(() => created(customer)[1] && created(customer));
      assert.deepEqual([second.id, second.text, second.url], [first.id, first.text, backend.url]);
    });
  }

  const RETRY_AFTER = {
    seconds: [() => "600", 600],
    "a date": [() => new Date(Date.now() + 900_000).toUTCString(), 900],
    "a year, which counts as an hour": [() => String(365 * DAY), HOUR],
  };
  for (const [form, [header, seconds]] of Object.entries(RETRY_AFTER)) {
    test(`an event waits for the backend's Retry-After of ${form}`, async () => {
      const busy = new Response(null, { status: 429, headers: { "retry-after": header() } });
      const { customer } = await establishFacing(busy);
      const { id } = await eventually(() => created(customer)[0]);
      await edge.logged("event_failed", id);
      const { next_attempt_at } = ok(await company.get(`/events/${id}`));
      const minutes = (Date.parse(next_attempt_at) - Date.now()) / 60_000;
      assert.equal(Math.round(minutes), seconds / 60);
    });
  }

  test("a backend that hangs delays neither an answer nor a revocation", async () => {
    const hanging = Promise.withResolvers();
    const { customer, user, path, send } = await establishFacing(hanging.promise);
    await eventually(() => created(customer).length);
    ok(await user.reply(ok(await send(), 201), "keep"));
    ok(await company.delete(path));
    assert.equal(created(customer).length, 1, "the first post is still open");
    hanging.resolve();
    await backend.next("relationship.revoked", { customer_id: customer });
  });
});

test("invariant 2: an event is still retried after two days, with a fresh signature", async () => {
  const down = () => new Response(null, { status: 503 });
  const { customer } = await establishFacing(down(), down());
  await eventually(() => created(customer).length);
  await edge.advance(2 * DAY);
  const last = await eventually(() => created(customer)[2]);
  assert.equal(last.id, created(customer)[0].id);
});

test("while a secret is rotated, both sign every post", async () => {
  const next = newBackendSecret();
  await edge.restart({
    secrets: { VXP_BACKEND_SECRETS: `${next}, ${edge.secrets.VXP_BACKEND_SECRETS}` },
  });
  const { customer } = await establish();
  const { text, headers } = await eventually(() => created(customer)[0]);
  assert.equal(new Webhook(next).verify(text, headers).data.customer_id, customer);
});

test("a service binding carries calls and events in place of the network", async () => {
  const url = `${backend.url}/through-the-binding`;
  await edge.restart({ config: { backend: { url, binding: "BACKEND" } } });
  await backend.close();
  const { customer } = await establish({ capability: true });
  assert.equal((await eventually(() => created(customer)[0])).url, url);
});
