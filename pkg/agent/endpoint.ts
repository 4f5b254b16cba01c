// Calls under a company's endpoint. Each URL is built here from the discovered endpoint, never taken
// from a message or an answer, so credentials can go nowhere else.

import * as oauth from "oauth4webapi";
import { stringifyExactly } from "../shared/json.ts";
import type { Context } from "./context.ts";
import { AgentError, asRefusal } from "./error.ts";
import { bodyOf, send } from "./http.ts";
import { Issuer, type Peer, transport } from "./issuer.ts";
import { changeLink, loadLink, noteRefusal, now } from "./links.ts";
import { poppyHeaders } from "./poppy/session.ts";
import type { StoredLink, Tokens } from "./records.ts";

/** A token is dropped this long before it expires. */
const EARLY_SECONDS = 30;

export interface Call {
  method: "GET" | "POST" | "DELETE";
  path: string[];
  query?: Record<string, string>;
  body?: object;
  signal?: AbortSignal;
}

/** Makes one call to the company. Without `tokens`, it is a signed-out Poppy call. */
export async function request(context: Context, peer: Peer, call: Call, tokens?: Tokens) {
  const { method, signal } = call;
  const url = new URL([peer.company.endpoint, ...call.path.map(encodeURIComponent)].join("/"));
  url.search = String(new URLSearchParams(call.query));
  const body = call.body && stringifyExactly(call.body);
  const headers = new Headers({
    accept: "application/json",
    ...(body && { "content-type": "application/json" }),
    ...(peer.via === "poppy" && (await poppyHeaders(context.identity, peer, method, url, tokens))),
  });
  if (!tokens) return send(url.href, { method, headers, body, signal });
  const DPoP = tokens.token_type === "dpop" ? (await context.identity.load()).dpop : undefined;
  const options = { ...transport, DPoP, signal };
  try {
    const token = tokens.access_token;
    return await oauth.protectedResourceRequest(token, method, url, headers, body, options);
  } catch (error) {
    if (error instanceof oauth.WWWAuthenticateChallengeError) return error.response;
    throw error;
  }
}

/** Refreshes the link's token. A native link that cannot do so goes on with a plain session. */
async function renew(context: Context, link: StoredLink): Promise<Tokens> {
  const issuer = new Issuer(context.identity, link);
  const used = link.own.tokens?.refresh_token;
  let tokens = used ? await issuer.refresh(used).catch(asRefusal) : undefined;
  if (tokens instanceof AgentError) {
    if (!["invalid_grant", "unsupported_grant_type"].includes(tokens.code)) throw tokens;
    // Where refresh tokens rotate, another call may just have spent this one.
    const { own } = await loadLink(context.records, link.id);
    if (own.tokens && own.tokens.refresh_token !== used) return own.tokens;
    tokens = undefined;
  }
  if (!tokens && link.via === "poppy") {
    const ended = new AgentError(403, "relationship_revoked", "the sign-in has ended");
    await noteRefusal(context.records, link, ended);
    throw ended;
  }
  const fresh = tokens ?? (await issuer.session());
  await changeLink(context.records, link.id, ({ own }) => {
    if (own.tokens?.refresh_token === used) own.tokens = fresh;
  });
  return fresh;
}

/** A call with the link's token, which is renewed as needed. A refusal is thrown. */
export async function callCompany<Body>(context: Context, id: string, call: Call): Promise<Body> {
  const link = await loadLink(context.records, id);
  const held = link.own.tokens;
  const isFresh = held && now() < held.expires_at - EARLY_SECONDS;
  let response = await request(context, link, call, isFresh ? held : await renew(context, link));
  if (response.status === 401) {
    const tokens = await renew(context, await loadLink(context.records, id));
    response = await request(context, link, call, tokens);
  }
  return bodyOf<Body>(response).catch(async (error) => {
    await noteRefusal(context.records, link, asRefusal(error));
    throw error;
  });
}
