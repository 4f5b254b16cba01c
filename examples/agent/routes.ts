// Three routes for companies, and under /owner those of the agent's page.

import { Hono, type HonoRequest } from "hono";
import { bearerAuth } from "hono/bearer-auth";
import { HTTPException } from "hono/http-exception";
import { ResponseBodyError } from "oauth4webapi";
import type { Links } from "./links.ts";
import { type Client, Refusal } from "./protocol.ts";
import type { Wish } from "./views.ts";

/** The request's JSON, which must have text in each of these members. */
async function bodyWith<Name extends string>(request: HonoRequest, code: string, ...names: Name[]) {
  const body = await request.json<Record<string, unknown>>().catch(() => null);
  const missing = names.find((name) => typeof body?.[name] !== "string");
  if (missing) throw new Refusal(400, code, `the body must be JSON with a string "${missing}"`);
  return body as Record<Name, string>;
}

function errorResponse(error: Error): Response {
  const answer = (status: number, code: string, description = code) =>
    Response.json({ error: code, error_description: description }, { status });
  if (error instanceof HTTPException) return error.getResponse();
  if (error instanceof Refusal) return answer(error.status, error.code, error.message);
  if (error instanceof ResponseBodyError) return answer(502, error.error, error.error_description);
  return answer(502, "company_unavailable", `the call to the company failed: ${error.message}`);
}

export function routes(client: Client, links: Links, ownerSecret: string): Hono {
  const app = new Hono().onError(errorResponse);

  app.get("/agent.json", (c) => c.json(client.metadataDocument()));
  app.get("/jwks.json", () => Response.json(client.publicKeys()));
  app.post("/inbox", async (c) => {
    const { message } = await bodyWith(c.req, "malformed_message", "message");
    await links.receive(message);
    return c.json({ received: true }, 202);
  });

  // Each of the owner's routes answers with the list as it then stands.
  const list = () => Response.json({ links: links.list() });
  const refused = {
    message: { error: "invalid_secret", error_description: "That is not the owner's secret." },
  };
  app.use(
    "/owner/*",
    bearerAuth({ token: ownerSecret, invalidToken: refused, invalidAuthenticationHeader: refused }),
  );
  app.get("/owner/links", list);
  app.post("/owner/links", async (c) => {
    // The company checks the actions and the limits.
    await links.ask((await bodyWith(c.req, "invalid_request", "company")) as Wish);
    return list();
  });
  app.post("/owner/links/:id/answer", async (c) => {
    const body = await bodyWith(c.req, "invalid_request", "message_id", "decision");
    await links.answer(c.req.param("id"), body.message_id, body.decision);
    return list();
  });
  app.post("/owner/links/:id/check", (c) => links.check(c.req.param("id")).then(list));
  app.post("/owner/links/:id/revoke", (c) => links.revoke(c.req.param("id")).then(list));
  app.delete("/owner/links/:id", (c) => {
    links.forget(c.req.param("id"));
    return list();
  });
  return app;
}
