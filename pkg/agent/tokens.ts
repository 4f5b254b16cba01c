// A link's access token. Calls that need a new one together share one refresh, also across processes,
// because a company that rotates refresh tokens may take a second use of one for theft.

import type { Context } from "./context.ts";
import { AgentError, asRefusal } from "./error.ts";
import { Issuer } from "./issuer.ts";
import type { StoredLink, Tokens } from "./kinds.ts";
import { changeLink } from "./links.ts";
import { exactNow, now, sleepUntil } from "./time.ts";

/** A token is dropped this long before it expires. */
const EARLY_SECONDS = 30;
/** A refresh that has not reported by then died with its process. A call to a company takes less. */
const LEASE_SECONDS = 50;
const WAIT_SECONDS = 0.1;

/** A native link that cannot refresh goes on with a plain session. */
async function refresh({ identity }: Context, link: StoredLink): Promise<Tokens> {
  const issuer = new Issuer(identity, link);
  const used = link.own.tokens?.refresh_token;
  const outcome = used ? await issuer.refresh(used).catch(asRefusal) : undefined;
  if (outcome instanceof AgentError) {
    const hasEnded = ["invalid_grant", "unsupported_grant_type"].includes(outcome.code);
    if (!hasEnded) throw outcome;
  } else if (outcome) {
    return outcome;
  }
  if (link.via === "inbox") return issuer.session();
  throw new AgentError(403, "relationship_revoked", "the sign-in has ended");
}

/** Gives tokens that have not expired, and are not those that the company has just `refused`. */
export async function freshTokens(context: Context, link: StoredLink, refused?: Tokens) {
  const usable = ({ own: { tokens } }: StoredLink) => {
    const isFresh = tokens && now() < tokens.expires_at - EARLY_SECONDS;
    return isFresh && JSON.stringify(tokens) !== JSON.stringify(refused) ? tokens : undefined;
  };
  let tokens = usable(link);
  while (!tokens) {
    let hasLease = false;
    const latest = await changeLink(context.records, link.id, (it) => {
      hasLease = !usable(it) && (it.own.refreshing_until ?? 0) <= now();
      if (hasLease) it.own.refreshing_until = now() + LEASE_SECONDS;
    });
    if (hasLease) return refreshUnderLease(context, latest);
    tokens = usable(latest);
    if (!tokens) await sleepUntil(exactNow() + WAIT_SECONDS);
  }
  return tokens;
}

async function refreshUnderLease(context: Context, link: StoredLink): Promise<Tokens> {
  let tokens: Tokens | undefined;
  try {
    tokens = await refresh(context, link);
    return tokens;
  } finally {
    await changeLink(context.records, link.id, ({ own }) => {
      own.tokens = tokens ?? own.tokens;
      own.refreshing_until = undefined;
    });
  }
}
