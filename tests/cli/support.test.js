import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "../support/eventually.js";
import { atOnce, ok, refused } from "../support/http.js";
import { serve } from "../support/server.js";
import { QUESTION } from "../support/setup.js";
import { startWorld } from "../support/world.js";
import { exited, newFolder, withBomAndCrlf } from "./vxp.js";

const { edge, backend, company, establish, outbox } = await startWorld({
  config: { ceilings: { max_per_day: 200 } },
});
const KEY = edge.secrets.VXP_API_KEYS;
const project = newFolder({
  "vxp.config.json": withBomAndCrlf(JSON.stringify(edge.config, null, 2)),
  ".prod.vars": withBomAndCrlf(`VXP_API_KEYS="${KEY}, ${"k".repeat(32)}"\n`),
});
const vxp = (...args) => project.vxp(args);
const json = async (...args) => JSON.parse(exited(await vxp(...args, "--json"), 0));

test("a customer's relationships are listed and revoked", async () => {
  const { customer, id, user } = await establish({ limits: { max_per_day: 2 } });
  const second = await establish({ customer, user: await user.agent.user() });
  exited(await vxp("relationships", customer), 0, /state +active/, /2 a day, 2 left/);
  exited(await vxp("revoke", id), 0, /revoked by the company/);
  assert.equal(ok(await company.get(second.path)).state, "active");
  exited(await vxp("revoke", "--all", customer), 0);
  refused(await second.send(), 403, "relationship_revoked");

  exited(await vxp("relationships", "nobody/ñ?"), 0, /no relationships/);
  exited(await vxp("revoke", customer), 1, /relationship_not_found/);
  exited(await vxp("ask", customer), 1, /relationship_revoked/);
});

test("a test question is delivered, and waited for", async () => {
  const { customer, user } = await establish();
  const waiting = vxp("ask", customer, "--wait");
  const { claims } = await eventually(() => user.messages[0]);
  ok(await user.reply(claims, "keep"));
  exited(await waiting, 0, /question +answered: keep/, /receipt +eyJ/);
  const ended = await backend.next("question.ended", { customer_id: customer });
  assert.partialDeepStrictEqual(ended, { action: QUESTION, metadata: { test: true } });

  user.inbox = () => new Response(null, { status: 404 });
  exited(await vxp("ask", customer), 1, /failed: inbox_refused/);
});

test("the outbox shows each attempt, and others' text stays text", async () => {
  const { user, id, send } = await establish();
  user.inbox = (_, count) => new Response(null, { status: count === 1 ? 503 : 202 });
  const summary = "Ñandú \x1b[2J\x9b\u202e\nout_forged";
  const sent = ok(await send({ summary }), 201);
  await outbox(sent, ({ delivery }) => delivery === "entregado");

  const text = exited(await vxp("outbox", id), 0, /attempt 1 .* HTTP 503/, /attempt 2 .* HTTP 202/);
  assert.ok(text.includes("Ñandú \\u001b[2J\\u009b\\u202e\\u000aout_forged"), text);
  const printed = exited(await vxp("outbox", sent.outbox_id, "--json"), 0);
  assert.doesNotMatch(printed, /[\x9b\u202e]/);
  assert.equal(JSON.parse(printed).outbox[0].content.summary, summary);
});

test("an outbox and an export longer than a page come whole, and erasure needs --yes", async () => {
  const { customer, id, send } = await establish({ limits: { max_per_day: 200 } });
  await atOnce(101, () => send());
  assert.equal((await json("outbox", id)).outbox.length, 101);
  exited(await vxp("erase", customer), 2, /add --yes/);
  const { records } = await json("export", customer);
  assert.equal(records.filter(({ type }) => type === "outbox").length, 101);
  exited(await vxp("erase", customer, "--yes"), 0);
  assert.deepEqual((await json("export", customer)).records, []);
});

