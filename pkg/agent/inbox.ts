// R7: receiving a company's request, and the routes that companies call.

import { type CompanyRequestClaims, verifyCompanyRequest } from "vxp-relationship/verify";
import { boundedText } from "../shared/body.ts";
import { type Context, withoutKeys } from "./context.ts";
import { AgentError, asRefusal } from "./error.ts";
import type { Records } from "./records.ts";
import { rule } from "./rules.ts";
import type { Message } from "./types.ts";

const MAX_BODY_BYTES = 64 * 1024;
/** The refusals which show that the company signed something outside its agreement. */
const OVERSTEPS = ["action_not_authorized", "relationship_limit_exceeded"];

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

/** One transaction checks the `jti` and the limit, and stores the message. */
function admit(records: Records, request: CompanyRequestClaims, jws: string, arrived: number) {
  const { iss, rel, jti, action, content } = request;
  const received_at = Math.floor(arrived / 1000);
  const requestId = typeof content.request_id === "string" ? content.request_id : undefined;
  return records.transact(async (tx): Promise<Message | AgentError> => {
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
    const message = { ...admitted.message, ...place, action, content, jws, received_at } as Message;
    link.own.allowance = admitted.allowance;
    await tx.put("link", [link.id], link);
    await tx.put("message", [link.id, jti], message);
    await tx.put("seen", [iss, jti], true);
    if (requestId) await tx.put("request", [requestId], iss);
    return message;
  });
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
  if (!verdict.valid) return rule("refuseInvalid", verdict);

  const message = await admit(records, verdict.claims, jws, arrived);
  if (message instanceof AgentError) throw message;
  try {
    await context.onMessage(message);
  } catch (error) {
    // The message is stored, so the company must not be told that it failed to arrive.
    console.error("vxp-relationship/agent: onMessage failed", error);
  }
}

async function deliver(context: Context, request: Request): Promise<Response> {
  const body = await boundedText(request, MAX_BODY_BYTES);
  if (body === undefined) throw new AgentError(413, "message_too_large", "the limit is 64 KB");
  await receive(context, body, Date.now());
  return Response.json({ received: true }, { status: 202 });
}

function refuse({ status, body }: AgentError, headers: Record<string, string> = {}): Response {
  if (body.retry_after) headers["retry-after"] = String(body.retry_after);
  return Response.json(body, { status, headers });
}

/** Routes by path alone, since a proxy may have changed the host. */
export async function handle(context: Context, request: Request): Promise<Response> {
  const { identity } = context;
  const routes: [url: string, methods: string[], () => Promise<Response>][] = [
    [identity.clientId, ["GET", "HEAD"], async () => Response.json(identity.metadata())],
    [identity.jwksUri, ["GET", "HEAD"], async () => Response.json(await identity.jwks())],
    [identity.inboxUri, ["POST"], () => deliver(context, request)],
  ];
  const wanted = identity.origin + new URL(request.url).pathname;
  const [, methods, respond] = routes.find(([url]) => url === wanted) ?? [];
  if (!methods || !respond)
    return refuse(new AgentError(404, "not_found", "there is no such route"));
  if (!methods.includes(request.method)) {
    const allow = methods.join(", ");
    return refuse(new AgentError(405, "method_not_allowed", `it takes ${allow}`), { allow });
  }
  return respond().catch((error) => refuse(asRefusal(error)));
}
