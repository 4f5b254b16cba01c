// One `tick()` with the same work due, among few links and among ten times as many.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { createAgent, memoryStorage, sqliteStorage } from "vxp-relationship/agent";
import { startCompany } from "../agent/company.js";
import { type Comparison, interleave, millisOf } from "./statistics.ts";

const [FEW, MANY] = [10_000, 100_000];
const DUE = 100;
const ROUNDS = 15;
const options = { url: "http://127.0.0.1:1", name: "Bench" };

type Company = Awaited<ReturnType<typeof startCompany>>;

/** What one active link leaves in storage, to be copied under other ids. */
async function oneLink(after: (close: () => Promise<void>) => void) {
  const storage = memoryStorage();
  const agent = createAgent({ ...options, storage });
  const company: Company = await startCompany({ after }, { url: options.url, agent });
  Object.assign(company.on, { "GET /vxp/relationships/rel_1": () => ({ state: "active" }) });
  const { id, person } = await company.relate({});
  await agent.tick();
  return { id, person, rows: (await storage.scan?.("", "~", Infinity)) ?? [] };
}

/** Fills a database, and gives the function that times one round in it. */
function populate(
  database: DatabaseSync,
  count: number,
  model: Awaited<ReturnType<typeof oneLink>>,
) {
  const agent = createAgent({ ...options, storage: sqliteStorage(database) });
  const put = database.prepare("INSERT OR REPLACE INTO vxp_agent VALUES (?, ?)");
  const ids = Array.from({ length: count }, () => crypto.randomUUID());
  database.exec("PRAGMA journal_mode = WAL; BEGIN");
  for (const [index, id] of ids.entries()) {
    const own = (text: string) =>
      text.replaceAll(model.id, id).replaceAll(model.person, `p${index}`);
    for (const [key, value] of model.rows) put.run(own(key), own(value));
  }
  database.exec("COMMIT");
  const get = database.prepare("SELECT value FROM vxp_agent WHERE key = ?");
  return async () => {
    // Each round makes the routine check of other links due.
    for (const id of ids.splice(0, DUE)) {
      const link = JSON.parse(String(get.get(`link/${id}/`)?.value));
      put.run(`link/${id}/`, JSON.stringify({ ...link, own: { ...link.own, check_at: 0 } }));
      const at = ["0".repeat(15), "link", id];
      put.run(`due/${at.join("/")}/`, JSON.stringify({ at, to: ["link", id] }));
    }
    return millisOf(async () => {
      const { ran, failures } = await agent.tick();
      if (ran !== DUE || failures.length > 0) throw new Error(`${ran} ran`, { cause: failures[0] });
    });
  };
}

export async function tickGrowth(): Promise<Comparison> {
  await using cleanUp = new AsyncDisposableStack();
  const folder = mkdtempSync(join(tmpdir(), "vxp-bench-"));
  cleanUp.defer(() => rmSync(folder, { recursive: true, force: true }));
  const model = await oneLink((close) => cleanUp.defer(close));
  const side = (count: number) =>
    populate(cleanUp.use(new DatabaseSync(join(folder, `${count}.sqlite`))), count, model);
  const [many, few] = [side(MANY), side(FEW)];
  await interleave(2, many, few);
  return await interleave(ROUNDS, many, few);
}
