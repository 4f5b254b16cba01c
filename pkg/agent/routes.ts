// The routes that companies call.

import { boundedText } from "../shared/body.ts";
import { takeHint } from "./check.ts";
import type { Context } from "./context.ts";
import { AgentError, asRefusal } from "./error.ts";
import { receive } from "./inbox.ts";

const MAX_BODY_BYTES = 64 * 1024;
const MAX_HINT_BYTES = 2048;

async function deliver(context: Context, request: Request): Promise<Response> {
  const body = await boundedText(request, MAX_BODY_BYTES);
  if (body === undefined) throw new AgentError(413, "message_too_large", "the limit is 64 KB");
  await receive(context, body, Date.now());
  return Response.json({ received: true }, { status: 202 });
}

/** The answer is the same whether or not the agent knows the ids. */
async function hint(context: Context, request: Request): Promise<Response> {
  const text = await boundedText(request, MAX_HINT_BYTES);
  const body = (await new Response(text).json().catch(() => null)) as Record<
    string,
    unknown
  > | null;
  const isId = (id: unknown) => typeof id === "string" && /^[!-~]+$/.test(id);
  if (!body || !isId(body.iss) || !isId(body.relationship_id)) {
    throw new AgentError(
      400,
      "malformed_hint",
      "the body must be JSON with iss and relationship_id",
    );
  }
  await takeHint(context, body);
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
    [identity.statusUri, ["POST"], () => hint(context, request)],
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
