// Whoever holds only the link and the user code cannot see personal data, decide, or use up the
// person's attempts. And nothing tells whether a phone or email is a customer's.

import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "../support/eventually.js";
import { Visitor, hostedCustomers } from "../support/hosted.js";
import { atOnce, ok, refused } from "../support/http.js";
import { unique } from "../support/setup.js";
import { startWorld } from "../support/world.js";

const LIMITS = {
  code_misses_per_visitor: 3,
  sends_per_contact: 2,
  sends_per_consent: 3,
  sends_per_visitor: 4,
  guesses_per_visitor: 25,
};
const world = await startWorld({ config: { rate_limits: LIMITS } });
await world.edge.newWindow();
const { ask, newCustomer, directory } = hostedCustomers(world);

const ACCOUNT_PAGE = `${world.edge.issuer}/relationships`;
const SIGNED_IN = /No agent is connected/;
const DECISION_FORM = /name="decision"/;
const stranger = () => `${unique("stranger")}@example.com`;
const otherThan = (code) => String((Number(code) + 1) % 1e6).padStart(6, "0");
const statuses = (pages) => pages.map(({ status }) => status).toSorted();

/** A send that was wrongly started earlier would have arrived before this one. */
async function laterSendArrives() {
  const { link, customer } = await ask();
  await new Visitor().signIn(link, customer);
}

test("the link shows nothing personal and decides nothing, even after the person signs in", async () => {
  const { link, customer, redeem } = await ask();
  const [person, holder] = [new Visitor(), new Visitor()];
  await person.signIn(link, customer);

  const pages = [await holder.open(link)];
  const decision = { decision: "approve", relationship: "on", view_id: person.hidden.view_id };
  pages.push(await holder.submit(decision));
  pages.push(await holder.submit({ code: await customer.code() }));
  await holder.submit({ contact: stranger() });
  pages.push(await holder.submit({ code: await customer.code() }), await holder.submit(decision));
  holder.cookies.set(...[...person.cookies].find(([name]) => name.startsWith("vxp_sign_in")));
  pages.push(await holder.open(link), await holder.submit(decision));

  for (const { body } of pages) assert.doesNotMatch(body, /Middlemarch|customer-|name="decision"/);
  refused(await redeem(), 400, "authorization_pending");
});

test("a sign-in for one request does not open another", async () => {
  const [first, second, person] = [await ask(), await ask({ capability: false }), new Visitor()];
  assert.match(ok(await person.signIn(first.link, first.customer)), DECISION_FORM);
  assert.match(ok(await person.open(second.link)), /name="contact"/);
});

test("the link's holder cannot use up the person's sends or tries", async () => {
  const { link, customer } = await ask();
  const person = new Visitor();
  await atOnce(2 * LIMITS.sends_per_consent, () => new Visitor().askForCode(link, stranger()));
  await person.askForCode(link, customer.email);
  const holder = new Visitor();
  await holder.askForCode(link, stranger());
  await atOnce(10, () => holder.submit({ code: "000000" }));
  assert.match(ok(await person.submit({ code: await customer.code() })), DECISION_FORM);
});

test("a customer, a stranger and a shared contact get the same answer, and one gets a code", async () => {
  const { link, customer } = await ask();
  const [shared, partner] = [stranger(), newCustomer()];
  directory.set(shared, [partner.id, unique("customer")]);
  const seen = [];
  for (const contact of [stranger(), shared, customer.email]) {
    const visitor = new Visitor();
    const pages = [await visitor.askForCode(link, contact)];
    pages.push(
      await visitor.submit({
        code: otherThan(contact === customer.email ? await customer.code() : 0),
      }),
    );
    seen.push({
      pages: pages.map(({ status, body }) => [
        status,
        body.replace(visitor.hidden.csrf, "").replace(contact, ""),
      ]),
      cookies: [...visitor.cookies].map(([name, value]) => [name, value.length]),
    });
  }
  assert.deepEqual(seen[0], seen[2]);
  assert.deepEqual(seen[1], seen[2]);
  assert.deepEqual([partner.sent().length, customer.sent().length], [0, 1]);
});

test("the page does not wait for the code to be sent", async () => {
  const { link, customer } = await ask();
  const held = Promise.withResolvers();
  world.backend.on["code.send"] = () => held.promise;
  assert.match(ok(await new Visitor().askForCode(link, customer.email)), /name="code"/);
  await customer.code();
  held.resolve();
});

test("a code allows five tries, however fast they come", async () => {
  const { link, customer } = await ask();
  const person = new Visitor();
  await person.askForCode(link, customer.email);
  const code = await customer.code();
  assert.match(ok(await person.submit({ code: "12" }), 400), /Enter the six digits/);
  const pages = await atOnce(12, () => person.submit({ code: otherThan(code) }));
  assert.equal(pages.filter(({ body }) => body.includes("is not right")).length, 5);
  assert.match((await person.submit({ code })).body, /can no longer be used/);
});

