import assert from "node:assert/strict";
import { test } from "node:test";
import { HOUR, MINUTE } from "../support/clock.js";
import { Visitor, hostedCustomers } from "../support/hosted.js";
import { ok, refused, request } from "../support/http.js";
import { NOTICE } from "../support/setup.js";
import { startWorld } from "../support/world.js";

const world = await startWorld();
const { edge, backend, company, newAgent } = world;
const { ask, newCustomer } = hostedCustomers(world);

const APPROVE_ALL = { decision: "approve", relationship: "on" };

async function signedIn(options) {
  const [asked, person] = [await ask(options), new Visitor()];
  return { ...asked, person, page: await person.signIn(asked.link, asked.customer) };
}

test("a person types the code, signs in, reads the request and approves it", async () => {
  const { customer, device, redeem } = await ask({ limits: { duration_seconds: HOUR } });
  const person = new Visitor();
  assert.match(ok(await person.open(device.verification_uri)), /name="user_code"/);

  const user_code = ` ${device.user_code.toLowerCase().replace("-", " – ")} `;
  const link = `${device.verification_uri}?${new URLSearchParams({ user_code })}`;
  ok(await person.askForCode(link, customer.phone.replace(/(\+56)(9)/, "($1) $2 ")));
  const sent = await backend.next("code.send", { customer_id: customer.id });
  assert.deepEqual(sent.contact, { kind: "phone", value: customer.phone });
  assert.match(sent.message, new RegExp(`^${sent.code} is your Alder Library code`));

  const page = ok(await person.submit({ code: sent.code.replace(/\d{3}/, "$& ") }));
  for (const text of ["Juniper", "Middlemarch", device.user_code, ">1 hour<", ">3 messages<"]) {
    assert.ok(page.includes(text), text);
  }
  assert.match(ok(await person.submit(APPROVE_ALL)), /Alder Library may contact your agent/);
  assert.equal(ok(await redeem()).relationships.length, 1);
  assert.match((await person.open(link)).body, /already answered/);
  assert.ok(!edge.logs.some((line) => line.includes(sent.code) || line.includes(customer.phone)));
});

test("R3: unchecked, the capability is granted and no relationship exists", async () => {
  const { person, redeem } = await signedIn();
  assert.match(ok(await person.submit({ decision: "approve" })), /did not allow Alder Library/);
  const tokens = ok(await redeem());
  assert.equal(tokens.authorization_details.length, 1);
  assert.deepEqual(tokens.relationships ?? [], []);
});

test("a denial wins over the checkbox", async () => {
  const { person, redeem } = await signedIn();
  assert.match(ok(await person.submit({ ...APPROVE_ALL, decision: "deny" })), /Denied/);
  refused(await redeem(), 400, "access_denied");
});

test("the person may allow less, never more and never nothing", async () => {
  const { person, redeem } = await signedIn({ capability: false });
  assert.match(ok(await person.submit({ decision: "approve" }), 400), /role="alert">Check the box/);
  for (const max_per_day of ["4", "0", "many", "1e99"]) {
    ok(await person.submit({ ...APPROVE_ALL, max_per_day }), 400);
  }
  ok(await person.submit({ consent: "{" }), 400);
  ok(await person.submit({ ...APPROVE_ALL, action: NOTICE, max_per_day: "1" }));
  const [{ actions, limits }] = ok(await redeem()).relationships;
  assert.deepEqual({ actions, limits }, { actions: [NOTICE], limits: { max_per_day: 1 } });
});

test("a view that changed is shown again before it counts", async (t) => {
  const { person, redeem } = await signedIn();
  t.mock.method(backend.on, "resource.describe", () => ({ description: "Emma, due today" }));
  const page = ok(await person.submit(APPROVE_ALL), 409);
  assert.match(page, /Emma, due today.*role="alert">This request changed/s);
  ok(await person.submit(APPROVE_ALL));
  ok(await redeem());
});

test("someone else's resource is not shown, and the right account can still approve", async () => {
  const { link, customer, redeem } = await ask();
  const person = new Visitor();
  const page = (await person.signIn(link, newCustomer())).body;
  assert.match(page, /not for this account/);
  assert.doesNotMatch(page, /Middlemarch|name="decision"/);
  refused(await redeem(), 400, "authorization_pending");
  await person.signIn(`${link}&restart=1`, customer);
  ok(await person.submit(APPROVE_ALL));
  ok(await redeem());
});

