// The agent in a Durable Object. `POST /__call` with `[method, ...arguments]` stands for its developer.

import { DurableObject } from "cloudflare:workers";
import { createAgent, durableObjectStorage } from "vxp-relationship/agent";

export class Holder extends DurableObject {
  agent = createAgent({
    url: this.env.AGENT_URL,
    name: "Test Agent",
    storage: durableObjectStorage(this.ctx.storage),
  });

  async fetch(request) {
    if (new URL(request.url).pathname !== "/__call") return this.agent.fetch(request);
    const [method, ...values] = await request.json();
    return this.agent[method](...values).then(
      (value) => Response.json({ value }),
      (error) => Response.json({ error: { ...error, name: error.name, message: error.message } }),
    );
  }
}

export default { fetch: (request, env) => env.HOLDER.getByName("agent").fetch(request) };
