// One person's agent: a Worker in front of one Durable Object.

import { DurableObject } from "cloudflare:workers";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { JWK } from "jose";
import { Links } from "./links.ts";
import { Client, generateKey } from "./protocol.ts";
import { routes } from "./routes.ts";
import { Storage } from "./storage.ts";

const MAX_BODY_BYTES = 64 * 1024;

interface Env {
  AGENT: DurableObjectNamespace<Agent>;
  ORIGIN: string;
  OWNER_SECRET: string;
}

export class Agent extends DurableObject<Env> {
  readonly #started = this.ctx.blockConcurrencyWhile(async () => {
    const { kv, sql } = this.ctx.storage;
    const key = kv.get<JWK>("key") ?? (await generateKey());
    kv.put("key", key);
    const client = new Client(this.env.ORIGIN, key);
    const links = new Links(client, new Storage(sql));
    return { links, app: routes(client, links, this.env.OWNER_SECRET) };
  });

  override async fetch(request: Request): Promise<Response> {
    const { app, links } = await this.#started;
    const response = await app.fetch(request);
    // Only the owner's posts can start a wait for consent.
    const mayHaveAsked = request.method === "POST" && response.status === 200;
    if (mayHaveAsked) await this.#schedulePoll(links);
    return response;
  }

  override async alarm(): Promise<void> {
    const { links } = await this.#started;
    await links.poll();
    await this.#schedulePoll(links);
  }

  async #schedulePoll(links: Links): Promise<void> {
    const seconds = links.secondsToNextPoll();
    if (seconds !== undefined) await this.ctx.storage.setAlarm(Date.now() + seconds * 1000);
  }
}

export default new Hono<{ Bindings: Env }>()
  .use(bodyLimit({ maxSize: MAX_BODY_BYTES }))
  .all("*", (c) => c.env.AGENT.getByName("owner").fetch(c.req.raw));
