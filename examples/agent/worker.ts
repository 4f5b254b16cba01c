// One person's agent: a Worker in front of one Durable Object.

import { DurableObject } from "cloudflare:workers";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { createAgent, durableObjectStorage } from "vxp-relationship/agent";
import { Errands } from "./errands.ts";
import { routes } from "./routes.ts";

const MAX_BODY_BYTES = 64 * 1024;

interface Env {
  AGENT: DurableObjectNamespace<Agent>;
  ORIGIN: string;
  OWNER_SECRET: string;
}

export class Agent extends DurableObject<Env> {
  readonly #agent = createAgent({
    url: this.env.ORIGIN,
    name: "Example Agent",
    storage: durableObjectStorage(this.ctx.storage),
  });
  readonly #errands = new Errands(this.#agent);
  readonly #app = routes(this.#agent, this.#errands, this.env.OWNER_SECRET);

  override async fetch(request: Request): Promise<Response> {
    const response = await this.#app.fetch(request);
    if (request.method === "POST" && response.ok) await this.#schedule();
    return response;
  }

  override async alarm(): Promise<void> {
    await this.#errands.run();
    await this.#schedule();
  }

  async #schedule(): Promise<void> {
    const due = await this.#errands.nextDue();
    if (due !== undefined) await this.ctx.storage.setAlarm(Math.ceil(due * 1000));
  }
}

export default new Hono<{ Bindings: Env }>()
  .use(bodyLimit({ maxSize: MAX_BODY_BYTES }))
  .all("*", (c) => c.env.AGENT.getByName("owner").fetch(c.req.raw));
