// A Poppy 1.0 agent written with jose alone. It has no inbox, and starts from the company's domain.

import { createHash } from "node:crypto";
import * as jose from "jose";
import { now } from "../support/clock.js";
import { encode, ok, override, request } from "../support/http.js";
import { serve } from "../support/server.js";
import { unique } from "../support/setup.js";

export const VXP = "vxpprotocol.org/relationship";
const DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code";

export async function newKey(alg = "ES256") {
  const { privateKey, publicKey } = await jose.generateKeyPair(alg, { extractable: true });
  const jwk = await jose.exportJWK(publicKey);
  return { alg, privateKey, jwk, kid: await jose.calculateJwkThumbprint(jwk) };
}

const sign = (claims, header, { alg, privateKey }) =>
  new jose.SignJWT({ iat: now(), jti: unique("jti"), ...claims })
    .setProtectedHeader({ alg, ...header })
    .sign(privateKey);

const hash = (text) => createHash("sha256").update(text).digest("base64url");

export class PoppyAgent {
  static async start(origin, { alg, document } = {}) {
    const agent = new PoppyAgent();
    const { url, close } = await serve(({ url: asked }) =>
      asked.endsWith("/keys")
        ? Response.json({ keys: [{ ...agent.key.jwk, kid: agent.key.kid }] })
        : Response.json({
            client_id: agent.clientId,
            client_name: "Sorrel",
            jwks_uri: `${url}/keys`,
            redirect_uris: [],
            token_endpoint_auth_method: "private_key_jwt",
            ...document?.(url),
          }),
    );
    const poppy = ok(await request(`${origin}/.well-known/poppy.json`));
    const issuer = new URL(poppy.auth.issuer);
    const path = issuer.pathname.replace(/\/$/, "");
    const metadataUrl = `${issuer.origin}/.well-known/oauth-authorization-server${path}`;
    return Object.assign(agent, {
      close,
      clientId: `${url}/client`,
      key: await newKey(alg),
      sessionKey: await newKey(),
      metadata: ok(await request(metadataUrl)),
      endpoint: poppy.agent.protocols.find(({ type }) => type === "poppy").endpoint,
      scope: Object.keys(poppy.auth.scopes).join(" "),
    });
  }

  /** A null parameter is left out. */
  async oauth(endpoint, parameters, headers) {
    const { clientId, key, metadata } = this;
    const claims = { iss: clientId, sub: clientId, aud: metadata.issuer, exp: now() + 60 };
    const usual = new URLSearchParams({
      client_id: clientId,
      client_assertion_type: "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
      client_assertion: await sign(claims, { kid: key.kid }, key),
    });
    const body = override(usual, parameters);
    return request(metadata[`${endpoint}_endpoint`], { method: "POST", body, headers });
  }

  startSignIn(parameters) {
    return this.oauth("device_authorization", { scope: this.scope, ...parameters });
  }

  async token(parameters, dpopKey) {
    const headers = dpopKey && { dpop: await proof(dpopKey, "POST", this.metadata.token_endpoint) };
    return this.oauth("token", parameters, headers);
  }

  redeem({ device_code }, dpopKey) {
    return this.token({ grant_type: DEVICE_GRANT, device_code }, dpopKey);
  }

  refresh({ refresh_token }, dpopKey) {
    return this.token({ grant_type: "refresh_token", refresh_token }, dpopKey);
  }

  delegation({ claims, header, key = this.key } = {}) {
    const usual = { iss: this.clientId, cnf: { jwk: this.sessionKey.jwk }, exp: now() + 3600 };
    const fields = { typ: "poppy-delegation+jwt", kid: this.key.kid, ...header };
    return sign({ ...usual, ...claims }, fields, key);
  }

  async verify(jws, typ) {
    const { issuer, vxp_relationship } = this.metadata;
    const keys = jose.createLocalJWKSet(ok(await request(vxp_relationship.jwks_uri)));
    const expected = { issuer, audience: this.clientId, typ, currentDate: new Date(Date.now()) };
    return (await jose.jwtVerify(jws, keys, expected)).payload;
  }

  user(members) {
    return Object.assign(new User(), { agent: this, sub: unique("user") }, members);
  }
}

function proof(key, htm, htu, token) {
  return sign({ htm, htu, ath: token && hash(token) }, { typ: "dpop+jwt", jwk: key.jwk }, key);
}

/** One person at the agent. With `tokens`, they are signed in. */
class User {
  /** The same person, with other members: `user.but({tokens: undefined})`. */
  but(members) {
    return Object.assign(new User(), this, members);
  }

  /** `changes` replace the session's `claims`, `header`, `key` and `delegation`, or HTTP `headers`. */
  async headers(method, url, changes = {}) {
    const { agent, sub, tokens, dpopKey } = this;
    const [htu, token] = [url.split("?")[0], tokens?.access_token];
    const claims = { iss: agent.clientId, aud: agent.metadata.issuer, sid: unique("sid"), sub };
    const session = await sign(
      { ...claims, htm: method, htu, ath: token && hash(token), ...changes.claims },
      {
        typ: "poppy-session+jwt",
        kid: agent.sessionKey.kid,
        poppy_dlg: await agent.delegation(changes.delegation),
        ...changes.header,
      },
      changes.key ?? agent.sessionKey,
    );
    const headers = new Headers({ "poppy-version": "1.0", "poppy-session": session });
    if (token) headers.set("authorization", `${tokens.token_type} ${token}`);
    if (token && dpopKey) headers.set("dpop", await proof(dpopKey, method, htu, token));
    if (this.address) headers.set("cf-connecting-ip", this.address);
    return override(headers, changes.headers);
  }

  async call(method, path, body, changes) {
    const url = this.agent.endpoint + path;
    const headers = await this.headers(method, url, changes);
    return request(url, { method, headers, body: body && encode(body) });
  }

  post(path, members, changes) {
    return this.call("POST", path, { id: unique("request"), ...members }, changes);
  }

  /** A conversation whose first message asks for no reply. */
  async open(members) {
    const first = { message: message({ context: { user_available: true } }), ...members };
    const { conversation_id: id, cursor } = ok(await this.post("?wait=0", first), 201);
    return Object.assign(new Conversation(), { user: this, id, cursor });
  }
}

export const message = (content) => ({
  author: { type: "agent" },
  ...(typeof content === "string" ? { text: content } : content),
});

class Conversation {
  /** Events that were read and not yet taken. */
  unseen = [];

  as(user) {
    return Object.assign(new Conversation(), this, { user });
  }

  post(route, members) {
    return this.user.post(`/${this.id}/${route}`, members);
  }

  read(query = "") {
    return this.user.call("GET", `/${this.id}/events${query}`);
  }

  /** The events after the last that it took. */
  async news(wait = 0) {
    const { events, cursor } = ok(await this.read(`?cursor=${this.cursor}&wait=${wait}`));
    this.cursor = cursor;
    return [...this.unseen.splice(0), ...events];
  }

  /** Long-polls for the company's next message, and gives its VXP payload with its `text`. */
  async next() {
    for (;;) {
      const events = await this.news(this.unseen.length > 0 ? 0 : 20);
      if (events.length === 0) throw new Error("The company said nothing.");
      const at = events.findIndex((event) => event.message?.role === "company");
      if (at < 0) continue;
      this.unseen = events.slice(at + 1);
      return { text: events[at].message.text, ...events[at].message.data?.[VXP] };
    }
  }

  async say(content) {
    ok(await this.post("messages", { message: message(content) }), 202);
    return this.next();
  }

  answer(payload) {
    return this.say({ data: { [VXP]: payload } });
  }
}
