// Plays, for the demo's page, one company's staff, its signed-in customer and their phone.

import { type Context, Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import type { NewRequest } from "vxp-relationship/company";
import type { Company } from "../../../examples/company/company.ts";
import type { Scene, Text } from "../../../www/demo/scene.ts";
import type { Desk } from "./desks.ts";

/** Stands in for the company's SMS and email provider. What it gets stays in memory. */
export interface Phone {
  text?: Text;
}

interface Cast {
  issuer: string;
  site?: string;
  backend: Company;
  desk: Desk;
  phone: Phone;
}

function known<T>(value: T | undefined, what: string): T {
  if (value !== undefined) return value;
  const res = Response.json({ error_description: `The company knows no such ${what}.` });
  throw new HTTPException(404, { res });
}

export function sceneRoutes({ issuer, site, backend, desk, phone }: Cast): Hono {
  const { api, customers, relationships, requests, reviews } = backend;
  const app = new Hono();
  const relationshipOf = (c: Context) => relationships.get(c.req.query("relationship") ?? "");

  /**
   * The customer who signed in for the relationship or, before that, the one that the page plays as.
   */
  function customerOf(c: Context) {
    const id = relationshipOf(c)?.customer_id || c.req.query("customer") || desk.lead;
    return known(customers.get(id), "customer");
  }

  async function send(c: Context, request: NewRequest | undefined) {
    const { relationship_id } = known(relationshipOf(c), "relationship");
    await requests.send(relationship_id, known(request, "item"));
    return c.json({});
  }

  app.get("/", (c) => {
    const relationship = relationshipOf(c);
    const customer = customerOf(c);
    return Response.json({
      issuer,
      site,
      customer,
      items: desk.items(customer.id),
      relationship,
      requests: relationship ? requests.through(relationship.relationship_id) : [],
      reviews: reviews.waiting(),
      text: phone.text,
    } satisfies Scene);
  });

  app.post("/items/:id/ask", (c) => send(c, desk.question(c.req.param("id"))));
  app.post("/items/:id/propose", (c) => send(c, desk.proposal(c.req.param("id"), c.req.query())));

  app.get("/outbox/:id/proof", async (c) => {
    const { content } = await api.outboxRecord(c.req.param("id"));
    const id = known(content.operation_id, "operation");
    const document = JSON.stringify([await api.proof(id), await api.operation(id)]);
    return c.redirect(`/verify/#${new URLSearchParams({ company: issuer, document })}`);
  });

  app.post("/reviews/:id/:decision{approved|denied}", async (c) => {
    const { id, decision } = c.req.param();
    const operation = known(
      reviews.waiting().find((it) => it.operation_id === id),
      "review",
    );
    await reviews.decide(operation, decision === "approved" ? "approved" : "denied", "dispatch");
    return c.json({});
  });

  app.post("/revoke", async (c) => {
    await relationships.revoke(known(relationshipOf(c), "relationship"));
    return c.json({});
  });

  app.post("/restock", (c) => {
    desk.reset(customerOf(c).id);
    return c.json({});
  });

  app.post("/reset", async (c) => {
    const relationship = relationshipOf(c);
    if (relationship) await relationships.revoke(relationship);
    desk.reset(customerOf(c).id);
    phone.text = undefined;
    return c.json({});
  });

  return app;
}
