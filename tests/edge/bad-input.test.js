import assert from "node:assert/strict";
import { test } from "node:test";
import { relationshipEntry } from "../support/agent.js";
import { DAY } from "../support/clock.js";
import { requestBody } from "../support/company.js";
import { encode, ok, refused, request } from "../support/http.js";
import { NOTICE, unique } from "../support/setup.js";
import { startWorld } from "../support/world.js";

const { edge, company, agent, establish } = await startWorld();
const { id, customer, user, path, decided, send } = await establish();
const question = ok(await send(), 201);
const { user_code } = ok(await agent.requestConsent());

const snapshot = async () => [
  ok(await company.get(`/customers/${customer}/relationships`)),
  ok(await company.get(`${path}/outbox`)),
  ok(await company.view(user_code, customer)).status,
  user.messages.length,
];
const before = await snapshot();

/** A test of refusals, after which everything must be as it was. */
const harmless = (name, body) =>
  test(name, async () => {
    await body();
    assert.deepEqual(await snapshot(), before);
  });

function isProtocolError({ status, body }, input) {
  const seen = `${status} ${JSON.stringify(body)} for ${encode(input)?.slice(0, 200)}`;
  assert.ok(status >= 400 && status < 500, seen);
  assert.match(body.error, /^[a-z_]+$/, seen);
  assert.match(body.error_description, /^.{1,500}$/su, seen);
}

const BODIES = [
  "",
  "{",
  "null",
  "[]",
  "7",
  '"text"',
  "{}",
  "{}{}",
  '{"a": "\\ud800"}',
  '{"a": 1e999}',
  "[".repeat(20_000),
  "a=%zz&%00=%ff",
  new Uint8Array([0xff, 0xfe, 0x00]),
];
const VALUES = [null, -1, 1.5, 1e300, "", [[]], { a: {} }, "é".repeat(5000)];
const JSON_ROUTES = {
  "a request": [requestBody(customer), (body) => company.send(path, body)],
  "a request by customer": [
    requestBody(customer),
    (body) => company.send(`/customers/${customer}`, body),
  ],
  "a decision": [
    { customer_id: customer, evidence: { method: "password" }, approved: true, relationship: true },
    (body) => company.call("POST", `/consents/${user_code}/decision`, body),
  ],
  "a reply": [
    { alert_id: question.content.alert_id, decision: "keep" },
    (body) => user.call("POST", `${path}/replies`, body),
  ],
};

for (const [name, [valid, post]] of Object.entries(JSON_ROUTES)) {
  harmless(`invariant 5: ${name} with a malformed body or member is refused`, async () => {
    for (const body of BODIES) refused(await post(body), 400, "invalid_request");
    refused(await post(Object.values(valid)), 400, "invalid_request");
    refused(await post({ ...valid, surprise: 1 }), 400, "invalid_request", /surprise/);
    refused(await post(JSON.stringify(valid) + " ".repeat(33 * 1024)), 413, "payload_too_large");
    for (const member of Object.keys(valid)) {
      const twice = `{"${member}": ${JSON.stringify(valid[member])}, ${JSON.stringify(valid).slice(1)}`;
      refused(await post(twice), 400, "invalid_request", new RegExp(member));
      for (const value of [undefined, ...VALUES])
        isProtocolError(await post({ ...valid, [member]: value }), { [member]: value });
    }
  });
}

harmless("a request's member that is out of range is named, never repaired", async () => {
  const cases = [
    [{ summary: "x".repeat(501) }, /summary/],
    [{ summary: " \n" }, /summary/],
    [{ target: { id: "x".repeat(129), customer_id: customer } }, /target\.id/],
    [{ target: { id: "loan-1" } }, /customer_id/],
    [{ target: ["loan-1", customer] }, /target/],
    [{ target: { id: 7, customer_id: customer } }, /target\.id/],
    ...[0, -1, 1.5, "60", 7 * DAY + 1, 2 ** 63].map((expires_in) => [{ expires_in }, /expires_in/]),
    [{ action: NOTICE, expires_in: 60 }, /expires_in/],
    [{ metadata: "text" }, /metadata/],
    [{ metadata: { padding: "x".repeat(4097) } }, /metadata/],
  ];
  for (const [members, cause] of cases) refused(await send(members), 400, "invalid_request", cause);
  refused(
    await send({}, { "idempotency-key": "k".repeat(256) }),
    400,
    "invalid_request",
    /Idempotency-Key/,
  );
});

