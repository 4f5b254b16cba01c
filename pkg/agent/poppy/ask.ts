// R12: the agent asks in words. It does so signed out first, to learn the one scope to sign in for.

import { type Asker, openLink } from "../consent.ts";
import type { Context } from "../context.ts";
import { request } from "../endpoint.ts";
import { AgentError } from "../error.ts";
import { bodyOf } from "../http.ts";
import { checked, PATIENCE, type Read, reading, said, utterance } from "./conversation.ts";

export const DEFAULT_WORDS = "Please set up a VXP relationship with my agent.";

export const noOffer = (words = "the company made no offer") =>
  new AgentError(422, "no_offer", words);

export async function askInWords(context: Context, peer: Asker, ask = DEFAULT_WORDS) {
  const last_read = Date.now();
  const body = utterance(crypto.randomUUID(), ask);
  const started = await request(context, peer, { method: "POST", path: [], body });
  // A company that talks to nobody signed out names the scope in its challenge (RFC 6750 §3).
  const challenged = started.headers.get("www-authenticate")?.match(/\bscope="([^"]+)"/)?.[1];
  const signIn = (scope: string, place: { id?: string; cursor?: string }) =>
    openLink(context, peer, { scope }, { asked: {}, conversation: { ...place, ask, last_read } });
  if (started.status === 401 && challenged) return signIn(challenged, {});

  const { conversation_id: id } = checked({ ...(await bodyOf<Read>(started)), events: [] });
  let cursor: string | undefined;
  let words: string | undefined;
  for (let reads = 0; reads < PATIENCE.reads; reads++) {
    const response = await request(context, peer, reading(id, cursor, PATIENCE.wait));
    const { events, working, has_more, ...rest } = checked(await bodyOf<Read>(response));
    cursor = rest.cursor ?? cursor;
    const scope = events.find(({ type }) => type === "authorization")?.scope;
    if (typeof scope === "string") return signIn(scope, { id, cursor });
    words = events.map((event) => said(event).text).findLast(Boolean) ?? words;
    if (words && !working && !has_more) break;
  }
  throw noOffer(words);
}
