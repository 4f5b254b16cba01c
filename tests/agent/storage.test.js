// What the agent keeps, on every storage.

import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { after, before, describe, test } from "node:test";
import { postgresStorage, sqliteStorage } from "vxp-relationship/agent";
import { atOnce, ok } from "../support/http.js";
import { unique } from "../support/setup.js";
import { startCompany } from "./company.js";
import { startPostgres } from "./postgres.js";
import { RUNTIMES } from "./runtimes.js";

async function pages(list, name) {
  const all = [];
  let cursor;
  do {
    const page = await list(cursor);
    all.push(page[name]);
    cursor = page.next;
  } while (cursor);
  return all;
}

for (const [name, start] of Object.entries(RUNTIMES)) {
  describe(`lists and ticks in ${name}`, () => {
    let running, agent;
    before(async () => ({ agent } = running = await start()));
    after(() => running.close());

    test("a tick polls what is due, and the links come in pages", async (t) => {
      const ids = [];
      for (const person of ["ana", "ana", "bo"]) {
        const { domain } = await startCompany(t, running);
        ids.push((await agent.ask({ company: domain, person })).id);
      }
      const { ran, failures, next_at } = await agent.tick();
      assert.deepEqual([ran, failures], [3, []]);
      assert.ok(next_at > Date.now() / 1000 + 3600);
      assert.equal((await agent.tick()).ran, 0);

      const all = await pages((cursor) => agent.listLinks({ limit: 2, cursor }), "links");
      assert.deepEqual(
        all.map((page) => page.map(({ state }) => state)),
        [["active", "active"], ["active"]],
      );
      assert.deepEqual(
        all.flat().map(({ id }) => id),
        ids.toSorted(),
      );
      const anas = await pages(
        (cursor) => agent.listLinks({ person: "ana", limit: 1, cursor }),
        "links",
      );
      assert.deepEqual(
        anas.flat().map(({ id }) => id),
        ids.slice(0, 2).toSorted(),
      );
    });

    test("a person's messages come newest first, in pages, by state and by kind", async (t) => {
      const company = Object.assign(await startCompany(t, running), {
        grants: { limits: { max_per_day: 9 } },
      });
      const person = unique("ana/ñ x");
      await company.relate({ person });
      for (const [jti, more] of [
        ["a"],
        ["b"],
        ["c", { replaces: "b" }],
        ["d", { alert_id: "1", options: ["y"] }],
        ["e"],
      ]) {
        ok(await company.send({ jti, content: { summary: jti, ...more } }), 202);
      }
      async function listed(filter) {
        const list = (cursor) => agent.listMessages({ person, limit: 2, cursor, ...filter });
        return (await pages(list, "messages"))
          .map((page) => page.map(({ id }) => id).join(""))
          .join(" ");
      }
      assert.equal(await listed(), "ed cb a");
      assert.equal(await listed({ state: "open" }), "ed ca");
      assert.equal(await listed({ state: "replaced" }), "b");
      assert.equal(await listed({ state: "open", kind: "question" }), "d");
      assert.equal(await listed({ person: person.slice(0, -1) }), "");
      for (const fault of [{ limit: 0 }, { cursor: "%" }, { state: "new" }, { kind: "letter" }]) {
        const refusal = { code: "invalid_request", message: new RegExp(`^${Object.keys(fault)}`) };
        await assert.rejects(agent.listMessages({ person, ...fault }), refusal);
      }
      await agent.erase(person);
      assert.deepEqual([await listed(), await agent.links(person)], ["", []]);
    });
  });
}

test("of many servers that commit against the same value in PostgreSQL, one wins", async (t) => {
  const server = await startPostgres();
  t.after(server.close);
  const storages = Array.from({ length: 4 }, () => postgresStorage(server.newPool()));
  for (const [expected, value] of [
    [undefined, "1"],
    ["1", "2"],
    ["2", undefined],
  ]) {
    const changes = ["a/", "b/"].map((key) => ({ key, expected, value }));
    const outcomes = await atOnce(16, (at) =>
      storages[at % 4].commit(at % 2 ? changes : changes.toReversed()),
    );
    assert.equal(outcomes.filter(Boolean).length, 1);
    assert.equal(await storages[0].get("b/"), value);
  }
});

test("a full disk is reported as one, and the storage goes on once there is room", () => {
  const database = new DatabaseSync(":memory:");
  const storage = sqliteStorage(database);
  database.exec("PRAGMA max_page_count = 4");
  const changes = [{ key: "a/", expected: undefined, value: "x".repeat(100_000) }];
  assert.throws(() => storage.commit(changes), /disk is full/);
  database.exec("PRAGMA max_page_count = 1000");
  assert.equal(storage.commit(changes), true);
});
