import { AgentError, asRefusal } from "./error.ts";
import { send } from "./http.ts";
import { rule } from "./rules.ts";
import type { Company, Via } from "./types.ts";

/** Fetches the documents that the core asks for, and nothing else. */
export async function discover(origin: string, domain: string, via: Via): Promise<Company> {
  const docs: Record<string, string> = {};
  for (;;) {
    const { company, missing = "" } = rule("discover", { domain, via, origin, material: { docs } });
    if (company) return company;
    const got = await send(missing, { headers: { accept: "application/json" } }).catch(asRefusal);
    if (got instanceof AgentError || got.status !== 200) {
      const cause = got instanceof AgentError ? got.message : `${missing} answered ${got.status}`;
      throw new AgentError(502, "company_not_found", cause);
    }
    docs[missing] = await got.text();
  }
}
