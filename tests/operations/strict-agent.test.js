// An agent that starts from a domain, and makes every demand that the VXP project's agent and
// validator are known to make of a company.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as jose from "jose";
import { capabilityEntry, relationshipEntry } from "../support/agent.js";
import { DAY, now } from "../support/clock.js";
import { requestBody } from "../support/company.js";
import { ok, refused, request } from "../support/http.js";
import { CAPABILITY, QUESTION } from "../support/setup.js";
import { LATER, PROPOSAL, startOperations } from "./world.js";

const { edge, company, agent, visit } = await startOperations();
const IDENTIFIER = /^[A-Za-z0-9_-]{1,128}$/;

function assertUnder(url, base) {
  assert.equal(new URL(url).href, url);
  assert.ok(url.startsWith(`${base}/`) && !/[?#%]|\/$/.test(url), `${url} is not under ${base}`);
}

async function discover(domain) {
  const document = ok(await request(`http://${domain}/.well-known/vxp.json`));
  assert.partialDeepStrictEqual(document, {
    protocol: "vxp",
    version: "0.1",
    organization: { domain },
  });
  const { issuer, endpoint, capabilities } = document;
  const { origin, pathname } = new URL(issuer);
  const metadata = ok(await request(`${origin}/.well-known/oauth-authorization-server${pathname}`));
  const { vxp_proof, vxp_relationship } = metadata;

  assert.deepEqual([metadata.issuer, vxp_proof.company], [issuer, issuer]);
  assert.ok(vxp_proof.domains.includes(domain));
  assert.ok(capabilities.some(({ id, outcome_proof }) => id === CAPABILITY && outcome_proof));
  for (const url of [endpoint, vxp_proof.jwks_uri, vxp_relationship.jwks_uri])
    assertUnder(url, issuer);
  assertUnder(vxp_proof.operator.jwks_uri, vxp_proof.operator.issuer);
  return { endpoint, actions: vxp_relationship.company_initiated_actions };
}

const { endpoint, actions } = await discover(new URL(edge.origin).host);

/** The claims of an agreement, a message or a receipt. */
async function verified(jws, typ, user, rel) {
  const { keys } = ok(await request((await agent.metadata()).vxp_relationship.jwks_uri));
  const { kid } = jose.decodeProtectedHeader(jws);
  assert.equal(await jose.calculateJwkThumbprint(keys.find((key) => key.kid === kid)), kid);
  const claims = await agent.verify(jws, typ);
  assert.partialDeepStrictEqual(claims, { aud: agent.clientId, sub: user.sub, rel });
  return claims;
}

/** The device flow, with the agent's usual limits. Gives the relationship. */
async function authorize({ user, customer }, missing) {
  const limits = { max_per_day: 2, duration_seconds: 30 * DAY };
  const device = ok(
    await agent.requestConsent([...missing, relationshipEntry({ actions, limits })]),
  );
  assert.equal(new URL(device.verification_uri_complete).origin, new URL(edge.issuer).origin);
  refused(await user.redeem(device), 400, "authorization_pending");
  ok(await company.decide(device.user_code, customer));
  await edge.advance(device.interval);

  const [relationship] = ok(await user.redeem(device)).relationships;
  await verified(
    relationship.agreement,
    "vxp-relationship+jwt",
    user,
    relationship.relationship_id,
  );
  assert.ok(relationship.state === "active" && Date.parse(relationship.expires_at) > Date.now());
  return relationship;
}

/** A message that breaks a demand throws, which fails the test. */
function openInbox(user, relationship, act) {
  const seen = new Set();
  user.inbox = async ({ jws, body }) => {
    assert.deepEqual(Object.keys(body), ["message"]);
    const claims = await verified(
      jws,
      "vxp-company-request+jwt",
      user,
      relationship.relationship_id,
    );
    const { exp, iat, jti, action, content } = claims;
    assert.ok(exp > now() && iat <= now() + 60 && jti && !seen.has(jti));
    assert.ok(relationship.actions.includes(action));
    assertUnder(content.request_url ?? content.reply_url, endpoint);
    if (content.request_id || content.proposal_id) {
      for (const id of [content.request_id, content.proposal_id]) assert.match(id, IDENTIFIER);
    }
    seen.add(jti);
    await act?.(claims);
    return Response.json({ received: true }, { status: 202 });
  };
}

/** Shows the terms, reads them again, accepts, and verifies the proof. */
async function approve({ read, accept, audit }, named) {
  const [shown, current] = [ok(await read(named)), ok(await read(named))];
  assert.equal(JSON.stringify(current.proposal), JSON.stringify(shown.proposal));
  assert.deepEqual([current.state, current.proposal.user_approval_required], ["proposed", true]);
  for (const id of [current.request_id, current.proposal.id]) assert.match(id, IDENTIFIER);

  const done = ok(await accept(current));
  assert.deepEqual([done.request_id, done.projections.poppy], [named.request_id, "succeeded"]);
  assert.equal(ok(await accept(current)).state, done.state);
  await audit(done);
}

test("from a bare session to the verified proof of its own request", async () => {
  const visitor = await visit();
  const { user, loan } = visitor;
  const waiting = ok(await visitor.request({}, "key"), 202);
  refused(await visitor.request({ parameters: {} }, "key"), 409, "idempotency_key_reused");
  refused(await (await visit()).read(waiting), 404, "request_not_found");
  const headers = { authorization: `Bearer ${user.accessToken}` };
  const bearer = await user.call("GET", `/requests/${waiting.request_id}`, undefined, { headers });
  assert.match(bearer.headers.get("www-authenticate"), /^DPoP error="invalid_token"/);

  await authorize(visitor, waiting.authorization.authorization_details);
  assert.equal(ok(await visitor.request({}, "key"), 201).request_id, waiting.request_id);
  await approve(visitor, waiting);
  assert.deepEqual([loan.executions(), loan.due], [1, LATER]);
});

test("from a relationship to the verified proof of a proposal, and a standing answer's receipt", async () => {
  const visitor = await visit();
  const { user, customer, loan } = visitor;
  const relationship = await authorize(visitor, [capabilityEntry(loan.identifier)]);
  const send = async (members) => {
    const record = ok(
      await company.send(`/customers/${customer}`, requestBody(customer, members)),
      201,
    );
    assert.equal(record.delivery, "entregado");
    return record;
  };

  openInbox(user, relationship);
  await send({ action: PROPOSAL, parameters: { due: LATER } });
  await approve(visitor, user.messages[0].claims.content);
  assert.deepEqual([loan.executions(), loan.due], [1, LATER]);

  openInbox(user, relationship, async (message) => {
    const { receipt } = ok(await user.reply(message, message.content.options[0]));
    const claims = await verified(receipt, "vxp-reply-receipt+jwt", user, message.rel);
    assert.deepEqual([claims.alert, claims.decision], [message.content.alert_id, "keep"]);
  });
  assert.equal((await send({ action: QUESTION })).question.decision, "keep");
});
