// What a backup brings back, and what it must not.

import assert from "node:assert/strict";
import {
  appendFileSync,
  cpSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { test } from "node:test";
import { exited } from "../cli/vxp.js";
import { eventually } from "../support/eventually.js";
import { accept, askToExtend, lending } from "../support/history.js";
import { atOnce, ok, refused } from "../support/http.js";
import { unique } from "../support/setup.js";
import { startWorld } from "../support/world.js";
import { ServedEdge } from "./served.js";

const { edge, backend, company, approve, establish, outbox } = await startWorld({
  Runtime: ServedEdge,
});
const { path, read, write } = edge.project;
Object.assign(backend.on, lending);

async function backUp() {
  const file = unique("backup");
  exited(await edge.vxp("backup", file), 0, /Wrote .*: \d+ objects/);
  return file;
}

async function restore(file) {
  await edge.run.kill();
  exited(await edge.vxp("restore", file), 0, /will replay .*data\.journal/);
}

async function restoreAndServe(file) {
  await restore(file);
  await edge.start();
}

test("a revocation after the backup holds, whoever made it, and the rest goes on", async () => {
  const [byCompany, byAgent, untouched] = await atOnce(3, () => establish());
  const question = ok(await untouched.send(), 201);
  const file = await backUp();
  assert.equal(statSync(path(file)).mode & 0o777, 0o600);
  ok(await company.delete(byCompany.path));
  ok(await byAgent.user.agent.revoke(byAgent.tokens.refresh_token));
  await restoreAndServe(file);

  for (const link of [byCompany, byAgent]) {
    refused(await link.send(), 403, "relationship_revoked");
    assert.deepEqual(link.user.messages, []);
  }
  assert.equal(ok(await company.get(byAgent.path)).revoked.by, "agente");
  ok(await untouched.user.reply(question, "keep"));
});

test("a message that waited in the backup is not sent once its relationship was revoked", async () => {
  const [revoked, kept] = await atOnce(2, () => establish());
  for (const { user } of [revoked, kept]) user.inbox = () => new Response(null, { status: 503 });
  const [stopped, waiting] = [ok(await revoked.send(), 201), ok(await kept.send(), 201)];
  const file = await backUp();
  ok(await company.delete(revoked.path));
  await restore(file);
  const before = revoked.user.messages.length;
  for (const { user } of [revoked, kept]) user.inbox = () => new Response(null, { status: 202 });
  await edge.start();

  // Nothing calls the customer's object, so it is the restored alarm that delivers.
  const attempts = kept.user.messages.length;
  await eventually(() => kept.user.messages.length > attempts || edge.run.code);
  await outbox(waiting, ({ delivery }) => delivery === "entregado");
  assert.equal((await outbox(stopped)).failure.code, "relationship_revoked");
  assert.equal(revoked.user.messages.length, before);
});

test("an approval in the backup, since redeemed and revoked, cannot be redeemed again", async () => {
  const { user, device } = await approve();
  const file = await backUp();
  const [{ relationship_id }] = ok(await user.redeem(device)).relationships;
  ok(await company.delete(`/relationships/${relationship_id}`));
  await restoreAndServe(file);
  assert.equal((await user.redeem(device)).status, 400);
});

test("an erased customer stays erased, and the journal does not name them", async () => {
  const { customer, send } = await establish();
  const listed = async () => ok(await company.get(`/outbox?customer_id=${customer}`)).outbox;
  ok(await send(), 201);
  await eventually(async () => (await listed()).length === 1);
  const file = await backUp();
  ok(await company.delete(`/customers/${customer}`));
  await restoreAndServe(file);

  assert.deepEqual(ok(await company.get(`/customers/${customer}/export`)).records, []);
  assert.deepEqual(await listed(), []);
  assert.match(read("data.journal"), /customer_erased/);
  assert.ok(!read("data.journal").includes(customer));
});

test("a customer who came back after an erasure outlives a replay of it", async () => {
  const { customer } = await establish();
  ok(await company.delete(`/customers/${customer}`));
  const again = await establish({ customer });
  await edge.run.kill();
  await edge.start();
  assert.match(edge.run.output, /Replayed/);
  ok(await again.send(), 201);
});

test("an operation that was executed after the backup is not executed again", async () => {
  const link = await establish({ capability: true });
  const proposed = ok(await askToExtend(link), 201);
  const file = await backUp();
  const { operation_id, state } = ok(await accept(link, proposed));
  assert.equal(state, "succeeded");
  await restoreAndServe(file);

  await accept(link, proposed);
  const operation = `/operations/${operation_id}`;
  assert.equal(ok(await company.get(operation)).waiting_for, "settlement");
  const settled = ok(await company.call("POST", `${operation}/settle`, { outcome: "succeeded" }));
  assert.equal(settled.state, "succeeded");
  assert.equal(backend.received("operation.execute", { operation_id }).length, 1);
});

test("a revoked key stays revoked", async () => {
  const made = ok(await company.call("POST", "/keys", { name: "Shop", scopes: ["read"] }), 201);
  const list = () =>
    company.call("GET", "/outbox", undefined, { authorization: `Bearer ${made.key}` });
  ok(await list());
  const file = await backUp();
  ok(await company.delete(`/keys/${made.key_id}`));
  await restoreAndServe(file);
  refused(await list(), 401, "invalid_api_key");
});

test("a plain copy of the folder that is put back is brought up to date too", async () => {
  const link = await establish();
  await edge.run.stop();
  cpSync(path("data"), path("copy"), { recursive: true });
  await edge.start();
  ok(await company.delete(link.path));
  await edge.run.stop();
  rmSync(path("data"), { recursive: true });
  renameSync(path("copy"), path("data"));
  // What a crash in the middle of a write leaves.
  appendFileSync(path("data.journal"), '{"type":"relationship_rev');
  await edge.start();
  refused(await link.send(), 403, "relationship_revoked");
  ok(await company.delete((await establish()).path));
  for (const line of read("data.journal").trimEnd().split("\n")) JSON.parse(line);
});

test("a backup under load holds every send that was answered before it began", async () => {
  const links = await atOnce(6, () => establish({ limits: { max_per_day: 20 } }));
  const earlier = await Promise.all(links.map(async ({ send }) => ok(await send(), 201)));
  const sending = links.map(async ({ send }) => {
    for (let count = 0; count < 15; count++) ok(await send(), 201);
  });
  const [file] = await Promise.all([backUp(), ...sending]);
  await restoreAndServe(file);
  for (const record of earlier) assert.equal((await outbox(record)).delivery, "entregado");
});

test("a damaged backup, another file and a folder in use change nothing", async () => {
  const link = await establish();
  const file = await backUp();
  exited(await edge.vxp("backup", file), 2, /exists, and a backup replaces nothing/);
  exited(await edge.vxp("restore", file), 2, /data is in use/);
  await edge.run.stop();
  const folders = readdirSync(path("data"));
  const bytes = readFileSync(path(file));
  write("short", bytes.subarray(0, bytes.length / 2));
  write(
    "altered",
    Buffer.from(bytes).fill(
      "x",
      bytes.indexOf("CREATE TABLE", 8192),
      bytes.indexOf("CREATE TABLE", 8192) + 6,
    ),
  );
  exited(await edge.vxp("restore", "short"), 2, /short: .*malformed/);
  exited(await edge.vxp("restore", "altered"), 2, /altered: the backup is damaged/);
  exited(await edge.vxp("restore", "wrangler.toml"), 2, /wrangler\.toml: .*not a/);
  exited(await edge.vxp("restore", "none"), 2, /none: there is no such file/);
  assert.deepEqual(readdirSync(path("data")), folders);
  await edge.start();
  ok(await link.send(), 201);
});

test("without its own journal, restored data is not served until the operator says so", async () => {
  const link = await establish();
  await restore(await backUp());
  const journal = read("data.journal");
  rmSync(path("data.journal"));
  exited(await edge.launch().close(), 2, /data\.journal is missing.*--no-journal/);
  write("data.journal", journal.slice(0, journal.indexOf("\n") + 1));
  exited(await edge.launch().close(), 2, /is older than this data/);
  write("data.journal", '{"vxp_journal":"another"}\n');
  exited(await edge.launch().close(), 2, /is not the journal of this data/);
  write("data.journal", `${journal}{"type":"of_a_later_release"}\n`);
  exited(await edge.launch().close(), 2, /an entry that this release cannot read/);
  exited(await edge.launch("--journal", "data/journal").close(), 2, /outside the data folder/);

  rmSync(path("data.journal"));
  await edge.start("--no-journal");
  assert.match(edge.run.output, /Warning: .* is missing/);
  ok(await link.send(), 201);
});
