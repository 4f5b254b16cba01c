// createElementsHandler, in front of a real edge.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createCompanyClient, createElementsHandler } from "vxp-relationship/company";
import { elementsHandler } from "../support/elements.js";
import { hostedCustomers } from "../support/hosted.js";
import { encode, ok, override, read, refused } from "../support/http.js";
import { unique } from "../support/setup.js";
import { startWorld } from "../support/world.js";

const SITE = "https://library.example";
const world = await startWorld({ config: { rate_limits: { code_misses_per_customer: 2 } } });
const { edge, company, establish } = world;
const { ask } = hostedCustomers(world);

/** Calls as the elements do, while `getCustomer` gives `customer`. A body makes it a POST. */
function browserOf(customer, options) {
  const handler = elementsHandler(edge, async () => customer, options);
  return async (path, body, headers, method = body === undefined ? "GET" : "POST") => {
    const usual = new Headers({
      "content-type": "application/json",
      "sec-fetch-site": "same-origin",
    });
    const init = { method, body: encode(body), headers: override(usual, headers) };
    return read(await handler(new Request(`${SITE}/any/where${path}`, init)));
  };
}

async function pending(signIn = (id) => id, options = {}) {
  const asked = await ask(options);
  const call = browserOf(signIn(asked.customer.id));
  const path = `/consents/${asked.device.user_code}`;
  const { view_id } = ok(await call(path));
  return { ...asked, call, path, approval: { approved: true, relationship: true, view_id } };
}

const evidenceOf = async (customer) =>
  ok(await company.get(`/customers/${customer}/consents`)).consents;

test("the customer and the evidence come from getCustomer, whatever the browser says", async () => {
  const evidence = { method: "passkey" };
  const { customer, call, path, approval, redeem } = await pending((id) => ({ id, evidence }));
  const other = unique("other");
  const claims = { customer_id: other, evidence: { method: "notary" } };
  const answer = await call(`${path}?customer_id=${other}`, { ...approval, ...claims });
  assert.deepEqual(Object.keys(ok(answer)), ["approved", "relationship"]);
  assert.equal(answer.headers.get("cache-control"), "no-store");
  assert.deepEqual((await evidenceOf(customer.id))[0].evidence, evidence);
  assert.deepEqual(await evidenceOf(other), []);
  assert.equal(ok(await redeem()).relationships.length, 1);
  refused(await call(path, approval), 409, "already_decided");
});

test("a numeric id is the same customer as its digits", async () => {
  const { call, path, approval } = await pending(() => 4021, { capability: false });
  ok(await call(path, approval));
  assert.deepEqual((await evidenceOf("4021"))[0].evidence, { method: "company_login" });
});

test("a code is found as typed, in the language asked for", async () => {
  const { call, device } = await pending();
  const path = `/consents/${encodeURIComponent(device.user_code.toLowerCase().replace("-", " "))}`;
  assert.equal(ok(await call(`${path}/?locale=es-CL`)).locale, "es");
  assert.equal(ok(await call(path, undefined, { "accept-language": "it, es;q=0.5" })).locale, "es");
});

test("nothing is decided for another site, a form, or nobody", async () => {
  const { call, path, approval, redeem } = await pending();
  for (const headers of [
    { "sec-fetch-site": "cross-site", origin: SITE },
    { "sec-fetch-site": "same-site" },
    { "sec-fetch-site": "none" },
    { "sec-fetch-site": null, origin: "https://other.example" },
    { "sec-fetch-site": null, origin: "null" },
  ]) {
    refused(await call(path, approval, headers), 403, "access_denied");
  }
  refused(await call(path, undefined, { "sec-fetch-site": "cross-site" }), 403, "access_denied");
  const asForm = { "sec-fetch-site": null, "content-type": "text/plain; application/json" };
  refused(await call(path, approval, asForm), 415, "invalid_request");
  for (const nobody of [null, undefined, ""]) {
    refused(await browserOf(nobody)(path, approval), 401, "sign_in_required");
  }
  refused(await redeem(), 400, "authorization_pending");
  ok(await call(path, approval, { "sec-fetch-site": null, origin: SITE }));
});

test("bad input is refused with its cause, and decides nothing", async () => {
  const { call, path, approval, redeem } = await pending();
  const wider = { limits: { max_per_day: 19 } };
  for (const [body, status, cause] of [
    ["{", 400, /not JSON/],
    ["null", 400, /view_id/],
    [{ ...approval, view_id: undefined }, 400, /view_id/],
    [{ ...approval, approved: "yes" }, 400, /approved/],
    [{ ...approval, relationship: wider }, 400, /max_per_day/],
    [{ ...approval, more: "x".repeat(20_000) }, 413, /16 KB/],
  ]) {
    refused(await call(path, body), status, "invalid_request", cause);
  }
  for (const code of ["", "%E0", "..."]) {
    refused(await call(`/consents/${code}`), 400, "invalid_request", /user code/);
  }
  refused(await call("/consents/..%2Fcustomers%2Fx%2Fconsents"), 404, "consent_not_found");
  refused(await call("/relationships", {}), 400, "invalid_request", /relationship_id/);
  refused(await call("/relationships", {}, {}, "DELETE"), 405, "method_not_allowed");
  refused(await call("/outbox"), 404, "not_found");
  refused(await redeem(), 400, "authorization_pending");
});

test("guesses are limited per customer", async () => {
  await edge.newWindow();
  const call = browserOf(unique("customer"));
  for (const code of ["BBBB-BBBB", "CCCC-CCCC"]) ok(await call(`/consents/${code}`), 404);
  const answer = await call("/consents/DDDD-DDDD");
  refused(answer, 429, "rate_limited");
  assert.ok(answer.headers.get("retry-after") > 0);
});

test("a person revokes their own, and gets the new view", async () => {
  const { customer, id, path, decided } = await establish();
  const [own, other] = [browserOf(customer), browserOf(unique("other"))];
  const { delegation_id } = decided;
  assert.deepEqual(ok(await other(`/relationships?customer_id=${customer}`)).agents, []);
  refused(await other("/relationships", { relationship_id: id }), 404, "relationship_not_found");
  refused(await other("/relationships", { delegation_id }), 404, "delegation_not_found");

  const statusAfter = async (body) => ok(await own("/relationships", body)).agents[0].status;
  assert.equal(await statusAfter({ relationship_id: id }), "Contact off");
  assert.equal(await statusAfter({ delegation_id }), "Disconnected");
  assert.equal(ok(await company.get(path)).revoked.by, "usuario");
});

test("the company's own mistakes go to its log, not to the browser", async () => {
  const errors = [];
  const onError = (error) => errors.push(error.message);
  const client = createCompanyClient({ issuer: edge.issuer, apiKey: "not-the-key" });
  refused(await browserOf("a", { client, onError })("/relationships"), 502, "server_error", /log$/);
  const misnamed = browserOf({ customerId: "a" }, { onError });
  refused(await misnamed("/relationships"), 500, "server_error", /log$/);
  assert.match(errors.join("\n"), /^invalid_api_key.*\ngetCustomer must give/);
  assert.throws(() => createElementsHandler({ client }), /getCustomer/);
});
