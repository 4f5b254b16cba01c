import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "../support/eventually.js";
import { serve } from "../support/server.js";
import { temporaryFolder } from "../support/state-folder.js";
import { call, launch, orderStatus, owner, question, relate, startDemo } from "./demo.js";

async function allPortsClosed(demo) {
  const urls = [demo.announced.issuer, demo.page, demo.agent, demo.backend];
  const calls = await Promise.allSettled(urls.map((url) => call(url)));
  return calls.every(({ reason }) => reason?.cause?.code === "ECONNREFUSED");
}

test("started again on the same state, the demo has the same keys and data", async (t) => {
  const folder = temporaryFolder();
  const first = await startDemo(folder);
  t.after(() => first.stop());
  const issuer = `http://127.0.0.1:${first.port}`;
  assert.deepEqual(Object.keys(first.announced), [
    "issuer",
    "company_api",
    "company_key",
    "console",
    "mcp",
  ]);
  assert.equal(first.announced.issuer, issuer);
  assert.equal((await call(`http://localhost:${first.port}/.well-known/vxp.json`)).issuer, issuer);

  const keys = () =>
    Promise.all(
      [`${issuer}/keys/relationship`, `${first.agent}/jwks.json`].map((url) => call(url)),
    );
  const keysBefore = await keys();
  const link = await relate(first);
  const requests = `/relationships/${link.relationship.id}/requests`;
  for (const order of ["P-1042", "P-1043"]) {
    const sent = await first.company(requests, question(order), { "idempotency-key": order });
    assert.equal(sent.delivery, "entregado");
  }
  const [one, other] = (await owner(first)).links[0].messages;
  await owner(first, `/${link.id}/answer`, { message_id: one.id, decision: "bloquear" });
  await eventually(() => orderStatus(first, "P-1042") === "held");

  assert.equal(await first.stop("SIGINT"), 0);
  await eventually(() => allPortsClosed(first));

  const second = await startDemo(folder, first.port);
  t.after(() => second.stop());
  assert.deepEqual(second.announced, first.announced);
  assert.deepEqual(await keys(), keysBefore);
  assert.equal(orderStatus(second, "P-1042"), "held");
  assert.equal((await second.company(`/relationships/${link.relationship.id}`)).remaining, 3);
  await owner(second, `/${link.id}/answer`, { message_id: other.id, decision: "confirmar" });
  await eventually(() => orderStatus(second, "P-1043") === "confirmed");

  assert.equal(await second.stop("SIGTERM"), 0);
  await eventually(() => allPortsClosed(second));
});

test("with --issuer-path, the store's issuer has that path and the demo works", async (t) => {
  const demo = await startDemo(temporaryFolder(), undefined, ["--issuer-path", "/x/"]);
  t.after(() => demo.stop());
  const origin = `http://127.0.0.1:${demo.port}`;
  const issuer = `${origin}/x`;
  assert.partialDeepStrictEqual(demo.announced, { issuer, company_api: `${issuer}/company/v1` });
  assert.equal((await call(demo.discovery)).issuer, issuer);
  assert.equal((await call(`${origin}/.well-known/oauth-authorization-server/x`)).issuer, issuer);
  assert.equal((await call(`${demo.page}/scenes/store`)).issuer, issuer);
  for (const path of ["/relationships", "/assets/consent.js"]) {
    assert.equal((await call(issuer + path)).status, 200, path);
  }

  const link = await relate(demo);
  const send = (order) =>
    demo.company(`/relationships/${link.relationship.id}/requests`, question(order), {
      "idempotency-key": order,
    });
  assert.equal((await send("P-1042")).delivery, "entregado");
  const [message] = (await owner(demo)).links[0].messages;
  await owner(demo, `/${link.id}/answer`, { message_id: message.id, decision: "bloquear" });
  await eventually(() => orderStatus(demo, "P-1042") === "held");
  await owner(demo, `/${link.id}/revoke`, {});
  assert.equal((await send("P-1043")).error, "relationship_revoked");
});

test("a mistake on the command line is named, without a stack trace", async (t) => {
  const folder = temporaryFolder();
  const other = await serve(() => new Response());
  t.after(other.close);
  const busy = new URL(other.url).port;

  for (const [flags, message] of [
    [["--prot", "9000"], /Unknown option '--prot'[^]*Usage: npm start/],
    [["--port"], /--port.* missing/],
    [["--port", "80a"], /--port takes a number from 1 to 65526, not "80a"/],
    [["--port", "65535"], /--port takes a number/],
    [["--issuer-path", "/a/../b?c"], /--issuer-path takes a path such as \/vxp, not "\/a/],
    [["--port", busy, "--state", "state"], new RegExp(`Port ${busy}.* is in use`)],
  ]) {
    const run = launch(flags, folder);
    assert.equal(await run.ended, 1, run.output);
    assert.match(run.output, message);
    assert.doesNotMatch(run.output, /^\s+at /m);
  }
});
