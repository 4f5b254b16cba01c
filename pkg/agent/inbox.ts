// R7: receiving a company's request.

import { type CompanyRequestClaims, verifyCompanyRequest } from "vxp-relationship/verify";
import { type Context, withLead, withoutKeys } from "./context.ts";
import { AgentError, asRefusal } from "./error.ts";
import { handOver } from "./handover.ts";
import type { StoredMessage } from "./kinds.ts";
import { firstCheck } from "./links.ts";
import type { Records, Transaction } from "./records.ts";
import { rule } from "./rules.ts";
import { nextTry } from "./time.ts";

/** The refusals which show that the company signed something outside its agreement. */
const OVERSTEPS = ["action_not_authorized", "relationship_limit_exceeded"];

const JTI = /^[!-~]{1,256}$/;

const noAgreement = () =>
  new AgentError(403, "relationship_not_found", "no such agreement is held");

/** Nothing is fetched for an issuer that no agreement is held with. */
async function requireAgreementWith(records: Records, issuer: string): Promise<void> {
  if ((await records.list("agreement", [issuer], 1)).length > 0) return;
  // A request can arrive before the token response of a company that was asked. The company retries on
  // this code.
  if ((await records.list("subject", [issuer], 1)).length > 0) throw noAgreement();
  throw new AgentError(403, "unknown_issuer", "no agreement is held with its issuer");
}

/** Ties a message to the one that it replaces and the one that replaced it, in whichever order they come. */
async function noteReplacement(tx: Transaction, message: StoredMessage): Promise<void> {
  const { link_id, id, content } = message;
  const successor = await tx.get("successor", [link_id, id]);
  if (successor) message.replaced_by = successor;
  const { replaces } = content;
  if (typeof replaces !== "string" || !JTI.test(replaces) || replaces === id) return;
  message.replaces = replaces;
  const key = [link_id, replaces];
  const earlier = await tx.get("message", key);
  if (earlier) await tx.put("message", key, { ...earlier, replaced_by: id });
  else await tx.put("successor", key, id);
}

/** One transaction checks the `jti` and the limit, and stores the message. */
function admit(context: Context, request: CompanyRequestClaims, jws: string, arrived: number) {
  const { iss, rel, jti, action, content } = request;
  const received_at = Math.floor(arrived / 1000);
  const requestId = typeof content.request_id === "string" ? content.request_id : undefined;
  return context.records.transact(async (tx): Promise<StoredMessage | AgentError> => {
    const link = await tx.get("link", [(await tx.get("agreement", [iss, rel])) ?? ""]);
    if (link?.subject !== request.sub) return noAgreement();
    let admitted;
    try {
      admitted = rule("admit", {
        request,
        agreement: link.relationship?.claims,
        state: link.state,
        endpoint: link.via === "inbox" ? link.company.endpoint : null,
        request_owner: requestId && (await tx.get("request", [requestId])),
        is_replay: (await tx.get("seen", [iss, jti])) ?? false,
        allowance: link.own.allowance,
        now: arrived,
      });
    } catch (error) {
      const refused = asRefusal(error);
      if (OVERSTEPS.includes(refused.code)) {
        link.overstep = { error: refused.code, description: refused.message, jws, at: received_at };
        await tx.put("link", [link.id], link);
      }
      return refused;
    }
    const place = { link_id: link.id, id: jti, person: link.person, position: link.own.received++ };
    const message = {
      ...admitted.message,
      ...place,
      action,
      content,
      jws,
      received_at,
    } as StoredMessage;
    await noteReplacement(tx, message);
    if (context.atLeastOnce) message.handover = nextTry({ tries: 0 });
    const checkAt = Math.min(link.own.check_at ?? Infinity, firstCheck(link, message));
    if (checkAt < Infinity) link.own.check_at = checkAt;
    link.own.allowance = admitted.allowance;
    await tx.put("link", [link.id], link);
    await tx.put("message", [link.id, jti], message);
    await tx.put("seen", [iss, jti], true);
    if (requestId) await tx.put("request", [requestId], iss);
    return message;
  });
}

function refuseInvalid(verdict: { error: string }, jws: string): never {
  try {
    return rule("refuseInvalid", withLead(verdict, jws));
  } catch (error) {
    // Only the company sees the refusal, and only the agent's operator can set its clock.
    const { code, message } = asRefusal(error);
    if (code === "clock_behind") console.error(`vxp-relationship/agent: ${message}`);
    throw error;
  }
}

/**
 * Checks and stores the message in `{"message": JWS}`, whichever way it came, then hands it to the
 * caller. `arrived` is in milliseconds.
 */
export async function receive(context: Context, envelope: string, arrived: number): Promise<void> {
  const { records, identity } = context;
  const { iss, rel } = rule("readEnvelope", envelope);
  const { message: jws } = JSON.parse(envelope);
  await requireAgreementWith(records, iss);
  const link = await records.get("link", [(await records.get("agreement", [iss, rel])) ?? ""]);
  const verdict = await verifyCompanyRequest(jws, {
    issuer: iss,
    clientId: identity.clientId,
    subject: link?.subject,
    now: arrived / 1000,
  }).catch(withoutKeys);
  if (!verdict.valid) return refuseInvalid(verdict, jws);

  const message = await admit(context, verdict.claims, jws, arrived);
  if (message instanceof AgentError) throw message;
  try {
    await handOver(context, message);
  } catch (error) {
    // The message is stored, so the company must not be told that it failed to arrive.
    console.error("vxp-relationship/agent: onMessage failed", error);
  }
}
