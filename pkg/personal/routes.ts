// Who may call what: companies the inbox, assistants the MCP endpoint, and the owner all under /owner.

import { Hono } from "hono";
import { AgentError } from "vxp-relationship/agent";
import { z } from "zod";
import { isFromAnotherSite } from "../shared/same-site.ts";
import { bodyOf } from "./input.ts";
import { linkRoutes } from "./link-routes.ts";
import { MCP_PATH } from "./oauth.ts";
import { overview } from "./overview.ts";
import type { Parts } from "./parts.ts";
import { settingRoutes } from "./setting-routes.ts";
import type { SignIn } from "./sign-in.ts";
import { OWNER } from "./views.ts";

function errorResponse(error: Error): Response {
  if (!(error instanceof AgentError)) throw error;
  const headers = error.retryAfter ? { "retry-after": String(error.retryAfter) } : undefined;
  return Response.json(error.body, { status: error.status, headers });
}

export function routes(parts: Parts, signIn: SignIn, onOwner: () => void): Hono {
  const { agent, mcp, oauth } = parts;
  const app = new Hono().onError(errorResponse);

  app.use("/owner/*", async (c, next) => {
    if (isFromAnotherSite(c.req.raw)) {
      throw new AgentError(403, "cross_site_request", "only the agent's own page may call this");
    }
    await next();
    c.header("cache-control", "no-store");
  });
  app.post("/owner/session", async (c) => {
    const { secret } = await bodyOf(c, { secret: z.string() });
    return c.json({}, 200, { "set-cookie": await signIn.unlock(c.req.raw, secret) });
  });
  app.delete("/owner/session", async (c) =>
    c.json({}, 200, { "set-cookie": await signIn.lock(c.req.raw) }),
  );
  app.use("/owner/*", async (c, next) => {
    await signIn.require(c.req.raw);
    onOwner();
    await next();
  });

  app.get("/owner/overview", async (c) => Response.json(await overview(parts, c.req.queries())));
  app.get("/owner/approvals/:id", async (c) =>
    c.json(await mcp.approvals.get(OWNER, c.req.param("id"))),
  );
  app.post("/owner/approvals/:id", async (c) => {
    const { decision } = await bodyOf(c, { decision: z.enum(["approve", "deny"]) });
    return c.json(await mcp.approvals.decide(OWNER, c.req.param("id"), decision));
  });
  app.route("/owner/links", linkRoutes(parts));
  app.route("/owner", settingRoutes(parts));

  app.all(MCP_PATH, (c) => oauth.serveResource(c.req.raw));
  app.all("/.well-known/oauth-protected-resource/*", (c) => oauth.serveResource(c.req.raw));
  app.all("/.well-known/oauth-authorization-server", (c) => oauth.serveIssuer(c.req.raw));
  app.all("/oauth/*", (c) => oauth.serveIssuer(c.req.raw));
  return app.all("*", (c) => agent.fetch(c.req.raw));
}
