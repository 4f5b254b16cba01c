// An agent built on oauth4webapi and jose. It shares no code with the product.
//
// Calls give an answer, refusals included. Each takes last `{form, headers, body}`, which replace what
// the library made (null removes), and `url`, where the finished request is really sent.

import * as jose from "jose";
import * as oauth from "oauth4webapi";
import { now } from "./clock.js";
import { override, read } from "./http.js";
import { serve } from "./server.js";
import { CAPABILITY, NOTICE, QUESTION, unique } from "./setup.js";
import { User } from "./user.js";

export const relationshipEntry = ({ actions = [QUESTION, NOTICE], limits } = {}) => ({
  type: "https://vxpprotocol.org/rar/relationship",
  actions,
  identifier: "relationship",
  limits,
});

export const capabilityEntry = (identifier) => ({
  type: "https://vxpprotocol.org/rar/capability",
  actions: [CAPABILITY],
  identifier,
});

export async function newKey(alg = "ES256") {
  const pair = await jose.generateKeyPair(alg, { extractable: true });
  const jwk = await jose.exportJWK(pair.publicKey);
  return { ...pair, alg, jwk, kid: await jose.calculateJwkThumbprint(jwk) };
}

export const published = ({ jwk, alg, kid }) => ({ ...jwk, alg, kid, use: "sig" });

export class Agent {
  /** The path of every request that reached its server. */
  hits = [];
  users = new Map();

  /** What its server answers, by path. A test may replace any. */
  routes = {
    "/agent.json": () => Response.json(this.document),
    "/jwks.json": () => Response.json({ keys: this.keys }),
    "/inbox": async (request) => {
      const body = await request.json();
      const user = this.users.get(jose.decodeJwt(body.message).sub);
      return user.receive(body, request.headers);
    },
  };

  static async start(edge, { alg } = {}) {
    const agent = new Agent();
    const { url, close } = await serve((request) => {
      const { pathname } = new URL(request.url);
      agent.hits.push(pathname);
      return agent.routes[pathname]?.(request) ?? new Response(null, { status: 404 });
    });
    const clientId = `${url}/agent.json`;
    const key = await newKey(alg);
    const document = {
      client_id: clientId,
      client_name: "Juniper",
      token_endpoint_auth_method: "private_key_jwt",
      jwks_uri: `${url}/jwks.json`,
      extensions: { "vxpprotocol.org/relationship": { version: "0.1", inbox_uri: `${url}/inbox` } },
    };
    return Object.assign(agent, {
      edge,
      url,
      close,
      clientId,
      key,
      keys: [published(key)],
      document,
    });
  }

  /** One of the people that it acts for. */
  async user(sub = unique("sub")) {
    const user = new User(this, sub, await newKey());
    this.users.set(sub, user);
    return user;
  }

  /** The issuer's RFC 8414 metadata. */
  async metadata() {
    const issuer = new URL(this.edge.issuer);
    const options = { algorithm: "oauth2", [oauth.allowInsecureRequests]: true };
    this.discovered ??= await oauth.processDiscoveryResponse(
      issuer,
      await oauth.discoveryRequest(issuer, options),
    );
    return this.discovered;
  }

  /** A client assertion, or with `sub` a user assertion. */
  assertion(claims, { key = this.key, ...header } = {}) {
    const usual = {
      iss: this.clientId,
      sub: this.clientId,
      aud: this.edge.issuer,
      jti: unique("jti"),
    };
    return new jose.SignJWT({ ...usual, iat: now(), exp: now() + 60, ...claims })
      .setProtectedHeader({ alg: key.alg, kid: key.kid, typ: "JWT", ...header })
      .sign(key.privateKey);
  }

  /** Verifies what the company signed, with the key that the issuer's metadata anchors. */
  async verify(jws, typ) {
    const { issuer, vxp_relationship } = await this.metadata();
    const keys = jose.createLocalJWKSet(await (await fetch(vxp_relationship.jwks_uri)).json());
    const expected = { issuer, audience: this.clientId, typ, algorithms: ["ES256"] };
    const { payload } = await jose.jwtVerify(jws, keys, {
      ...expected,
      currentDate: new Date(Date.now()),
    });
    return payload;
  }

  /** A device authorization request. */
  requestConsent(details = [relationshipEntry()], changes) {
    const form = { authorization_details: JSON.stringify(details), resource: this.edge.endpoint };
    return this.post(
      (as, client, auth, options) =>
        oauth.deviceAuthorizationRequest(as, client, auth, form, options),
      oauth.processDeviceAuthorizationResponse,
      changes,
    );
  }

  revoke(token, changes) {
    return this.post(
      (as, client, auth, options) => oauth.revocationRequest(as, client, auth, token, options),
      (_as, _client, response) => oauth.processRevocationResponse(response),
      changes,
    );
  }

  /** Makes an authenticated call with the library, which also checks a successful response. */
  async post(send, check, changes) {
    const [as, client] = [await this.metadata(), { client_id: this.clientId }];
    const auth = oauth.PrivateKeyJwt({ key: this.key.privateKey, kid: this.key.kid });
    const response = await send(as, client, auth, this.transport(changes));
    if (response.ok) await check(as, client, response.clone());
    return read(response);
  }

  /** The library's options for plain http and for a test's changes. */
  transport({ form, headers, body, url } = {}) {
    return {
      [oauth.allowInsecureRequests]: true,
      [oauth.customFetch]: (usualUrl, init) =>
        fetch(url ?? usualUrl, {
          ...init,
          headers: override(new Headers(init.headers), headers),
          body: body ?? (form ? override(init.body, form) : init.body),
          duplex: "half",
        }),
    };
  }
}