harmless("metadata and evidence that are nested too deep are refused", async () => {
  for (const depth of [125, 124, 123, 16]) {
    const deep = JSON.parse("[".repeat(depth) + "]".repeat(depth));
    refused(await send({ metadata: { deep } }), 400, "invalid_request", /metadata/);
    const evidence = { method: "password", deep };
    refused(
      await company.decide(user_code, customer, { evidence }),
      400,
      "invalid_request",
      /evidence/,
    );
  }
});

harmless("a malformed query is named", async () => {
  for (const list of [`${path}/outbox`, `/customers/${customer}/relationships`]) {
    for (const query of ["limit=0", "limit=501", "limit=-1", "limit=ten", "cursor=%00nonsense"]) {
      refused(
        await company.get(`${list}?${query}`),
        400,
        "invalid_request",
        new RegExp(query.split("=")[0]),
      );
    }
  }
  refused(await company.get(`/consents/${user_code}`), 400, "invalid_request", /customer_id/);
});

const COMPANY_ROUTES = [
  ["POST", "/relationships/{}/requests", id],
  ["GET", "/relationships/{}/outbox", id],
  ["GET", "/relationships/{}", id],
  ["DELETE", "/relationships/{}", id],
  ["POST", "/customers/{}/requests", customer],
  ["GET", "/customers/{}/relationships", customer],
  ["DELETE", "/customers/{}/relationships", customer],
  ["DELETE", `/customers/{}/relationships/${id}`, customer],
  ["GET", "/customers/{}/consents", customer],
  ["GET", "/outbox/{}", question.outbox_id],
  ["POST", "/outbox/{}/cancel", question.outbox_id],
  ["DELETE", "/delegations/{}", decided.delegation_id],
  ["GET", "/consents/{}?customer_id=guesser", user_code],
  ["POST", "/consents/{}/decision", user_code],
];

harmless("every call of the company's API needs its key", async () => {
  const key = edge.secrets.VXP_API_KEYS;
  for (const [method, route, valid] of COMPANY_ROUTES) {
    for (const authorization of [
      null,
      "Bearer",
      `Bearer ${key}x`,
      `Bearer ${key.slice(0, -1)}`,
      `Basic ${key}`,
      `Bearer ${user.accessToken}`,
    ]) {
      refused(
        await company.call(method, route.replace("{}", valid), undefined, { authorization }),
        401,
        "invalid_api_key",
      );
    }
  }
});

harmless("a customer id in another encoding is refused, rather than revoking nothing", async () => {
  refused(await company.delete("/customers/Jos%E9/relationships"), 400, "invalid_request", /UTF-8/);
});

harmless("invariant 5: a malformed identifier in a path is refused", async () => {
  for (const bad of ["%ff", "%", "rel_%C3%A9", "x".repeat(5000)]) {
    for (const [method, route] of COMPANY_ROUTES) {
      const body = method === "POST" ? requestBody(customer) : undefined;
      const answer = await company.call(method, route.replace("{}", bad), body, {
        "idempotency-key": unique("key"),
      });
      if (answer.status === 200)
        assert.deepEqual(answer.body.relationships ?? answer.body.consents, [], route);
      else isProtocolError(answer, route);
    }
    for (const method of ["GET", "DELETE"])
      isProtocolError(await user.call(method, `/relationships/${bad}`), bad);
  }
});

