import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { startOperations } from "../operations/world.js";
import { HOUR } from "../support/clock.js";
import { requestBody } from "../support/company.js";
import { operations } from "../support/contract.js";
import { ok, refused } from "../support/http.js";
import { acrossCustomers, bearer } from "./support.js";

const world = await startOperations();
const { edge, backend, company, agent, newAgent, approve, establish, link, outbox } = world;
const { list, lists, post, setStatus, setPause, newKey } = acrossCustomers(world);
const SCOPES = ["read", "send", "consent", "revoke", "review", "privacy", "metrics", "admin"];
const inHours = (hours) => new Date(Date.now() + hours * HOUR * 1000).toISOString();

/** A question whose first attempt failed, and whose retry is two seconds away. */
async function pendingQuestion({ user, send }, members) {
  user.inbox = (_, count) => new Response(null, { status: count === 1 ? 503 : 202 });
  return ok(await send(members), 201);
}

test("every route of the table takes its scopes, and refuses every other", async () => {
  for (const scope of SCOPES) {
    const headers = bearer(await newKey([scope]));
    for (const { method, path, operationId, "x-scopes": scopes } of operations) {
      const { body } = await company.call(
        method,
        path.replaceAll(/\{\w+\}/g, "x"),
        undefined,
        headers,
      );
      assert.equal(
        body.error !== "insufficient_scope",
        scopes.includes(scope),
        `${operationId} ${scope}`,
      );
    }
  }
  const allowing = (scope) => operations.filter((it) => it["x-scopes"].includes(scope));
  const ids = (scope) =>
    allowing(scope)
      .map((it) => it.operationId)
      .toSorted();
  assert.deepEqual(ids("consent"), [
    "consentView",
    "decide",
    "overview",
    "revokeDelegationForPerson",
    "revokeForPerson",
  ]);
  assert.deepEqual(ids("privacy"), ["eraseCustomer", "exportCustomer"]);
  assert.deepEqual(
    allowing("read")
      .filter((it) => it.method !== "GET")
      .map((it) => it.operationId),
    ["findCustomers"],
  );
});

test("a key is stored as a hash, shows its use, and ends when revoked or expired", async () => {
  const [key, brief] = [await newKey(["read"]), await newKey(["read"], { expires_at: inHours(1) })];
  const read = (it) => company.call("GET", "/pause", undefined, bearer(it));
  assert.equal(key.last_used_at, null);
  ok(await read(key));
  const [, used] = await lists("keys", { limit: 2 }, [
    { key_id: brief.key_id },
    { key_id: key.key_id },
  ]);
  assert.ok(!("key" in used) && used.last_used_at);
  for (const file of globSync(`${edge.stateFolder}/**/*.sqlite*`)) {
    assert.ok(!readFileSync(file).includes(key.key), file);
  }
  ok(await company.delete(`/keys/${key.key_id}`));
  refused(await read(key), 401, "invalid_api_key");
  refused(await company.delete(`/keys/${key.key_id}`), 404, "key_not_found");
  await lists("audit", { action: "key.revoked" }, [{ subject: key.key_id, detail: key.name }]);
  ok(await read(brief));
  await edge.advance(HOUR);
  refused(await read(brief), 401, "invalid_api_key");
  refused(await read({ key: `${brief.key}A` }), 401, "invalid_api_key");
});

test("a key grants only the scopes and the lifetime that it has", async () => {
  const admin = await newKey(["admin", "read"], { expires_at: inHours(2) });
  const grant = (scopes, expires_at) =>
    company.call("POST", "/keys", { name: "child", scopes, expires_at }, bearer(admin));
  refused(await grant(["privacy"], inHours(1)), 403, "insufficient_scope", /privacy/);
  refused(await grant(["read"], inHours(3)), 403, "insufficient_scope", /^expires_at/);
  refused(await grant(["read"], undefined), 403, "insufficient_scope", /^expires_at/);
  refused(await grant([], inHours(1)), 400, "invalid_request", /^scopes/);
  const child = ok(await grant(["read"], inHours(1)), 201);
  await lists("audit", { actor: admin.key_id }, [{ action: "key.created", subject: child.key_id }]);
});

