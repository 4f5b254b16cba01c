// What the agent keeps. A member that version 0.1 did not store is optional.

import type { JWK } from "jose";
import type { Answer, Link, Message, Standing, Terms } from "./types.ts";

export interface Tokens {
  access_token: string;
  token_type: string;
  expires_at: number;
  refresh_token?: string;
}

export interface Conversation {
  /** The conversation's id. It is absent until sign-in if the company refuses signed-out callers. */
  id?: string;
  /** The words to ask with, until they have been sent signed in. */
  ask?: string;
  cursor?: string;
  /** When the last read that reached the end began, in milliseconds. */
  last_read: number;
  /** When a read last brought anything, in Unix seconds. */
  last_news?: number;
  /** What the company last said in words. */
  said?: string;
}

/** Work that is tried until it succeeds. */
export interface Retry {
  /** When the next try is due, in Unix seconds. */
  at: number;
  tries: number;
}

/** A link with the private members that callers never see. */
export interface StoredLink extends Link {
  own: {
    asked: Terms;
    /** When a pending link lapses. */
    consent_until: number;
    device?: { code: string; interval: number };
    /** The token response's `relationships[0]`, kept in case the keys to verify it are down. */
    granted?: unknown;
    tokens?: Tokens;
    conversation?: Conversation;
    allowance?: unknown;
    received: number;
    /** Poppy §4.5: no two people share a DPoP key. A link of version 0.1 uses the agent's first key. */
    dpop_key?: JWK;
    /** Until then, another call is refreshing the tokens. */
    refreshing_until?: number;
    /** When to ask the company what has changed. */
    check_at?: number;
    /** How many reads status hints have caused in the minute that ends at `until`. */
    hinted?: { reads: number; until: number };
    /** The company has yet to be told that the link ended, or with `keeps_grant` to close its conversation. */
    release?: Retry & { keeps_grant?: true };
    /** The link has been deleted, and only what its release needs is left. */
    forgotten?: true;
    /** The link and its messages are in the indexes. */
    indexed?: true;
  };
}

type Stored<Kind> = Kind extends Message ? Omit<Kind, keyof Standing> : never;

export type StoredMessage = Stored<Message> & {
  /** A question's final state or refusal, as the company gave it. */
  reported?: string;
  /** It was seen not to be open. No message opens again. */
  closed?: true;
  /** `onMessage` has yet to take it. */
  handover?: Retry;
};

/** A person has a pseudonym at this issuer. */
export interface Acquaintance {
  person: string;
  issuer: string;
  /** When their last link there was deleted. */
  idle_since?: number;
}

export interface SigningKey {
  jwk: JWK;
  /** When it starts to sign, in Unix seconds. */
  from: number;
}

export type Target =
  | [kind: "link", id: string]
  | [kind: "message", linkId: string, jti: string]
  | [kind: "acquaintance", person: string, issuer: string];

/** An entry of an index. It repeats the parts of its own key, since `Storage.list` gives no keys. */
export interface Pointer {
  at: string[];
  to: Target;
}

export type Index = "due" | "aged" | "inbox" | "open" | "unsettled";

/** The value of each kind of record. The comments give the parts of its key. */
export interface Kinds extends Record<Index, Pointer> {
  /** The agent's first key. */
  key: JWK;
  /** The keys since the first rotation, oldest first. */
  keys: SigningKey[];
  /** How far the records of version 0.1 have been indexed. */
  upgrade: { stage: "subject" | "link" | "done"; after?: string[] };
  /** Keyed by person and issuer. */
  acquaintance: Acquaintance;
  /** The `jti` that replaced a message which had not arrived. Keyed by link id and that message's `jti`. */
  successor: string;
  /** Keyed by link id. */
  link: StoredLink;
  /** Keyed by link id and `jti`. */
  message: StoredMessage;
  /** An answer whose receipt waits for the company's keys. Keyed by link id and `jti`. */
  unverified: Answer;
  /** A person's pseudonym. Keyed by issuer and person. */
  subject: string;
  /** A link id. Keyed by person and link id. */
  person: string;
  /** A link id. Keyed by issuer and relationship id. */
  agreement: string;
  /** Marks a message as received. Keyed by issuer and `jti`. */
  seen: true;
  /** The issuer that used a request id. Keyed by that id. */
  request: string;
}
export type Kind = keyof Kinds;
