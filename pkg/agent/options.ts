// What a caller hands over, checked before anything is stored or sent.

import { AgentError } from "./error.ts";
import type { Storage } from "./storage/storage.ts";
import { DAY } from "./time.ts";
import type { Message, Wish } from "./types.ts";

type PrivateJwk = { kty?: string; crv?: string; x?: string; y?: string; d?: string };

export interface AgentOptions {
  /** Where companies reach `fetch`. The agent's `client_id` is `{url}/agent.json`. */
  url: string;
  /** What consent screens call the agent. */
  name: string;
  storage: Storage;
  /**
   * A private P-256 JWK. Of several, the first signs and all are published. By default, one is made on
   * first use and kept in `storage`.
   */
  key?: PrivateJwk | PrivateJwk[];
  /** Called for each message, after it is stored. The company waits for it. */
  onMessage?(message: Message): unknown;
  /** Has `tick` call `onMessage` again until it succeeds, also after a crash. By default it is called once. */
  atLeastOnce?: boolean;
  /** Has `tick` delete messages, ended links and unused pseudonyms after this long. A day at least. */
  retentionSeconds?: number;
}

const isText = (value: unknown) => typeof value === "string" && value.trim() !== "";
const isCount = (value: unknown) => Number.isSafeInteger(value) && Number(value) > 0;

/** Validates the options, and gives the agent's URL. */
export function checkOptions({ url, name, storage, key, retentionSeconds }: AgentOptions): URL {
  const base = URL.canParse(url) ? new URL(url) : undefined;
  if (!base || !/^https?:$/.test(base.protocol) || base.search || base.hash || base.username) {
    throw new TypeError("url must be where the agent is served, like https://agent.example");
  }
  if (!isText(name)) throw new TypeError("name must be a string that is not empty");
  if (typeof storage?.commit !== "function") {
    throw new TypeError("storage must be a Storage, such as sqliteStorage(database)");
  }
  const keys = [key].flat();
  if (key !== undefined && !(keys.length > 0 && keys.every((it) => it?.crv === "P-256" && it.d))) {
    throw new TypeError("key must be a private P-256 JWK as an object, or a list of them");
  }
  if (retentionSeconds !== undefined && !(isCount(retentionSeconds) && retentionSeconds >= DAY)) {
    throw new TypeError(`retentionSeconds must be a whole number from ${DAY}`);
  }
  return base;
}

/** A wish often comes from a form, so its faults are refusals that a page can show. */
export function checkWish(wish: Wish): void {
  const given: Record<string, unknown> = { ...wish };
  const check = (name: string, holds: (value: unknown) => boolean, expected: string) => {
    if (!holds(given[name])) throw new AgentError(400, "invalid_request", `${name} ${expected}`);
  };
  const optional: typeof check = (name, holds, expected) =>
    check(name, (value) => value === undefined || holds(value), expected);

  check("company", isText, "must be a domain");
  check("person", isText, "must be your own id for the person");
  optional("via", (via) => via === "inbox" || via === "poppy", 'must be "inbox" or "poppy"');
  if (wish.via === "poppy") {
    optional("text", isText, "must be the words to ask with");
    for (const name of ["actions", "max_per_day", "duration_seconds"]) {
      optional(name, () => false, "cannot be set by Poppy, where the company offers the terms");
    }
    return;
  }
  optional("text", () => false, 'needs via: "poppy"');
  optional("actions", (all) => Array.isArray(all) && all.every(isText), "must be a list of ids");
  optional("max_per_day", isCount, "must be a whole number from 1");
  optional("duration_seconds", isCount, "must be a whole number from 1");
}

export function checkPerson(person: string): string {
  if (!isText(person)) throw new TypeError("person must be your own id for the person");
  return person;
}
