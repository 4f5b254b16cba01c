// The Durable Object that holds everything, and whose alarm does the work that nobody asks for.

import { DurableObject } from "cloudflare:workers";
import { refusal } from "../company/refusal.ts";
import { isLoopback } from "./loopback.ts";
import { assemble, type Parts } from "./parts.ts";
import { routes } from "./routes.ts";
import { SignIn } from "./sign-in.ts";

/** The alarm waits this long for its jobs, so that a company that hangs holds up no other. */
const PATIENCE_MS = 2000;
const MIN_ALARM_DELAY_MS = 200;
const ALARM_LEASE_MS = 60_000;
const ORIGIN_KEY = "origin";

export interface Env {
  AGENT: DurableObjectNamespace<Agent>;
  OWNER_SECRET: string;
  /** What consent screens call the agent. */
  AGENT_NAME?: string;
  /** Where the agent is served. By default, where its owner first signed in. */
  ORIGIN?: string;
}

function faultIn({ OWNER_SECRET }: Env, origin: string): string | undefined {
  if (!OWNER_SECRET?.trim()) return "the secret OWNER_SECRET is not set";
  const url = URL.parse(origin);
  if (url?.origin === origin && (url.protocol === "https:" || isLoopback(url))) return undefined;
  return "the agent's address, or ORIGIN, must be like https://agent.example";
}

export class Agent extends DurableObject<Env> {
  readonly #signIn = new SignIn(this.ctx.storage.kv, this.env.OWNER_SECRET);
  #running?: { parts: Parts; app: ReturnType<typeof routes> };

  override async fetch(request: Request): Promise<Response> {
    const origin = this.#origin() ?? new URL(request.url).origin;
    const fault = faultIn(this.env, origin);
    if (fault) return refusal(503, "temporarily_unavailable", fault);
    const { parts, app } = this.#runningAt(origin);
    const mayChange = request.method !== "GET";
    // The request may leave work behind, even if it never ends.
    if (mayChange) await this.#ringBy(Date.now() + ALARM_LEASE_MS);
    const response = await app.fetch(request);
    if (mayChange) await this.#schedule(parts);
    return response;
  }

  override async alarm(): Promise<void> {
    const origin = this.#origin();
    if (!origin) return;
    const { parts } = this.#runningAt(origin);
    // The platform gives up on an alarm that keeps failing, so the next one is set first.
    await this.ctx.storage.setAlarm(Date.now() + ALARM_LEASE_MS);
    const jobs = [parts.agent.tick(), parts.errands.run()].map((job) =>
      job.then(() => this.#schedule(parts)).catch(console.error),
    );
    await Promise.race([Promise.all(jobs), scheduler.wait(PATIENCE_MS)]);
    await this.ctx.storage.deleteAlarm();
    await this.#schedule(parts);
  }

  #origin(): string | undefined {
    return this.env.ORIGIN?.replace(/\/$/, "") || this.ctx.storage.kv.get(ORIGIN_KEY);
  }

  #runningAt(origin: string) {
    if (this.#running?.parts.origin === origin) return this.#running;
    const { storage } = this.ctx;
    const parts = assemble(storage, origin, this.env.AGENT_NAME?.trim() || "Personal Agent");
    // Companies know the agent by its address, so it must not follow the Host of later requests.
    const keepOrigin = () => void (this.#origin() || storage.kv.put(ORIGIN_KEY, origin));
    return (this.#running = { parts, app: routes(parts, this.#signIn, keepOrigin) });
  }

  async #schedule({ agent, errands }: Parts): Promise<void> {
    const next = Math.min((await agent.nextTick()) ?? Infinity, await errands.nextAt());
    if (next < Infinity) await this.#ringBy(Math.ceil(next * 1000));
  }

  async #ringBy(time: number): Promise<void> {
    const at = Math.max(time, Date.now() + MIN_ALARM_DELAY_MS);
    const set = await this.ctx.storage.getAlarm();
    if (set === null || at < set) await this.ctx.storage.setAlarm(at);
  }
}
