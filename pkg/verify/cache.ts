// When a company's keys are fetched, and how long they are kept.

import { KeysUnavailableError, TIMEOUT_MS } from "./documents.ts";

/** A key that the company withdraws is trusted for this long at most, while the company answers. */
const FRESH_MS = 5 * 60_000;
/** How long known keys are still used while the company does not answer. */
const USABLE_MS = 60 * 60_000;
const REFETCH_INTERVAL_MS = 60_000;

interface Attempt<Keys> {
  result: Promise<Keys>;
  startedAt: number;
  settled: boolean;
}

/**
 * Waits for a fetch that another call began. in a Worker, a fetch dies unsettled with the request that
 * began it. So whoever waits for another's fetch keeps a timer of their own.
 */
function join<Keys>({ result }: Attempt<Keys>): Promise<Keys> {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(new KeysUnavailableError("timeout", "no answer came in time"));
    const timer = setTimeout(giveUp, TIMEOUT_MS);
    result.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** One company's published keys. Calls that overlap share one fetch. */
export class PublishedKeys<Keys> {
  readonly #fetch: () => Promise<Keys>;
  #known?: { keys: Keys; fetchedAt: number };
  #attempt?: Attempt<Keys>;
  #refetchedAt = -Infinity;

  constructor(fetch: () => Promise<Keys>) {
    this.#fetch = fetch;
  }

  /** The keys, if they are recent enough to be used without asking the company. */
  get fresh(): Keys | undefined {
    return this.#keysYoungerThan(FRESH_MS);
  }

  /** The keys as the company publishes them now, or the known ones if it cannot be reached. */
  async load(): Promise<{ keys: Keys; failure?: unknown }> {
    const known = this.#keysYoungerThan(USABLE_MS);
    if (!known) return { keys: await this.#share() };
    const repeated = this.#repeatLast();
    try {
      return { keys: await (repeated ?? this.#share()) };
    } catch (failure) {
      // Only a failure starts the pause, so a rotation just after a renewal is still seen.
      if (!repeated) this.#refetchedAt = Date.now();
      return { keys: known, failure };
    }
  }

  /** Fetches the keys again for an unknown `kid`. Anyone can send one, so this is rate-limited. */
  refetch(): Promise<Keys> {
    const repeated = this.#repeatLast();
    if (repeated) return repeated;
    this.#refetchedAt = Date.now();
    return this.#share();
  }

  #keysYoungerThan(age: number): Keys | undefined {
    return this.#known && Date.now() - this.#known.fetchedAt < age ? this.#known.keys : undefined;
  }

  /** Repeats the outcome of the last refetch for a minute, in place of fetching again. */
  #repeatLast(): Promise<Keys> | undefined {
    if (!this.#attempt || Date.now() - this.#refetchedAt >= REFETCH_INTERVAL_MS) return undefined;
    return this.#attempt.settled ? this.#attempt.result : this.#share();
  }

  #share(): Promise<Keys> {
    const startedAt = Date.now();
    const last = this.#attempt;
    if (last && !last.settled && startedAt - last.startedAt < TIMEOUT_MS) return join(last);
    const result = this.#fetch()
      .then((keys) => {
        this.#known = { keys, fetchedAt: startedAt };
        return keys;
      })
      .finally(() => (attempt.settled = true));
    const attempt: Attempt<Keys> = { result, startedAt, settled: false };
    this.#attempt = attempt;
    return result;
  }
}
