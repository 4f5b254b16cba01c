import assert from "node:assert/strict";
import { test } from "node:test";
import { exportJWK } from "jose";
import { newKey } from "../support/agent.js";
import { HOUR, now } from "../support/clock.js";
import { atOnce, ok, refused, tally } from "../support/http.js";
import { tokenHash } from "../support/user.js";
import { startWorld } from "../support/world.js";

const { edge, establish } = await startWorld();
const { user, path } = await establish();

const PLACES = {
  "token endpoint": {
    status: 400,
    url: `${edge.issuer}/oauth/token`,
    claims: () => ({}),
    call: (changes) => user.session(changes),
  },
  "VXP endpoint": {
    status: 401,
    url: edge.endpoint + path,
    claims: () => ({ htm: "GET", htu: edge.endpoint + path, ath: tokenHash(user.accessToken) }),
    call: (changes) => user.call("GET", path, undefined, changes),
  },
};

function challenged(answer, error, cause) {
  refused(answer, 401, error, cause);
  const challenge = answer.headers.get("www-authenticate");
  assert.match(challenge, new RegExp(`^DPoP .*error="${error}"`));
  assert.match(challenge, /algs="ES256"/);
}

for (const [place, { status, url, claims, call }] of Object.entries(PLACES)) {
  const proof = (changed, header) => user.proof({ ...claims(), ...changed }, header);
  const present = async (dpop) => call({ headers: { dpop: await dpop } });
  const rejects = async (dpop, cause) =>
    refused(await present(dpop), status, "invalid_dpop_proof", cause);

  test(`RFC 9449 §4.3 at the ${place}: each fault of a proof is named`, async () => {
    ok(await present(proof()));
    await rejects(null, /DPoP/);
    await rejects("not.a.proof");
    await rejects(`${await proof()}, ${await proof()}`);
    await rejects(proof({}, { typ: "JWT" }), /typ/);
    await rejects(proof({}, { jwk: undefined }), /jwk/);
    await rejects(proof({}, { jwk: await exportJWK(user.key.privateKey) }), /jwk|private/);
    await rejects(proof({}, { key: await newKey("RS256") }), /alg|ES256/);
    await rejects(proof({}, { key: await newKey(), jwk: user.key.jwk }), /signature/);
    await rejects(proof({ htm: "PUT" }), /htm/);
    await rejects(proof({ htu: `${url}x` }), /htu/);
    await rejects(proof({ jti: undefined }), /jti/);
    await rejects(proof({ iat: undefined }), /iat/);
  });

  test(`${place}: iat may be 45 s off, and at ten minutes the error gives both clocks`, async () => {
    for (const skew of [-45, 45]) ok(await present(proof({ iat: now() + skew })));
    for (const skew of [-600, 600]) {
      const iat = now() + skew;
      const { error_description } = await rejects(proof({ iat }), /iat/);
      const clocks = error_description.match(/\d{10}/g).map(Number);
      assert.ok(clocks.includes(iat), error_description);
      assert.ok(
        clocks.some((time) => Math.abs(time - now()) < 60),
        error_description,
      );
    }
  });

  test(`${place}: a proof is used once, even at the same moment`, async () => {
    const dpop = await proof();
    assert.deepEqual(tally(await atOnce(8, () => present(dpop))), {
      200: 1,
      [`${status} invalid_dpop_proof`]: 7,
    });
  });

  test(`${place}: a replay at the far edge of the window is refused`, async () => {
    const dpop = await proof({ iat: now() + 58 });
    ok(await present(dpop));
    await edge.advance(110);
    await rejects(dpop);
  });

  test(`${place}: htu is the public URL, whatever a proxy did to the request`, async () => {
    const headers = { "x-forwarded-host": "other.example", "x-forwarded-proto": "https" };
    const internal = url.replace(edge.issuer, `http://localhost:${edge.port}`);
    ok(await call({ url: internal, headers }));
    ok(await call({ url: `${url}?trace=1` }));
    for (const htu of [internal, url.replace(edge.origin, "https://other.example")]) {
      const changes = { url: internal, headers: { ...headers, dpop: await proof({ htu }) } };
      refused(await call(changes), status, "invalid_dpop_proof", /htu/);
    }
  });
}

const { claims, call } = PLACES["VXP endpoint"];

test("RFC 9449 §7: a proof must carry the token's hash", async () => {
  for (const ath of [undefined, tokenHash("another token")]) {
    const dpop = await user.proof({ ...claims(), ath });
    challenged(await call({ headers: { dpop } }), "invalid_dpop_proof", /ath/);
  }
});

test("RFC 9449 §7: a token is useless without its key", async () => {
  const dpop = await user.proof(claims(), { key: await newKey() });
  const answer = await call({ headers: { dpop } });
  assert.match(answer.body.error, /^invalid_(token|dpop_proof)$/);
  challenged(answer, answer.body.error, /key/);
  challenged(
    await call({ headers: { authorization: `Bearer ${user.accessToken}` } }),
    "invalid_token",
  );
});

test("a missing, forged or misplaced token is invalid_token", async () => {
  challenged(await call({ headers: { authorization: null } }), "invalid_token");
  const { user, path, tokens, device } = await establish();
  const altered = tokens.access_token.replace(/(?<=^.{20})./, (c) => (c === "A" ? "B" : "A"));
  for (const token of [altered, "unknown", tokens.refresh_token, device.device_code]) {
    user.accessToken = token;
    challenged(await user.call("GET", path), "invalid_token");
  }
});

test("a token ends after an hour, and a new session goes on", async () => {
  const { user, path } = await establish();
  await edge.advance(HOUR - 60);
  ok(await user.call("GET", path));
  await edge.advance(61);
  challenged(await user.call("GET", path), "invalid_token", /expired/);
  ok(await user.session());
  ok(await user.call("GET", path));
});
