import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ok, refused } from "../support/http.js";
import { unique } from "../support/setup.js";
import { startWorld } from "../support/world.js";

const { edge, backend, company, agent, newAgent, approve, establish, outbox } = await startWorld();

function stateFiles() {
  const entries = readdirSync(edge.stateFolder, { recursive: true, withFileTypes: true });
  return entries
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
}

test("invariant 7: no code, token or key is stored or logged, and no personal data is logged", async () => {
  const visitor = "203.0.113.77";
  const [summary, note] = [unique("summary"), unique("note")];
  const unredeemed = await approve();
  const undecided = ok(await agent.requestConsent());
  const { customer, user, device, tokens, send } = await establish({ capability: true });

  // Failures are what gets logged, so the story has one of each.
  user.inbox = (_, count) => new Response(null, { status: count === 1 ? 500 : 202 });
  backend.on["question.ended"] = () => new Response(summary, { status: 500 });
  const question = ok(await send({ summary, metadata: { note } }), 201);
  await outbox(question, ({ delivery }) => delivery === "entregado");
  const form = { client_assertion: await agent.assertion(), assertion: await user.assertion() };
  const headers = { dpop: await user.proof(), "cf-connecting-ip": visitor };
  const session = ok(await user.session({ form, headers }));
  refused(await user.session({ form, headers }), 401, "invalid_client");
  const refreshed = ok(await user.refresh(tokens));
  ok(await user.reply(question, "keep"));
  await backend.next("question.ended", { customer_id: customer });
  const wrongKey = unique("wrong-key");
  refused(
    await company.call("GET", `/customers/${customer}/relationships`, undefined, {
      authorization: `Bearer ${wrongKey}`,
    }),
    401,
    "invalid_api_key",
  );
  refused(await send({ summary, expires_in: note }), 400, "invalid_request");
  refused(await company.decide(device.user_code, customer), 409, "already_decided");
  ok(await agent.revoke(tokens.refresh_token));
  const broken = await newAgent();
  broken.routes = {};
  refused(await broken.requestConsent(), 401, "invalid_client");
  await edge.logged(broken.url);
  await edge.kill();

  const codes = [device, unredeemed.device, undecided].flatMap(({ device_code, user_code }) => [
    device_code,
    user_code,
    user_code.replaceAll("-", ""),
  ]);
  const keys = Object.values(edge.secrets).map((value) =>
    value.startsWith("{") ? JSON.parse(value).keys[0].d : value.replace("whsec_", ""),
  );
  const issued = [
    tokens.access_token,
    tokens.refresh_token,
    session.access_token,
    refreshed.access_token,
  ];
  const secret = [
    ...codes,
    ...keys,
    ...issued,
    ...Object.values(form),
    headers.dpop,
    wrongKey,
    visitor,
  ];

  const files = stateFiles();
  const state = files.map((file) => file + readFileSync(file, "latin1")).join("");
  assert.ok(state.includes(summary), "the scan sees what is stored");
  for (const text of secret) assert.ok(!state.includes(text), `stored: ${text}`);
  const log = edge.logs.join("\n");
  for (const text of [...secret, customer, user.sub, summary, note])
    assert.ok(!log.includes(text), `logged: ${text}`);
  for (const line of edge.logs) assert.equal(typeof JSON.parse(line), "object");
  await edge.start();
});

test("nothing that the agent receives names the customer", async () => {
  const { customer, user, device, tokens, path, send } = await establish();
  const question = ok(await send({ target: { id: "loan-1", customer_id: customer } }), 201);
  const seen = JSON.stringify([
    device,
    tokens,
    ok(await user.call("GET", path)),
    ok(await user.reply(question, "keep")),
    user.messages,
  ]);
  const decoded = seen
    .match(/[\w-]{20,}/g)
    .flatMap((word) => [word, word.replace(/^[a-z]+_/, "")])
    .map((word) => Buffer.from(word, "base64url"));
  assert.ok(![seen, ...decoded].some((text) => text.includes(customer)));
});

test("a forged identifier or token wakes no object", async () => {
  const { user, path } = await establish();
  const customerFiles = () => stateFiles().filter((file) => /Customer.*\.sqlite$/.test(file));
  const before = customerFiles();
  assert.ok(before.length > 0);
  for (let index = "/relationships/rel_".length; index < path.length - 1; index += 5) {
    const forged = path.slice(0, index) + (path[index] === "A" ? "B" : "A") + path.slice(index + 1);
    refused(await company.get(forged), 404, "relationship_not_found");
    refused(await user.call("GET", forged), 404, "relationship_not_found");
  }
  refused(
    await user.refresh({ refresh_token: "rt_AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA" }),
    400,
    "invalid_grant",
  );
  assert.deepEqual(customerFiles(), before);
});
