// The agent acting for one person: a `sub`, a DPoP key, the latest token and a share of the inbox.

import { createHash } from "node:crypto";
import * as jose from "jose";
import * as oauth from "oauth4webapi";
import { now } from "./clock.js";
import { encode, read } from "./http.js";
import { unique } from "./setup.js";

const JWT_BEARER = "urn:ietf:params:oauth:grant-type:jwt-bearer";
const DEVICE_CODE = "urn:ietf:params:oauth:grant-type:device_code";

export const tokenHash = (token) => createHash("sha256").update(token).digest("base64url");

export class User {
  /** Every delivery, repeats included: `{jws, claims, body, headers, at}`. */
  messages = [];

  /** Answers the `count`th delivery. A test may replace it. */
  inbox = (_message, _count) => Response.json({ received: true }, { status: 202 });

  constructor(agent, sub, key) {
    Object.assign(this, { agent, sub, key });
  }

  receive(body, headers) {
    const message = {
      jws: body.message,
      claims: jose.decodeJwt(body.message),
      body,
      headers,
      at: Date.now(),
    };
    return this.inbox(message, this.messages.push(message));
  }

  async session(changes) {
    return this.#token(JWT_BEARER, { assertion: await this.assertion() }, changes);
  }

  async redeem({ device_code }, changes) {
    return this.#token(DEVICE_CODE, { device_code, assertion: await this.assertion() }, changes);
  }

  refresh({ refresh_token }, changes) {
    return this.#token("refresh_token", { refresh_token }, changes);
  }

  assertion(claims, header) {
    return this.agent.assertion({ sub: this.sub, ...claims }, header);
  }

  /** A DPoP proof, for the token endpoint unless `claims` says otherwise. */
  async proof(claims, { key = this.key, ...header } = {}) {
    const { token_endpoint } = await this.agent.metadata();
    return new jose.SignJWT({
      htm: "POST",
      htu: token_endpoint,
      iat: now(),
      jti: unique("jti"),
      ...claims,
    })
      .setProtectedHeader({ alg: key.alg, typ: "dpop+jwt", jwk: key.jwk, ...header })
      .sign(key.privateKey);
  }

  /** Calls a path under the VXP endpoint with the latest token. */
  async call(method, path, body, changes) {
    const url = new URL(this.agent.edge.endpoint + path);
    const headers = new Headers(body === undefined ? {} : { "content-type": "application/json" });
    const options = { ...this.agent.transport(changes), DPoP: oauth.DPoP({}, this.key) };
    const response = await oauth
      .protectedResourceRequest(this.accessToken, method, url, headers, encode(body), options)
      .catch((error) => {
        if (error instanceof oauth.WWWAuthenticateChallengeError) return error.response;
        throw error;
      });
    return read(response);
  }

  /** Answers the question in an outbox record or in a message's claims. */
  reply({ content: { reply_url, alert_id } }, decision) {
    return this.call("POST", reply_url.replace(this.agent.edge.endpoint, ""), {
      alert_id,
      decision,
    });
  }

  async #token(grantType, parameters, changes) {
    const form = { ...parameters, resource: this.agent.edge.endpoint };
    const DPoP = oauth.DPoP({}, this.key);
    const answer = await this.agent.post(
      (as, client, auth, options) =>
        oauth.genericTokenEndpointRequest(as, client, auth, grantType, form, { ...options, DPoP }),
      oauth.processGenericTokenEndpointResponse,
      changes,
    );
    this.accessToken = answer.body.access_token ?? this.accessToken;
    return answer;
  }
}