test("the language follows the link, then the browser, through to the message", async () => {
  const { link, customer } = await ask();
  const headers = { "accept-language": "it, es-CL;q=0.9, en;q=0.8" };
  const person = new Visitor();
  assert.match(ok(await person.open(`${link}&locale=en`, { headers })), /<html lang="en"/);
  assert.match(ok(await person.open(link, { headers })), /<html lang="es"/);
  await person.submit({ contact: customer.email });
  const page = ok(await person.submit({ code: await customer.code() }));
  assert.match(customer.sent()[0].data.message, /es tu código/);
  assert.match(page, /30 días, hasta el \d+ \p{L}+ 20\d\d/u);
});

test("every page refuses framing and caching", async () => {
  const { page, device } = await signedIn();
  const unknown = await request(`${device.verification_uri}?user_code=%22%3E%3Cscript%3E%ff`);
  assert.doesNotMatch(ok(unknown, 404), /"><script>/);
  for (const { headers } of [page, unknown, await request(device.verification_uri)]) {
    assert.match(headers.get("content-security-policy"), /frame-ancestors 'none'/);
    assert.equal(headers.get("cache-control"), "no-store");
  }
});

test("a post from another site, or without its token, is refused", async () => {
  const { person, link, redeem } = await signedIn();
  const other = new Visitor();
  await other.open(link);
  for (const [fields, headers] of [
    [{}, { "sec-fetch-site": "cross-site" }],
    [{}, { "sec-fetch-site": "same-site" }],
    [{}, { origin: "https://agent.example" }],
    [{}, { cookie: null }],
    [{ csrf: null }],
    [{ csrf: other.hidden.csrf }],
  ]) {
    ok(await person.submit({ decision: "deny", ...fields }, headers), 403);
  }
  ok(await person.submit(APPROVE_ALL, { origin: "null", "sec-fetch-site": "same-origin" }));
  ok(await redeem());
});

test("an agent's name stays inert, bounded text beside its host", async () => {
  const agent = await newAgent();
  agent.document.client_name = `<img src=x>\u202e"${"n".repeat(150)}`;
  const { page } = await signedIn({ agent });
  const [, name, host] = page.body.match(/"agent-name">(.*?)<\/bdi> <bdi[^>]*>(.*?)</);
  assert.equal(name, `&lt;img src=x&gt;&quot;${"n".repeat(47)}…`);
  assert.equal(host, new URL(agent.url).host);
  assert.doesNotMatch(page.body, /<img|\u202e/);
});

test("a backend that is down gives a page to try again from", async (t) => {
  const { link, customer } = await ask();
  const person = new Visitor();
  const down = t.mock.method(backend.on, "customers.find", () => Response.error());
  assert.match(ok(await person.askForCode(link, customer.email), 502), /Something failed/);
  down.mock.restore();
  assert.match(ok(await person.signIn(link, customer)), /name="decision"/);
});

test("a request that expires while it is read says so and grants nothing", async () => {
  const { person, device, customer } = await signedIn();
  await edge.advance(10 * MINUTE + 1);
  assert.match((await person.submit(APPROVE_ALL)).body, /has expired/);
  assert.equal(ok(await company.view(device.user_code, customer.id)).status, "expired");
});

test("with consent_url, the hosted link leads to the company's page and takes no post", async () => {
  await edge.restart({ config: { consent_url: "https://library.example/agents?from=vxp" } });
  const { link, device } = await ask();
  const location = async (url) => (await request(url)).headers.get("location");
  const page = "https://library.example/agents?from=vxp";
  assert.equal(await location(link), `${page}&user_code=${device.user_code}`);
  assert.equal(await location(device.verification_uri), page);
  assert.equal((await request(link, { method: "POST", body: "contact=1234567" })).status, 303);
});

test("a bad time zone or language tag is named at start", async () => {
  for (const [config, field] of [
    [{ company: { name: "Alder", time_zone: "Mars/Olympus" } }, "company.time_zone"],
    [{ languages: { pt_BR: {} } }, "languages.pt_BR"],
  ]) {
    const failure = await edge.restart({ config }).then(() => "", String);
    assert.ok(
      [failure, ...edge.logs].some((line) => line.includes(field)),
      field,
    );
  }
});