test("a blocked agent can only read and revoke, and unblocking restores what was in force", async () => {
  const rogue = await newAgent();
  const joined = async () => ({ user: await rogue.user() });
  const [kept, held, left] = [
    await establish(await joined()),
    await establish(await joined()),
    await establish(await joined()),
  ];
  const [proposed, waiting] = [await link(await joined()), await approve(await joined())];
  const [question, proposal] = [ok(await kept.send(), 201), await proposed.propose()];
  const undecided = ok(await rogue.requestConsent());
  assert.equal(ok(await company.view(undecided.user_code, "someone")).client_id, rogue.clientId);
  const pending = await pendingQuestion(held);
  assert.partialDeepStrictEqual(await setStatus(rogue, "blocked", "Spam"), {
    status: "blocked",
    reason: "Spam",
  });

  for (const answer of [
    await kept.send(),
    await kept.user.reply(question, "keep"),
    await proposed.accept(proposal),
    await rogue.requestConsent(),
    await company.decide(undecided.user_code, "someone"),
    await waiting.user.redeem(waiting.device),
  ]) {
    refused(answer, 403, "agent_blocked");
  }
  assert.match(
    await (await fetch(undecided.verification_uri_complete)).text(),
    /does not work with this assistant/,
  );
  ok(await left.user.refresh(left.tokens));
  assert.equal(ok(await left.user.call("GET", left.path)).state, "active");
  assert.equal(ok(await left.user.call("DELETE", left.path)).state, "revoked");
  await lists("audit", { customer_id: left.customer, actor: "agent" }, [
    { action: "relationship.revoked" },
  ]);
  await lists("agents", { status: "blocked" }, [{ client_id: rogue.clientId }]);
  assert.equal(held.user.messages.length, 1);

  await setStatus(rogue, "allowed");
  ok(await kept.user.reply(question, "keep"));
  ok(await proposed.accept(proposal));
  await outbox(pending, ({ delivery }) => delivery === "entregado");
});

test("during a pause nothing starts or is charged, and deadlines and stops go on", async () => {
  const [held, brief, revoked, proposed] = [
    await establish(),
    await establish(),
    await establish(),
    await link(),
  ];
  const proposal = await proposed.propose();
  const expiring = ok(await brief.send({ expires_in: 4 }), 201);
  const pending = await pendingQuestion(held);
  const left = await held.remaining();
  assert.equal((await setPause(true)).paused, true);

  for (const answer of [
    await held.send(),
    await post([requestBody(held.customer)]),
    await proposed.accept(proposal),
  ]) {
    refused(answer, 503, "temporarily_unavailable", /paused/);
  }
  ok(await company.delete(revoked.path));
  ok(await company.delete(`/customers/${revoked.customer}`));
  await backend.next("question.ended", { outbox_id: expiring.outbox_id });
  assert.deepEqual([held.user.messages.length, await held.remaining()], [1, left]);
  assert.deepEqual(
    backend.received("operation.execute", { operation_id: proposal.operation_id }),
    [],
  );

  await setPause(false);
  await setPause(false);
  await outbox(pending, ({ delivery }) => delivery === "entregado");
  assert.equal(ok(await proposed.accept(proposal)).state, "succeeded");
  await lists("audit", { action: "pause.ended" }, [{}]);
});

test("while the controls cannot be read, nothing is sent and anyone can still revoke", async () => {
  const [one, other] = [await establish(), await establish()];
  await edge.restart({ failingCalls: ["ReadControls"] });
  refused(await one.send(), 503, "temporarily_unavailable", /could not be read/);
  assert.equal(ok(await one.user.call("DELETE", one.path)).state, "revoked");
  assert.equal(ok(await company.delete(other.path)).state, "revoked");
  assert.deepEqual(one.user.messages, []);
});

test("the configuration can admit only the agents that were allowed", async () => {
  await edge.restart({ config: { agents: { admit: "allowed" } } });
  refused(await agent.requestConsent(), 403, "agent_blocked");
  assert.ok(
    (await list("agents", { status: "blocked" })).some((it) => it.client_id === agent.clientId),
  );
  await setStatus(agent, "allowed");
  ok(await (await establish()).send(), 201);
});