const part = (value) => Buffer.from(encode(value)).toString("base64url");
const JWTS = [
  "x",
  "..",
  "a.b",
  "a.b.c.d.e",
  "é.é.é",
  `${part({ alg: "ES256" })}.${part("[".repeat(3000))}.AA`,
  ...VALUES.slice(0, -1).map(
    (value) =>
      `${part({ alg: "ES256", typ: "dpop+jwt", jwk: value, kid: value })}.${part({ iss: value })}.AA`,
  ),
];

harmless("invariant 5: the OAuth endpoints refuse malformed forms", async () => {
  for (const route of ["token", "device", "revoke"]) {
    const post = (body, type = "application/x-www-form-urlencoded") =>
      request(`${edge.issuer}/oauth/${route}`, {
        method: "POST",
        body,
        headers: { "content-type": type },
      });
    for (const body of BODIES) isProtocolError(await post(body), body);
    refused(await post(`a=${"x".repeat(33 * 1024)}`), 413, "payload_too_large");
    refused(await post("{}", "application/json"), 400, "invalid_request", /x-www-form-urlencoded/);
    refused(await post("client_id=a&client_id=b"), 400, "invalid_request", /client_id/);
  }
  for (const text of [
    null,
    ...BODIES.filter((body) => typeof body === "string").map((body) => body.slice(0, 5000)),
  ]) {
    isProtocolError(
      await agent.requestConsent(undefined, { form: { authorization_details: text } }),
      text,
    );
  }
  for (const member of ["type", "actions"]) {
    for (const value of VALUES.slice(0, -1)) {
      refused(
        await agent.requestConsent([{ ...relationshipEntry(), [member]: value }]),
        400,
        "invalid_authorization_details",
      );
    }
  }
});

harmless("invariant 5: malformed JWTs, codes and tokens are refused", async () => {
  for (const jwt of JWTS) {
    refused(await user.session({ form: { client_assertion: jwt } }), 401, "invalid_client");
    refused(await user.session({ form: { assertion: jwt } }), 400, "invalid_grant");
    refused(await user.session({ headers: { dpop: jwt } }), 400, "invalid_dpop_proof");
    refused(await user.redeem({ device_code: jwt }), 400, "invalid_grant");
    refused(await user.refresh({ refresh_token: jwt }), 400, "invalid_grant");
    refused(
      await user.call("DELETE", path, undefined, { headers: { dpop: jwt } }),
      401,
      "invalid_dpop_proof",
    );
    refused(
      await user.call("DELETE", path, undefined, { headers: { authorization: `DPoP ${jwt}` } }),
      401,
      "invalid_token",
    );
  }
});

harmless("invariant 5: well-signed JWTs with absurd claims are refused", async () => {
  for (const value of [null, -1, 1e300, 2 ** 63, "", [[]], "é".repeat(1500)]) {
    for (const claim of ["iat", "exp", "jti", "sub", "aud"]) {
      isProtocolError(
        await user.session({ form: { assertion: await user.assertion({ [claim]: value }) } }),
        { [claim]: value },
      );
    }
    for (const claim of ["iat", "jti", "htu", "htm"]) {
      isProtocolError(
        await user.session({ headers: { dpop: await user.proof({ [claim]: value }) } }),
        { [claim]: value },
      );
    }
  }
});

test("invariant 5: malformed requests mixed with valid ones disturb none of them", async () => {
  const story = async () => {
    const { user, send } = await establish();
    ok(await user.reply(ok(await send(), 201), "keep"));
  };
  const noise = async ([, post]) => {
    for (const body of [...BODIES, ...BODIES]) isProtocolError(await post(body), body);
  };
  await Promise.all(
    Object.values(JSON_ROUTES).flatMap((route) => [noise(route), story(), story()]),
  );
  ok(await user.reply(question, "keep"));
  assert.deepEqual(
    edge.logs.filter((line) => /panic|server_error|RuntimeError/.test(line)),
    [],
  );
});
