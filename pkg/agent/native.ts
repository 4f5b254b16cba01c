// The native profile: the relationship is asked for in the device request, and has its own routes.

import { openLink, takeAgreement } from "./consent.ts";
import type { Context } from "./context.ts";
import { callCompany } from "./endpoint.ts";
import { Issuer, type Peer } from "./issuer.ts";
import { endLink } from "./links.ts";
import type { Path } from "./path.ts";
import type { StoredLink } from "./records.ts";
import type { Terms } from "./types.ts";

export function askNatively(context: Context, peer: Peer & { person: string }, terms: Terms) {
  const { actions = peer.company.actions, max_per_day, duration_seconds } = terms;
  const limits = { max_per_day, duration_seconds };
  const type = "https://vxpprotocol.org/rar/relationship";
  const details = [{ type, identifier: "relationship", actions, limits }];
  const parameters = { authorization_details: JSON.stringify(details) };
  return openLink(context, peer, parameters, { asked: { actions, ...limits } });
}

const pathOf = (link: StoredLink) => ["relationships", link.relationship?.id ?? ""];

export const native: Path = {
  // R3: the person may approve and leave the relationship out.
  advance: (context, link) =>
    link.own.granted
      ? takeAgreement(context, link, link.own.granted)
      : endLink(context.records, link, "declined"),

  async reply(context, link, { content }, decision) {
    const answer = await callCompany<{ receipt?: unknown }>(context, link.id, {
      method: "POST",
      path: [...pathOf(link), "replies"],
      body: { alert_id: content.alert_id, decision },
    });
    return answer.receipt;
  },

  // Reads the relationship (R11). Its state is unsigned, so it may end a link but never revive one.
  async check(context, link) {
    const call = { method: "GET", path: pathOf(link) } as const;
    const { state } = await callCompany<{ state?: unknown }>(context, link.id, call);
    if (state === "revoked" || state === "expired") await endLink(context.records, link, state);
  },

  // Revokes the relationship (R10).
  async release(context, link) {
    if (link.relationship) {
      await callCompany(context, link.id, { method: "DELETE", path: pathOf(link) });
    } else if (link.own.tokens) {
      await new Issuer(context.identity, link).revoke(link.own.tokens);
    }
  },
};
