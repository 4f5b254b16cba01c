// Calls under a company's endpoint. Each URL is built here from the discovered endpoint, never taken
// from a message or an answer, so credentials can go nowhere else.

import * as oauth from "oauth4webapi";
import { stringifyExactly } from "../shared/json.ts";
import type { Context } from "./context.ts";
import { asRefusal, type ErrorBody } from "./error.ts";
import { bodyOf, send } from "./http.ts";
import { type Peer, transport } from "./issuer.ts";
import type { Tokens } from "./kinds.ts";
import { heedRetryAfter, loadLink, noteRefusal } from "./links.ts";
import { endSession, poppyHeaders } from "./poppy/session.ts";
import { freshTokens } from "./tokens.ts";

export interface Call {
  method: "GET" | "POST" | "DELETE";
  path: string[];
  query?: Record<string, string>;
  body?: object;
  signal?: AbortSignal;
}

async function requestOnce(context: Context, peer: Peer, call: Call, tokens?: Tokens) {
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
  const isBound = tokens.token_type === "dpop";
  const DPoP = isBound ? await context.identity.dpop(peer.own?.dpop_key) : undefined;
  const options = { ...transport, DPoP, signal };
  try {
    const token = tokens.access_token;
    return await oauth.protectedResourceRequest(token, method, url, headers, body, options);
  } catch (error) {
    if (error instanceof oauth.WWWAuthenticateChallengeError) return error.response;
    throw error;
  }
}

/** Makes one call to the company. Without `tokens`, it is a signed-out Poppy call. */
export async function request(context: Context, peer: Peer, call: Call, tokens?: Tokens) {
  const response = await requestOnce(context, peer, call, tokens);
  if (peer.via !== "poppy" || response.status !== 400) return response;
  const body = (await response
    .clone()
    .json()
    .catch(() => null)) as ErrorBody | null;
  if (body?.error !== "session_ended") return response;
  // Poppy §5.5: the request is sent again in a new session, once.
  endSession(context.identity, peer);
  return requestOnce(context, peer, call, tokens);
}

/** A call with the link's token, which is renewed as needed. A refusal is thrown. */
export async function callCompany<Body>(context: Context, id: string, call: Call): Promise<Body> {
  const link = await loadLink(context.records, id);
  try {
    const tokens = await freshTokens(context, link);
    let response = await request(context, link, call, tokens);
    if (response.status === 401) {
      response = await request(context, link, call, await freshTokens(context, link, tokens));
    }
    return await bodyOf<Body>(response);
  } catch (error) {
    await noteRefusal(context.records, link, asRefusal(error));
    await heedRetryAfter(context.records, id, asRefusal(error));
    throw error;
  }
}
