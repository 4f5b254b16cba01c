// Proposals from the real edge.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { ok } from "../support/http.js";
import { PROPOSAL, startLibrary } from "./library.js";
import { DEPLOYED } from "./runtimes.js";

const { backend, company, relate } = await startLibrary();
const executions = (operation_id) => backend.received("operation.execute", { operation_id });
Object.assign(backend.on, {
  "operation.quote": ({ parameters: { due } }) =>
    due ? { summary: `Keep it until ${due}`, terms: { due } } : { refused: "name a day" },
  "operation.execute": () => ({ status: "applied" }),
  "operation.read_back": ({ operation_id }) => ({
    observed: executions(operation_id)[0].data.terms,
  }),
});

const approval = ({ terms_digest }) => ({ personApproved: true, terms_digest });

for (const [name, start] of Object.entries(DEPLOYED)) {
  describe(`proposals in ${name}`, () => {
    let running, agent;
    before(async () => ({ agent } = running = await start()));
    after(() => running.close());

    async function proposed() {
      const { link, path, send } = await relate(agent);
      const parameters = { due: "Friday" };
      const { content } = ok(await send({ action: PROPOSAL, summary: undefined, parameters }), 201);
      const [message] = await agent.messages(link.id);
      return { link, path, content, message, review: await agent.review(message) };
    }

    test("counters, accepts only what the person approved, and verifies the proof", async () => {
      const { link, content, message, review } = await proposed();
      assert.deepEqual([review.terms_digest, review.signed], [content.terms_digest, true]);
      for (const word of [undefined, { ...approval(review), personApproved: "yes" }]) {
        await assert.rejects(agent.accept(message, word), { name: "TypeError" });
      }
      await assert.rejects(agent.counter(message, {}), { code: "counter_rejected" });
      const second = await agent.counter(message, { due: "Monday" }, "Away until then");
      assert.deepEqual([second.proposal.terms.due, second.signed], ["Monday", false]);
      await assert.rejects(agent.accept(message, approval(review)), { code: "terms_changed" });
      await assert.rejects(agent.proof(message), { code: "no_outcome" });
      assert.equal(executions(content.operation_id).length, 0);

      assert.equal((await agent.accept(message, approval(second))).state, "succeeded");
      assert.equal((await agent.accept(message, approval(second))).state, "succeeded");
      const done = executions(content.operation_id).map(({ data }) => data.terms.due);
      assert.deepEqual(done, ["Monday"]);
      const proof = await agent.proof(message);
      const { final_state, revision, operation } = proof.verdict;
      assert.deepEqual([final_state, revision, operation], ["succeeded", 2, "matches"]);
      assert.deepEqual((await agent.messages(link.id))[0].proof, proof);
    });

    test("declines, and the proof records no approval", async () => {
      const { message, review } = await proposed();
      assert.equal((await agent.decline(message)).state, "cancelled");
      await assert.rejects(agent.accept(message, approval(review)), { status: 409 });
      const { final_state, approval: method } = (await agent.proof(message)).verdict;
      assert.deepEqual([final_state, method], ["cancelled", null]);
    });

    test("cannot accept after a revocation", async () => {
      const { path, content, message, review } = await proposed();
      ok(await company.delete(path));
      const refusal = { code: "relationship_revoked" };
      await assert.rejects(agent.accept(message, approval(review)), refusal);
      assert.equal(executions(content.operation_id).length, 0);
    });
  });
}
