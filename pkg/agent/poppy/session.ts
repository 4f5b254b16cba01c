// Poppy 1.0 §5: a session is a JWT on each request, signed by a key that the agent's own vouches for.

import { base64url } from "jose";
import { BoundedCache } from "../../shared/bounded-cache.ts";
import type { Identity } from "../identity.ts";
import type { Peer } from "../issuer.ts";
import { generateJwk, importKey, type Key, sign } from "../keys.ts";
import type { Tokens } from "../kinds.ts";
import { HOUR, now } from "../time.ts";

const DELEGATION_SECONDS = HOUR;
const RENEW_AFTER_SECONDS = DELEGATION_SECONDS / 2;

interface Session {
  sid: string;
  key: Key;
  delegation: string;
  /** The agent's key that signed the delegation. */
  signer: string;
  iat: number;
}

/** Sessions are throwaway, so one that is no longer here is simply started again. */
const sessions = new BoundedCache<{ current?: Session }>();

// Poppy §5.2: a delegated key signs for one User ID only.
const slotOf = ({ clientId }: Identity, { company, subject }: Peer) =>
  sessions.get(JSON.stringify([clientId, company.issuer, subject]), () => ({}));

/** Makes the next request start a new session (Poppy §5.5). */
export function endSession(identity: Identity, peer: Peer): void {
  slotOf(identity, peer).current = undefined;
}

async function sessionOf(identity: Identity, peer: Peer): Promise<Session> {
  const [slot, signer, iat] = [slotOf(identity, peer), await identity.keys.signing(), now()];
  const known = slot.current;
  if (known?.signer === signer.kid && iat < known.iat + RENEW_AFTER_SECONDS) return known;
  const key = await importKey(await generateJwk());
  const delegation = await sign(
    signer,
    { typ: "poppy-delegation+jwt" },
    { iss: identity.clientId, cnf: { jwk: key.jwk }, iat, exp: iat + DELEGATION_SECONDS },
  );
  return (slot.current = { sid: crypto.randomUUID(), key, delegation, signer: signer.kid, iat });
}

async function sha256(text: string): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return base64url.encode(new Uint8Array(digest));
}

export async function poppyHeaders(
  identity: Identity,
  peer: Peer,
  method: string,
  url: URL,
  tokens?: Tokens,
): Promise<Record<string, string>> {
  const { sid, key, delegation } = await sessionOf(identity, peer);
  const claims = {
    iss: identity.clientId,
    aud: peer.company.issuer,
    sub: peer.subject,
    sid,
    htm: method,
    htu: url.origin + url.pathname,
    ath: tokens && (await sha256(tokens.access_token)),
  };
  const session = await sign(key, { typ: "poppy-session+jwt", poppy_dlg: delegation }, claims);
  return { "poppy-session": session, "poppy-version": "1.0" };
}
