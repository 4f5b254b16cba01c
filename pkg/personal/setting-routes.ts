// The owner's routes for standing answers, assistants and the webhook.

import { Hono } from "hono";
import { z } from "zod";
import { bodyOf } from "./input.ts";
import { MAX_NAME_CHARS } from "./oauth.ts";
import type { Parts } from "./parts.ts";
import { OWNER } from "./views.ts";

const done = () => Response.json({});

export function settingRoutes({ mcp, oauth, assistants, webhook }: Parts): Hono {
  const app = new Hono();

  app.delete("/standing-answers/:id", (c) =>
    mcp.standingAnswers.remove(OWNER, c.req.param("id")).then(done),
  );

  app.post("/assistants", async (c) => {
    const { name } = await bodyOf(c, { name: z.string().trim().min(1).max(MAX_NAME_CHARS) });
    return c.json(await assistants.makeToken(name), 201);
  });
  app.put("/assistants/:id", async (c) => {
    const { trusted } = await bodyOf(c, { trusted: z.boolean() });
    return assistants.setTrusted(c.req.param("id"), trusted).then(done);
  });
  app.delete("/assistants/:id", (c) => assistants.remove(c.req.param("id")).then(done));

  // The page at /authorize passes its own query on.
  app.get("/authorization", async (c) =>
    c.json(await oauth.applicantIn(new URL(c.req.url).search)),
  );
  app.post("/authorization", async (c) => {
    const { allowed } = await bodyOf(c, { allowed: z.boolean() });
    return c.json({ redirect_to: await oauth.decide(new URL(c.req.url).search, allowed) });
  });

  app.put("/webhook", async (c) => {
    const format = z.enum(["json", "text"]).default("json");
    const body = await bodyOf(c, { url: z.string().max(2000), format });
    await webhook.set(body.url, body.format);
    return c.json(webhook.read());
  });
  app.delete("/webhook", () => {
    webhook.remove();
    return done();
  });
  return app;
}
