// A write fails in the middle of a step, as on a full disk. A trigger in the customers' own
// databases refuses it.

import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { test } from "node:test";
import { relationshipEntry } from "../support/agent.js";
import { ok, refused } from "../support/http.js";
import { LATER, startOperations } from "./world.js";

const { edge, company, agent, link } = await startOperations();

async function restartAfter(sql) {
  await edge.kill();
  for (const file of globSync(join(edge.stateFolder, "**/*Customer*/*.sqlite"))) {
    using database = new DatabaseSync(file);
    const hasRecords = database.prepare("SELECT 1 FROM sqlite_master WHERE name = 'records'").get();
    if (hasRecords) database.exec(sql);
  }
  await edge.start();
}

/** Asserts that `call` fails while no record whose key and value match `pattern` can be written. */
async function failsWithout(pattern, call) {
  await restartAfter(`CREATE TRIGGER fault BEFORE INSERT ON records
    WHEN NEW.key || NEW.value LIKE '${pattern}' BEGIN SELECT RAISE(ABORT, 'disk is full'); END`);
  const answer = await call();
  await restartAfter("DROP TRIGGER IF EXISTS fault");
  refused(answer, 500, "server_error");
}

test("invariant 1: a request whose last write fails is not charged, recorded or sent", async () => {
  const { user, path, send, remaining } = await link();
  const key = { "idempotency-key": "once" };
  await failsWithout("idempotency/%", () => send({}, key));
  const { outbox } = ok(await company.get(`${path}/outbox`));
  assert.deepEqual([await remaining(), outbox, user.messages], [20, [], []]);
  ok(await send({}, key), 201);
});

test("invariant 2: a decision that its customer could not store is copied when it is redeemed", async () => {
  const { user, customer } = await link();
  const device = ok(await agent.requestConsent([relationshipEntry()]));
  await failsWithout("delegation/%", () => company.decide(device.user_code, customer));
  assert.equal(ok(await user.redeem(device)).relationships[0].state, "active");
});

test("invariant 4: nothing is executed unless its mark is stored", async () => {
  const { loan, propose, accept, read } = await link();
  const view = await propose();
  await failsWithout("operation/%execution_started%", () => accept(view));
  assert.deepEqual([ok(await read(view)).state, loan.executions()], ["proposed", 0]);
  assert.deepEqual([ok(await accept(view)).state, loan.executions()], ["succeeded", 1]);
});

test("invariant 4: an execution whose answer could not be stored is settled by reading", async () => {
  const { loan, propose, accept, reaches, audit } = await link();
  const view = await propose();
  await failsWithout('operation/%"acknowledged":true%', () => accept(view));
  ok(await accept(view));
  await reaches(view, "succeeded");
  assert.match((await audit(view)).kinds, /execution outcome read_back correction$/);
  assert.deepEqual([loan.executions(), loan.due], [1, LATER]);
});