test("a customer's id is taken as typed, and the edge's own ids as pasted", async () => {
  const padded = await establish({ customer: "C-17  " });
  const plain = await establish({ customer: "C-17" });
  const listed = exited(await vxp("relationships", "C-17  "), 0, /"C-17  " .* white space/);
  assert.ok(listed.includes(padded.id), listed);
  exited(await vxp("revoke", "--all", "C-17  "), 0, /revoked by the company/);
  exited(await vxp("erase", "C-17  ", "--yes"), 0, /Erased/);
  refused(await company.get(padded.path), 404, "relationship_not_found");
  assert.equal(ok(await company.get(plain.path)).state, "active");
  exited(await vxp("revoke", ` ${plain.id}\r`), 0, /revoked by the company/);
});

test("erasing or revoking what is not there is not reported as done", async () => {
  const { customer } = await establish();
  exited(await vxp("revoke", "--all", `${customer}x`), 1, /no relationships/);
  exited(await vxp("erase", `${customer} `, "--yes"), 1, /nothing to erase/);
  assert.deepEqual(await json("erase", customer, "--yes"), { customer_id: customer, erased: true });
  const again = exited(await vxp("erase", customer, "--yes", "--json"), 1);
  assert.deepEqual(JSON.parse(again), { customer_id: customer, erased: false });
  exited(await vxp("export", customer), 0, /holds nothing about/);
});

test("an erasure is judged by what is left, and a failed read does not prevent it", async (t) => {
  const calls = [];
  const stubborn = await serve(({ method }) => {
    if (calls.push(method) === 1) return new Response(null, { status: 500 });
    return Response.json({ erased: true, records: [{ type: "consent" }], next: null });
  });
  t.after(stubborn.close);
  const flags = ["--yes", "--issuer", stubborn.url, "--secrets", ".prod.vars"];
  exited(await vxp("erase", "someone", ...flags), 1, /still holds/);
  assert.deepEqual(calls, ["GET", "DELETE", "GET"]);
});

test("events that the backend did not take are listed and replayed", async () => {
  const down = () => new Response(null, { status: 500 });
  exited(await vxp("health"), 0, /backend +ok/);
  Object.assign(backend.on, { "relationship.created": down, "health.checked": down });
  exited(await vxp("health"), 1, /backend +failed/);
  const { customer, id } = await establish();
  const listed = exited(await vxp("events", customer), 0, /relationship\.created/, new RegExp(id));
  exited(await vxp("replay", listed.split("\n")[0]), 0, /again: 1/);
  exited(await vxp("replay", "--all", customer), 0, /again: 1/);

  delete backend.on["relationship.created"];
  await eventually(async () => (await json("events", customer)).events.length === 0);
  exited(await vxp("replay", "evt_unknown"), 1, /event_not_found/);
});

test("away from the project, the edge and the key come from the environment", async () => {
  const list = (env, ...flags) => newFolder().vxp(["relationships", "someone", ...flags], { env });
  exited(await list({ VXP_ISSUER: `${edge.issuer}/`, VXP_API_KEY: ` ${KEY}\r\n` }), 0);
  exited(await list({ VXP_API_KEY: "wrong" }, "--issuer", edge.issuer), 1, /invalid_api_key/);
  exited(await list({}), 2, /--issuer or VXP_ISSUER/);
  exited(
    await list({ VXP_API_KEY: KEY }, "--issuer", "ftp://127.0.0.1"),
    2,
    /must be an https URL/,
  );
});

test("the project's key goes to no other issuer, and one out of reach is named", async (t) => {
  let hits = 0;
  const other = await serve(() => (hits++, Response.error()));
  t.after(other.close);
  const args = ["relationships", "someone", "--issuer", other.url];
  exited(await vxp(...args), 2, /give the API key/);
  assert.equal(hits, 0);
  exited(await vxp(...args, "--secrets", ".prod.vars"), 2, /could not reach http:\/\/127/);
});
