// Serves the demo's page, and plays for it the store's staff, the signed-in customer and the phone.

import { serveStatic } from "@hono/node-server/serve-static";
import { type Context, Hono } from "hono";
import { csrf } from "hono/csrf";
import { proxy } from "hono/proxy";
import type { Store } from "../../../examples/store/backend.ts";
import type { Scene, Text } from "../../../www/demo/scene.ts";

const CUSTOMER = "cus_a";

/** Stands in for the store's SMS and email provider. What it gets stays in memory. */
export interface Phone {
  text?: Text;
}

interface Cast {
  page: string;
  issuer: string;
  store: Store;
  phone: Phone;
  agent: { origin: string; ownerSecret: string };
}

export function pageServer({ page, issuer, store, phone, agent }: Cast): Hono {
  const app = new Hono().onError((error, c) =>
    "getResponse" in error
      ? error.getResponse()
      : c.json({ error_description: error.message }, 502),
  );
  const relationshipOf = (c: Context) => store.relationships.get(c.req.query("relationship") ?? "");
  const missing = (c: Context, what: string) =>
    c.json({ error_description: `The store knows no such ${what}.` }, 404);

  // These routes have no login, so other sites must not reach them, by a form or by DNS rebinding.
  app.use(csrf(), async (c, next) => {
    const local = ["127.0.0.1", "localhost"].includes(new URL(c.req.url).hostname);
    return local ? next() : c.text("The demo answers only on 127.0.0.1 and localhost.", 403);
  });

  app.all("/agent/owner/*", async (c) =>
    proxy(agent.origin + c.req.path.slice("/agent".length), {
      method: c.req.method,
      headers: { authorization: `Bearer ${agent.ownerSecret}` },
      body: (await c.req.text()) || undefined,
    }),
  );

  app.get("/scene", (c) => {
    const relationship = relationshipOf(c);
    const customerId = relationship?.customer_id ?? CUSTOMER;
    return Response.json({
      domain: new URL(issuer).host,
      customer: store.customers.get(customerId)!,
      orders: store.orders.of(customerId),
      relationship,
      checks: relationship ? store.fraudChecks.through(relationship.relationship_id) : [],
      text: phone.text,
    } satisfies Scene);
  });

  app.post("/scene/orders/:id/ask", async (c) => {
    const relationship = relationshipOf(c);
    const order = store.orders.get(c.req.param("id"));
    if (!relationship || !order) return missing(c, order ? "relationship" : "order");
    await store.fraudChecks.ask(order, relationship.relationship_id);
    return c.json({});
  });

  app.post("/scene/revoke", async (c) => {
    const relationship = relationshipOf(c);
    if (!relationship) return missing(c, "relationship");
    await store.relationships.revoke(relationship);
    return c.json({});
  });

  app.post("/scene/reset", async (c) => {
    const relationship = relationshipOf(c);
    if (relationship) await store.relationships.revoke(relationship);
    for (const { id } of store.orders.of(relationship?.customer_id ?? CUSTOMER)) {
      store.orders.setStatus(id, "placed");
    }
    phone.text = undefined;
    return c.json({});
  });

  return app.use(serveStatic({ root: page }));
}
