import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { HOUR, MINUTE } from "../support/clock.js";
import { eventually } from "../support/eventually.js";
import { ok, refused } from "../support/http.js";
import { NOTICE } from "../support/setup.js";
import { startWorld } from "../support/world.js";

const { edge, backend, company, establish, outbox } = await startWorld();

const answer = (status, error, headers) => Response.json({ error }, { status, headers });
const settled = (record) => outbox(record, ({ delivery }) => delivery !== "pendiente");
const outcomes = ({ attempts }) => attempts.map(({ http, error }) => [http, error]);

/** Sends to an inbox that gives these answers in turn, and then 202. */
async function sendTo(answers, members, options) {
  const relationship = await establish(options);
  relationship.user.inbox = (_, count) => answers[count - 1] ?? answer(202);
  return { ...relationship, record: ok(await relationship.send(members), 201) };
}

/** Waits until a retry that was due would have come: a later message has had two of its own. */
const retriesPass = async () => settled((await sendTo([answer(500), answer(500)])).record);

describe("on the real clock", { concurrency: true }, () => {
  test("invariant 1: after a 500 the same bytes are sent again, and the limit is charged once", async () => {
    const { user, record, remaining } = await sendTo([answer(500, "overloaded")]);
    assert.partialDeepStrictEqual(record, { delivery: "pendiente", http: 500, failure: null });
    const final = await settled(record);
    assert.partialDeepStrictEqual(final, {
      delivery: "entregado",
      http: 202,
      question: { state: "open" },
    });
    assert.deepEqual(outcomes(final), [
      [500, "overloaded"],
      [202, null],
    ]);
    assert.deepEqual(
      user.messages.map(({ jws }) => jws),
      Array(2).fill(user.messages[0].jws),
    );
    assert.equal(await remaining(), 2);
  });

  for (const status of [200, 204]) {
    test(`${status} delivers`, async () => {
      const { record } = await sendTo([new Response(null, { status })]);
      assert.partialDeepStrictEqual(record, { delivery: "entregado", http: status });
    });
  }

  for (const [status, error] of [[408], [425], [429], [503], [403, "relationship_not_found"]]) {
    test(`${status} ${error ?? "with no code"} is retried`, async () => {
      const { record } = await sendTo([answer(status, error)]);
      assert.deepEqual(outcomes(await settled(record)), [
        [status, error ?? null],
        [202, null],
      ]);
    });
  }

  test("a dropped connection is retried", async () => {
    const { record } = await sendTo([Response.error()]);
    assert.deepEqual(outcomes(await settled(record)), [
      [null, "unreachable"],
      [202, null],
    ]);
  });

  test("invariant 6: an inbox that never answers times out, and replayed_jti then delivers", async () => {
    const { record } = await sendTo([new Promise(() => {}), answer(409, "replayed_jti")]);
    const final = await settled(record);
    assert.deepEqual(outcomes(final), [
      [null, "timeout"],
      [409, "replayed_jti"],
    ]);
    assert.equal(final.delivery, "entregado");
  });

  test("invariant 6: a huge or strange answer from an inbox is not kept", async () => {
    for (const error of ["x".repeat(2000), "x".repeat(2_000_000), { nested: true }]) {
      const { record } = await sendTo([answer(400, error)]);
      assert.equal(record.failure.code, "inbox_refused");
      assert.ok(JSON.stringify(record.attempts).length < 300);
    }
  });

  for (const [status, error] of [
    [400, "malformed_message"],
    [403, "relationship_revoked"],
    [409, "replayed_jti"],
  ]) {
    test(`${status} ${error} on the first attempt ends the message and its question`, async () => {
      const { user, record } = await sendTo([answer(status, error)]);
      const failed = {
        delivery: "fallido",
        failure: { code: "inbox_refused" },
        question: { state: "undeliverable" },
      };
      assert.partialDeepStrictEqual(record, failed);
      assert.deepEqual(outcomes(record), [[status, error]]);
      for (const type of ["delivery.failed", "question.ended"]) {
        assert.deepEqual(await backend.next(type, { outbox_id: record.outbox_id }), record);
      }
      refused(await user.reply(record, "keep"), 410, "alert_expired");
      await retriesPass();
      assert.equal(user.messages.length, 1);
    });
  }

  const RETRY_AFTER = {
    seconds: () => "7",
    "a date": (due) => new Date(due + 1000).toUTCString(),
  };
  for (const [form, header] of Object.entries(RETRY_AFTER)) {
    test(`no retry comes before Retry-After, given as ${form}`, async () => {
      const { user, send } = await establish();
      user.inbox = ({ at }, count) =>
        count > 1 ? answer(202) : answer(429, "busy", { "retry-after": header(at + 7000) });
      assert.equal((await settled(ok(await send(), 201))).delivery, "entregado");
      assert.ok(user.messages[1].at >= user.messages[0].at + 7000);
    });
  }

  test("an absurd Retry-After still ends with the question", async () => {
    const busy = answer(503, "busy", { "retry-after": "18446744073709551615" });
    const { record } = await sendTo([busy], { expires_in: 5 });
    const { failure, attempts } = await backend.next("delivery.failed", {
      outbox_id: record.outbox_id,
    });
    assert.deepEqual([failure.code, attempts.length], ["expired", 1]);
  });

  test("a reply ends the retries", async () => {
    const { user, record } = await sendTo(Array.from({ length: 9 }, () => answer(500)));
    ok(await user.reply(record, "keep"));
    const { delivery, attempts } = await outbox(record);
    assert.equal(delivery, "entregado");
    await retriesPass();
    assert.equal(user.messages.length, attempts.length);
  });

  test("a withdrawal ends the retries", async () => {
    const { user, record } = await sendTo(Array.from({ length: 9 }, () => answer(500)));
    const cancelled = ok(await company.cancel(record));
    assert.partialDeepStrictEqual(await settled(record), {
      delivery: "fallido",
      failure: { code: "cancelled" },
      question: { state: "cancelled" },
    });
    await retriesPass();
    assert.equal(user.messages.length, cancelled.attempts.length);
  });

  test("invariant 3: a revocation does not wait for a hanging attempt, and no other attempt starts", async () => {
    const { user, path, send } = await establish();
    const hanging = Promise.withResolvers();
    user.inbox = () => hanging.promise;
    const sent = send();
    await eventually(() => user.messages.length);
    ok(await company.delete(path));
    refused(await user.reply(user.messages[0].claims, "keep"), 403, "relationship_revoked");
    user.inbox = () => answer(202);
    hanging.resolve(answer(500));

    const record = ok(await sent, 201);
    await retriesPass();
    assert.equal(user.messages.length, 1);
    assert.partialDeepStrictEqual(await outbox(record), {
      delivery: "fallido",
      attempts: [{ http: 500 }],
      failure: { code: "relationship_revoked" },
      question: { state: "revoked" },
    });
  });

  test("invariant 3: a revocation of the delegation stops a retry that is waiting", async () => {
    const { user, decided, record } = await sendTo(
      Array.from({ length: 9 }, () => answer(500)),
      { action: NOTICE },
    );
    ok(await company.delete(`/delegations/${decided.delegation_id}`));
    const { attempts, failure } = await settled(record);
    assert.equal(failure.code, "relationship_revoked");
    await retriesPass();
    assert.equal(user.messages.length, attempts.length);
  });
});

