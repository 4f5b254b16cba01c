// No timer dies. The tests' Worker gives alarms Cloudflare's clock, and few retries.

import assert from "node:assert/strict";
import { globSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { MINUTE, clock } from "../support/clock.js";
import { eventually } from "../support/eventually.js";
import { ok } from "../support/http.js";
import { standingClock } from "../support/standing-clock.js";
import { objectHolding, query, storedObjects } from "../support/storage.js";
import { startWorld } from "../support/world.js";

const { edge, backend, company, establish } = await startWorld();
const folder = edge.stateFolder;
const ended = ({ outbox_id }) => backend.next("question.ended", { outbox_id });

/** Stops the edge and leaves only one object, whose question has just come to its end. */
async function stopWithOpenQuestion() {
  await edge.restart({ maxAlarmDelayMs: 1000 });
  const relationship = await establish();
  await backend.next("relationship.created", { customer_id: relationship.customer });
  const question = ok(await relationship.send({ expires_in: 5 * MINUTE }), 201);
  await edge.kill();
  clock.offsetMs += 5 * MINUTE * 1000;
  const object = objectHolding(folder, question.outbox_id);
  for (const other of storedObjects(folder).filter(({ id }) => id !== object.id)) {
    query(folder, other, "DELETE FROM records");
  }
  forgetAlarms((file) => !file.includes("Customer"));
  edge.logs.length = 0;
  return { ...relationship, question, object };
}

/** Removes workerd's own list of alarms, as when the platform has given up on them. */
function forgetAlarms(isChosen = () => true) {
  const files = globSync("**/metadata.sqlite*", { cwd: folder }).filter(isChosen);
  assert.ok(files.length > 0);
  for (const file of files) rmSync(join(folder, file));
}

test("an alarm is set again after its handler has been terminated twice", async () => {
  const { question } = await stopWithOpenQuestion();
  await edge.start({ terminatedAlarms: 2, maxAlarmDelayMs: 500 });
  await ended(question);
});

test("a question that expires while the clock stands still sends its event", async () => {
  const environment = standingClock();
  Object.assign(process.env, environment);
  await edge.restart();
  for (const name of Object.keys(environment)) delete process.env[name];
  const { send } = await establish();
  const question = ok(await send({ expires_in: 1 }), 201);
  assert.equal((await ended(question)).question.state, "expired");
});

test("timers resume by themselves once a malformed secret is mended", async () => {
  const { question } = await stopWithOpenQuestion();
  await edge.start({ secrets: { VXP_SEALING_KEY: "malformed" }, maxAlarmDelayMs: 200 });
  const failures = () => edge.logs.filter((line) => line.includes("alarm_failed"));
  await eventually(() => failures().length > 7);
  assert.match(failures()[0], /VXP_SEALING_KEY/);
  await edge.restart();
  await ended(question);
});

test("an alarm outlives a trap in its handler", async () => {
  const { question } = await stopWithOpenQuestion();
  await edge.start({ panickingAlarms: 1, maxAlarmDelayMs: 500 });
  await edge.logged("alarm_failed", "did not finish");
  await ended(question);
});

test("an object that has lost its alarm sets it at the next call, even a read", async () => {
  const { question, path } = await stopWithOpenQuestion();
  forgetAlarms();
  await edge.start();
  ok(await company.get(path));
  await ended(question);
});

test("unreadable timers are kept, and stop neither the others nor an erasure", async () => {
  const { question, object, customer } = await stopWithOpenQuestion();
  const unreadable = [
    ['timer/000000000000001{"newer":"a"}', '{"due":1,"job":{"newer":"a"}}'],
    ['timer/000000000000002"sweep"/newer', '{"due":2,"job":"sweep"}'],
    ["timer/newer", "not JSON"],
  ];
  for (const row of unreadable) query(folder, object, "INSERT INTO records VALUES (?, ?)", ...row);
  await edge.start();
  await ended(question);
  await edge.kill();
  assert.equal(edge.logs.filter((line) => line.includes("timer_unreadable")).length, 2);
  const kept = () => query(folder, object, "SELECT * FROM records WHERE key LIKE 'timer/%newer%'");
  assert.equal(kept().length, unreadable.length);

  await edge.start();
  ok(await company.delete(`/customers/${customer}`));
  await edge.kill();
  assert.deepEqual(kept(), []);
});

test("a migration that fails halfway is undone", async () => {
  const { object, path } = await stopWithOpenQuestion();
  query(folder, object, "UPDATE schema SET version = 0");
  await edge.start({ failingMigration: true });
  assert.equal((await company.get(path)).status, 500);
  await edge.kill();
  assert.deepEqual(query(folder, object, "SELECT 1 FROM sqlite_master WHERE name = 'halfway'"), []);
});
