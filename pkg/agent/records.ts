// What the agent keeps, and transactions over any `Storage`.

import type { JWK } from "jose";
import type { Change, Storage } from "./storage/storage.ts";
import type { Answer, Link, Message, Terms } from "./types.ts";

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
  /** What the company last said in words. */
  said?: string;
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
  };
}

/** The value of each kind of record. The comments give the parts of its key. */
interface Kinds {
  key: JWK;
  /** Keyed by link id. */
  link: StoredLink;
  /** Keyed by link id and `jti`. */
  message: Message;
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
type Kind = keyof Kinds;

const keyOf = (kind: Kind, parts: string[]) =>
  [kind, ...parts].map((part) => `${encodeURIComponent(part)}/`).join("");
const parsed = (text: string | undefined) => (text === undefined ? undefined : JSON.parse(text));

export class Transaction {
  readonly changes = new Map<string, Change>();
  readonly #storage: Storage;

  constructor(storage: Storage) {
    this.#storage = storage;
  }

  async get<K extends Kind>(kind: K, parts: string[]): Promise<Kinds[K] | undefined> {
    return parsed((await this.#change(keyOf(kind, parts))).value);
  }

  /** Writes a record, or deletes it if `value` is `undefined`. */
  async put<K extends Kind>(kind: K, parts: string[], value: Kinds[K] | undefined): Promise<void> {
    (await this.#change(keyOf(kind, parts))).value = JSON.stringify(value);
  }

  async #change(key: string): Promise<Change> {
    let change = this.changes.get(key);
    if (!change) {
      const value = await this.#storage.get(key);
      this.changes.set(key, (change = { key, expected: value, value }));
    }
    return change;
  }
}

export class Records {
  readonly #storage: Storage;

  constructor(storage: Storage) {
    this.#storage = storage;
  }

  async get<K extends Kind>(kind: K, parts: string[]): Promise<Kinds[K] | undefined> {
    return parsed(await this.#storage.get(keyOf(kind, parts)));
  }

  async list<K extends Kind>(kind: K, parts: string[], limit?: number): Promise<Kinds[K][]> {
    return (await this.#storage.list(keyOf(kind, parts), limit)).map(parsed);
  }

  /** Runs `work` again whenever something that it read has changed, so it must call no company. */
  async transact<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    for (;;) {
      const tx = new Transaction(this.#storage);
      const result = await work(tx);
      if (await this.#storage.commit([...tx.changes.values()])) return result;
    }
  }

  /** Gives the stored record, after storing `fresh` if there was none. */
  ensure<K extends Kind>(kind: K, parts: string[], fresh: Kinds[K]): Promise<Kinds[K]> {
    return this.transact(async (tx) => {
      const value = (await tx.get(kind, parts)) ?? fresh;
      await tx.put(kind, parts, value);
      return value;
    });
  }
}