describe("as time passes", () => {
  test("relationship_not_found is a lasting refusal after five minutes", async () => {
    const { user, send } = await establish();
    await edge.advance(5 * MINUTE + 1);
    user.inbox = () => answer(403, "relationship_not_found");
    assert.equal(ok(await send(), 201).failure.code, "inbox_refused");
  });

  test("invariant 2: retries end with the message, its question or its relationship", async () => {
    const failing = (members, options) =>
      sendTo(
        Array.from({ length: 9 }, () => answer(500)),
        members,
        options,
      );
    async function endsAs(code, { record: { outbox_id } }) {
      const final = await backend.next("delivery.failed", { outbox_id });
      assert.deepEqual([final.delivery, final.failure.code], ["fallido", code]);
      return final;
    }
    const question = await failing({ expires_in: MINUTE });
    const relationship = await failing(
      { action: NOTICE },
      { limits: { duration_seconds: MINUTE } },
    );
    const message = await failing({ expires_in: 5 * HOUR });

    await edge.advance(MINUTE + 1);
    assert.equal((await outbox(message.record)).delivery, "pendiente");
    await edge.advance(HOUR);
    assert.match((await endsAs("expired", question)).question.state, /^(expired|undeliverable)$/);
    await endsAs("relationship_expired", relationship);
    assert.equal((await endsAs("expired", message)).question.state, "undeliverable");
  });
});
