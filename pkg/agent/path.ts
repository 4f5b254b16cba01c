import type { Context } from "./context.ts";
import type { StoredLink } from "./kinds.ts";
import type { OfKind } from "./messages.ts";

export interface PollOptions {
  /** In a conversation, how many seconds to wait for news: 0 (the default) to 25. */
  wait?: number;
  signal?: AbortSignal;
}

/** All that differs between the inbox and a conversation, once a link exists. */
export interface Path {
  /** Takes one step for a link whose device code, if it had one, has been redeemed. */
  advance(context: Context, link: StoredLink, options: PollOptions): Promise<unknown>;
  /** Sends an answer, and gives the receipt, unverified. */
  reply(
    context: Context,
    link: StoredLink,
    question: OfKind<"question">,
    decision: string,
  ): Promise<unknown>;
  /** Ends the link if the company has ended the relationship. */
  check(context: Context, link: StoredLink): Promise<void>;
  /** Tells the company that the link has ended. */
  release(context: Context, link: StoredLink): Promise<void>;
}
