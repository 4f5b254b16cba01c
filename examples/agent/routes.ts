// Under /owner, the routes of the agent's page. The rest are the inbox's.

import { type Context, Hono } from "hono";
import { bearerAuth } from "hono/bearer-auth";
import { HTTPException } from "hono/http-exception";
import { type Agent, AgentError, type Link, type Wish } from "vxp-relationship/agent";
import type { Errands } from "./errands.ts";
import type { LinkView } from "./views.ts";

const PERSON = "owner";

const invalid = (cause: string) => new AgentError(400, "invalid_request", cause);

/** The request's JSON, which must have text in each of these members. */
async function bodyWith<Name extends string>(c: Context, ...names: Name[]) {
  const body = await c.req.json<Record<string, unknown>>().catch(() => null);
  const missing = names.find((name) => typeof body?.[name] !== "string");
  if (missing) throw invalid(`the body must be JSON with a string "${missing}"`);
  return body as Record<Name, string> & Record<string, unknown>;
}

async function aboutMessage<Name extends string = never>(c: Context, ...names: Name[]) {
  const body = await bodyWith<Name | "message_id">(c, "message_id", ...names);
  return { body, message: { link_id: c.req.param("id") ?? "", id: body.message_id } };
}

function errorResponse(error: Error): Response {
  if (error instanceof HTTPException) return error.getResponse();
  if (error instanceof AgentError) return Response.json(error.body, { status: error.status });
  throw error;
}

export function routes(agent: Agent, errands: Errands, ownerSecret: string): Hono {
  async function viewOf(link: Link): Promise<LinkView> {
    const messages = await agent.messages(link.id);
    return {
      ...link,
      company_name: link.company.name,
      issuer: link.company.issuer,
      client_id: agent.clientId,
      messages: messages.map((it) => ({ ...it, trouble: errands.troubleWith(it) })),
    };
  }
  // Each of the owner's routes answers with the list as it then stands.
  async function list(): Promise<Response> {
    return Response.json({ links: await Promise.all((await agent.links()).map(viewOf)) });
  }

  const app = new Hono().onError(errorResponse);
  const refused = {
    message: { error: "invalid_secret", error_description: "That is not the owner's secret." },
  };
  app.use(
    "/owner/*",
    bearerAuth({ token: ownerSecret, invalidToken: refused, invalidAuthenticationHeader: refused }),
  );
  app.get("/owner/links", list);
  app.post("/owner/links", async (c) => {
    // `agent.ask` validates the other members.
    return agent.ask({ ...(await bodyWith(c, "company")), person: PERSON } as Wish).then(list);
  });
  app.post("/owner/links/:id/check", (c) => agent.check(c.req.param("id")).then(list));
  app.post("/owner/links/:id/revoke", (c) => agent.revoke(c.req.param("id")).then(list));
  app.delete("/owner/links/:id", (c) => agent.forget(c.req.param("id")).then(list));

  app.post("/owner/links/:id/answer", async (c) => {
    const { message, body } = await aboutMessage(c, "decision");
    return agent.answer(message, body.decision).then(list);
  });
  // Only the owner can call this, and the digest is that of the terms on their screen.
  app.post("/owner/links/:id/accept", async (c) => {
    const { message, body } = await aboutMessage(c, "terms_digest");
    const { terms_digest } = body;
    return agent.accept(message, { personApproved: true, terms_digest }).then(list);
  });
  app.post("/owner/links/:id/counter", async (c) => {
    const { message, body } = await aboutMessage(c);
    if (!(body.terms instanceof Object)) throw invalid('the body must have an object "terms"');
    return agent.counter(message, body.terms).then(list);
  });
  app.post("/owner/links/:id/decline", async (c) =>
    agent.decline((await aboutMessage(c)).message).then(list),
  );

  return app.all("*", (c) => agent.fetch(c.req.raw));
}