test("after signing out, neither the cookie nor the code signs in again", async () => {
  const [customer, person] = [newCustomer(), new Visitor()];
  await person.askForCode(ACCOUNT_PAGE, customer.email);
  const [challenged, code] = [new Map(person.cookies), await customer.code()];
  assert.match(ok(await person.submit({ code })), SIGNED_IN);
  const signedIn = new Map(person.cookies);
  await person.submit({ sign_out: "" });
  person.cookies = signedIn;
  assert.match(ok(await person.open(ACCOUNT_PAGE)), /name="contact"/);
  person.cookies = challenged;
  assert.match((await person.submit({ code })).body, /can no longer be used/);
});

test("past a contact's limit nothing is sent, and customers and strangers are not told", async () => {
  const { link, customer } = await ask();
  for (const contact of [customer.email, stranger()]) {
    const pages = await atOnce(3, () => new Visitor().askForCode(link, contact));
    assert.deepEqual(statuses(pages), [200, 200, 200]);
  }
  await laterSendArrives();
  assert.equal(customer.sent().length, LIMITS.sends_per_contact);
});

test("past a request's limit no code is sent again, but each person gets a first", async () => {
  const { link } = await ask();
  const people = [newCustomer(), newCustomer(), newCustomer()];
  for (const { email } of people.flatMap((person) => [person, person])) {
    ok(await new Visitor().askForCode(link, email));
  }
  await laterSendArrives();
  assert.deepEqual(
    people.map((it) => it.sent().length),
    [2, 1, 1],
  );
});

const newestCode = (customer) => customer.sent().at(-1).data.code;

/** Asks for the customer's code from a new address, and spends all of its tries. */
async function guessWrong(customer, visitor = new Visitor()) {
  await visitor.askForCode(ACCOUNT_PAGE, customer.email);
  const code = otherThan((await eventually(() => customer.sent()[0])).data.code);
  await atOnce(5, () => visitor.submit({ code }));
}

test("strangers' requests and guesses leave the person a code that works, each time", async () => {
  const customer = newCustomer();
  for (let round = 0; round < 2; round++) {
    await atOnce(4, () => guessWrong(customer));
    const persistent = new Visitor();
    for (let again = 0; again < 4; again++) await guessWrong(customer, persistent);
    const person = new Visitor();
    ok(await person.askForCode(ACCOUNT_PAGE, customer.email));
    assert.match(ok(await person.submit({ code: newestCode(customer) })), SIGNED_IN);
  }
  assert.equal(customer.sent().length, 2 * LIMITS.sends_per_contact);
});

test("guesses are capped for a contact, and do not touch the tries of whoever asked in time", async () => {
  const [customer, early, late] = [newCustomer(), new Visitor(), new Visitor()];
  await early.askForCode(ACCOUNT_PAGE, customer.email);
  await atOnce(6, () => guessWrong(customer));
  await late.askForCode(ACCOUNT_PAGE, customer.email);
  assert.match(ok(await late.submit({ code: newestCode(customer) }), 400), /is not right/);
  assert.match(ok(await early.submit({ code: newestCode(customer) })), SIGNED_IN);
});

test("a used code signs in no second browser", async () => {
  const [customer, browsers] = [newCustomer(), [new Visitor(), new Visitor()]];
  for (const browser of browsers) await browser.askForCode(ACCOUNT_PAGE, customer.email);
  const code = await customer.code();
  const pages = await Promise.all(browsers.map((browser) => browser.submit({ code })));
  assert.deepEqual(statuses(pages), [200, 400]);
});

test("codes for requests, or to the email, do not use up the account page's or the phone's", async () => {
  const { link, customer } = await ask();
  await atOnce(3, () => new Visitor().askForCode(link, customer.email));
  await eventually(() => customer.sent().length === 2);
  await atOnce(3, () => new Visitor().askForCode(ACCOUNT_PAGE, customer.email));
  await eventually(() => customer.sent().length === 4);
  const person = new Visitor();
  await person.askForCode(ACCOUNT_PAGE, customer.phone);
  const { code } = (await eventually(() => customer.sent()[4])).data;
  assert.match(ok(await person.submit({ code })), SIGNED_IN);
});

test("sends, guesses and unknown user codes are limited per visitor", async () => {
  const { link, device } = await ask();
  const visitor = new Visitor();
  await visitor.open(link);
  ok(await visitor.submit({ contact: stranger() }));
  const sends = await atOnce(4, () => visitor.submit({ contact: stranger() }));
  assert.deepEqual(statuses(sends), [200, 200, 200, 429]);

  const guesses = await atOnce(26, () => visitor.submit({ code: "000000" }));
  assert.equal(statuses(guesses).filter((status) => status === 429).length, 1);

  const guesser = Object.assign(new Visitor(), { address: visitor.address });
  const misses = await atOnce(5, () =>
    guesser.open(`${device.verification_uri}?user_code=BBBBBBBB`),
  );
  assert.deepEqual(statuses(misses), [404, 404, 404, 429, 429]);
  ok(await guesser.open(link), 429);
  ok(await new Visitor().open(link));
  // It shares the guesser's address, but had begun to sign in.
  ok(await visitor.open(link));
});
