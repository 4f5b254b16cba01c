// The owner's routes for relationships and their messages.

import { type Context, Hono } from "hono";
import type { Link, MessageRef, PersonWish } from "vxp-relationship/agent";
import { z } from "zod";
import { bodyOf } from "./input.ts";
import { linkView } from "./overview.ts";
import type { Parts } from "./parts.ts";
import { forgetReadMarks, markRead } from "./read-marks.ts";
import { type LinkWithMessages, OWNER } from "./views.ts";

export function linkRoutes(parts: Parts): Hono {
  const { kv, mcp } = parts;
  const agent = parts.agent.for(OWNER);
  const app = new Hono();

  async function withMessages(link: Link): Promise<LinkWithMessages> {
    return { ...linkView(parts, link), messages: await agent.messages(link.id) };
  }
  async function list(): Promise<Response> {
    return Response.json({ links: await Promise.all((await agent.links()).map(withMessages)) });
  }
  /** A change answers with the list as it then stands, unless the caller has no use for it (RFC 7240). */
  function onChange(
    method: string,
    path: string,
    act: (id: string, c: Context) => Promise<unknown>,
  ) {
    app.on(method, path, async (c: Context) => {
      await act(c.req.param("id") ?? "", c);
      return c.req.header("prefer") === "return=minimal" ? Response.json({}) : list();
    });
  }
  function onMessage<Shape extends z.ZodRawShape>(
    verb: string,
    shape: Shape,
    act: (message: MessageRef, body: z.output<z.ZodObject<Shape>>) => Promise<unknown>,
  ): void {
    onChange("POST", `/:id/${verb}`, async (link_id, c) => {
      const { message_id: id } = await bodyOf(c, { message_id: z.string() });
      await act({ link_id, id }, await bodyOf(c, shape));
    });
  }

  app.get("/", list);
  app.get("/:id", async (c) =>
    Response.json(await withMessages(await agent.link(c.req.param("id")))),
  );
  // `ask` validates the other members.
  onChange("POST", "/", async (_, c) =>
    agent.ask((await bodyOf(c, { company: z.string() })) as PersonWish),
  );
  onChange("POST", "/:id/check", (id) => agent.check(id));
  onChange("POST", "/:id/renew", (id) => agent.renew(id));
  onChange("POST", "/:id/revoke", (id) => agent.revoke(id));
  onChange("DELETE", "/:id", (id) => agent.forget(id).then(() => forgetReadMarks(kv, id)));

  const choice = { decision: z.string(), always: z.boolean().optional() };
  onMessage("answer", choice, async (message, { decision, always }) => {
    await agent.answer(message, decision);
    if (always) await mcp.standingAnswers.set(OWNER, message, decision);
  });
  // The digest is that of the terms on the owner's screen.
  onMessage("accept", { terms_digest: z.string() }, (message, { terms_digest }) =>
    agent.accept(message, { personApproved: true, terms_digest }),
  );
  onMessage("counter", { terms: z.record(z.string(), z.unknown()) }, (message, { terms }) =>
    agent.counter(message, terms),
  );
  onMessage("decline", {}, (message) => agent.decline(message));
  onMessage("review", {}, (message) => agent.review(message));
  onMessage("proof", {}, (message) => agent.proof(message));
  onMessage("read", {}, async (message) => markRead(kv, await agent.message(message)));
  return app;
}
