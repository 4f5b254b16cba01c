// Sample customers for the store's console. Two more agents connect them and answer for them, through the
// same interfaces as any other.

import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { Hono } from "hono";
import { createAgent, sqliteStorage, type Agent } from "vxp-relationship/agent";
import { ORDERS } from "../../../examples/store/data.ts";
import type { Store } from "../../../examples/store/backend.ts";
import { daysAhead, deliveryProposal, fraudCheck } from "../../../examples/store/orders.ts";
import type { SampleProgress } from "../../../www/demo/scene.ts";

const CUSTOMERS = 240;
/** Each customer waits five seconds for the agent's poll, so several are played at once, each a little later. */
const AT_ONCE = 25;
const STAGGER_MILLIS = 200;

export interface SampleAgent {
  agent: Agent;
  app: Hono;
}

export function sampleAgent(name: string, url: string, databaseFile: string): SampleAgent {
  const agent = createAgent({ name, url, storage: sqliteStorage(new DatabaseSync(databaseFile)) });
  return { agent, app: new Hono().all("*", (c) => agent.fetch(c.req.raw)) };
}

/** One customer connects an agent, is asked about an order, and does one of several things. */
async function playCustomer(store: Store, agent: Agent, number: number): Promise<void> {
  const { api, customers, orders } = store;
  const [id, orderId] = [`sample_${number}`, `S-${5000 + number}`];
  if ((await api.relationships(id, { limit: 1 })).relationships.length > 0) return;
  const phone = `+1303555${String(number).padStart(4, "0")}`;
  customers.add({ id, name: `Sample ${number}`, phone, email: `sample${number}@example.com` });
  orders.add({ ...ORDERS[number % ORDERS.length]!, id: orderId, customer_id: id });

  const link = await agent.ask({ company: new URL(api.issuer).host, person: id, max_per_day: 5 });
  const approval = {
    customer_id: id,
    evidence: { method: "password" },
    approved: true,
    relationship: true,
  };
  await api.decide(link.consent?.user_code ?? "", approval);
  for await (const { state } of agent.follow(link.id)) if (state !== "pending") break;

  // An agent that has lost the relationship refuses what the store sends.
  if (number % 23 === 0) await agent.forget(link.id);
  const order = orders.get(orderId)!;
  const question = {
    ...fraudCheck(order),
    expires_in: number % 11 === 0 || number % 23 === 0 ? 10 : 86_400,
  };
  const { relationship_id } = await api.send(question, { idempotencyKey: crypto.randomUUID() });
  if (number % 23 === 0 || number % 11 === 0 || number % 7 === 0) return;
  const [asked] = await agent.messages(link.id);
  if (asked) await agent.answer(asked, number % 5 === 0 ? "bloquear" : "confirmar");

  if (number % 8 === 0) {
    await api.send(deliveryProposal(order, daysAhead(10)), { idempotencyKey: crypto.randomUUID() });
    const proposal = (await agent.messages(link.id)).find(({ kind }) => kind === "proposal")!;
    const { terms_digest } = await agent.review(proposal);
    await agent.accept(proposal, { personApproved: true, terms_digest });
  } else if (number % 17 === 0) {
    await api.revokeForPerson(id, relationship_id);
  }
}

/** A POST makes the customers that are missing, unless that is under way. Both methods give the progress. */
export function sampleRoutes(store: Store, agents: SampleAgent[]): Hono {
  const progress: SampleProgress = { isRunning: false, made: 0, total: CUSTOMERS };

  async function makeAll(): Promise<void> {
    Object.assign(progress, { isRunning: true, made: 0, failure: undefined });
    const numbers = Array.from({ length: CUSTOMERS }, (_, index) => index + 1).values();
    async function work(_: unknown, place: number): Promise<void> {
      await sleep(place * STAGGER_MILLIS);
      for (const number of numbers) {
        const { agent } = agents[number % 3 === 0 ? 1 : 0]!;
        await playCustomer(store, agent, number).then(
          () => progress.made++,
          (error: Error) => (progress.failure = error.message),
        );
      }
    }
    await Promise.all(Array.from({ length: AT_ONCE }, work));
    progress.isRunning = false;
  }

  return new Hono().on(["GET", "POST"], "/", (c) => {
    if (c.req.method === "POST" && !progress.isRunning) void makeAll();
    return c.json(progress);
  });
}
