// Poppy 1.0 §5: a session is a JWT on each request, signed by a key that the agent's own vouches for.

import { base64url } from "jose";
import { generateJwk, type Identity, importKey, type Key, sign } from "../identity.ts";
import type { Peer } from "../issuer.ts";
import { now } from "../links.ts";
import type { Tokens } from "../records.ts";

const DELEGATION_SECONDS = 3600;
const RENEW_AFTER_SECONDS = DELEGATION_SECONDS / 2;

interface Delegate {
  key: Key;
  delegation: string;
  iat: number;
}

const delegates = new WeakMap<Identity, Delegate>();

async function delegateOf(identity: Identity): Promise<Delegate> {
  const [known, iat] = [delegates.get(identity), now()];
  if (known && iat < known.iat + RENEW_AFTER_SECONDS) return known;
  const key = await importKey(await generateJwk());
  const delegation = await sign(
    (await identity.load()).key,
    { typ: "poppy-delegation+jwt" },
    { iss: identity.clientId, cnf: { jwk: key.jwk }, iat, exp: iat + DELEGATION_SECONDS },
  );
  delegates.set(identity, { key, delegation, iat });
  return { key, delegation, iat };
}

async function sha256(text: string): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return base64url.encode(new Uint8Array(digest));
}

export async function poppyHeaders(
  identity: Identity,
  { company, subject }: Peer,
  method: string,
  url: URL,
  tokens?: Tokens,
): Promise<Record<string, string>> {
  const { key, delegation } = await delegateOf(identity);
  const claims = {
    iss: identity.clientId,
    aud: company.issuer,
    sub: subject,
    // A session lasts as long as its key, and no two people share one.
    sid: await sha256(key.kid + subject),
    htm: method,
    htu: url.origin + url.pathname,
    ath: tokens && (await sha256(tokens.access_token)),
  };
  const session = await sign(key, { typ: "poppy-session+jwt", poppy_dlg: delegation }, claims);
  return { "poppy-session": session, "poppy-version": "1.0" };
}
