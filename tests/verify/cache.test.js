// The key cache as time passes, on a mock clock.

import assert from "node:assert/strict";
import { test } from "node:test";
import { verifyReceipt } from "vxp-relationship/verify";
import { MockCompany, newKey } from "./company.js";

async function warmCompany(t) {
  t.mock.timers.enable({ apis: ["Date"], now: Date.now() });
  const company = await MockCompany.start(t);
  const verify = async (key) =>
    verifyReceipt(await company.sign("receipt", { key }), company.options());
  assert.equal((await verify()).valid, true);
  return { company, verify, wait: (seconds) => t.mock.timers.tick(seconds * 1000) };
}

test("a withdrawn key stops counting after five minutes", async (t) => {
  const { company, verify, wait } = await warmCompany(t);
  company.jwks.keys = [];
  wait(299);
  assert.equal((await verify()).valid, true);
  wait(1);
  assert.equal((await verify()).error, "unknown_key");
  assert.equal(company.keyFetches, 2);
});

test("a new key is found a minute after the last refetch", async (t) => {
  const { company, verify, wait } = await warmCompany(t);
  const key = await newKey();
  assert.equal((await verify(key)).error, "unknown_key");
  company.jwks.keys.push(key.jwk);
  wait(59);
  assert.equal((await verify(key)).error, "unknown_key");
  wait(1);
  assert.equal((await verify(key)).valid, true);
});

test("in an outage, known keys serve for an hour with one attempt a minute", async (t) => {
  const { company, verify, wait } = await warmCompany(t);
  company.outage = () => new Response(null, { status: 503 });
  wait(300);
  assert.deepEqual([(await verify()).valid, (await verify()).valid], [true, true]);
  await assert.rejects(verify(await newKey()), { code: "keys_unavailable" });
  assert.equal(company.keyFetches, 2);
  wait(60);
  assert.deepEqual([(await verify()).valid, company.keyFetches], [true, 3]);
  wait(3240);
  await assert.rejects(verify(), { code: "keys_unavailable" });
});

test("a key taken out of the caller's jwks stops counting", async (t) => {
  const company = await MockCompany.start(t);
  const [jws, options] = [await company.sign("receipt"), company.options({ jwks: company.jwks })];
  assert.equal((await verifyReceipt(jws, options)).valid, true);
  company.jwks.keys.pop();
  assert.equal((await verifyReceipt(jws, options)).error, "unknown_key");
});

test("a company that never answers is given up on", async (t) => {
  const company = await MockCompany.start(t);
  company.outage = () => new Promise(() => {});
  const verdict = verifyReceipt(await company.sign("receipt"), company.options());
  await assert.rejects(verdict, { code: "keys_unavailable", reason: "timeout" });
});
