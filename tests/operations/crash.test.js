import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "../support/eventually.js";
import { atOnce, ok } from "../support/http.js";
import { DUE, never } from "./library.js";
import { LATER, startOperations } from "./world.js";

const { edge, backend, link } = await startOperations();

test("O7, invariant 4: after kill -9 in mid-call, each operation is settled by reading", async () => {
  const cases = [
    { state: "failed", due: DUE, faults: { execute: never } },
    { state: "succeeded", due: LATER, faults: { execute: (usual) => (usual(), never()) } },
    { state: "succeeded", due: LATER, faults: { read_back: never } },
  ];
  const links = await atOnce(cases.length, () => link());
  const views = await atOnce(cases.length, (at) => links[at].propose());
  const cutShort = atOnce(cases.length, (at) => {
    links[at].loan.faults = cases[at].faults;
    return links[at].accept(views[at]).catch(() => "no answer");
  });
  await eventually(() => links.every(({ loan }) => loan.calls(Object.keys(loan.faults)[0]).length));
  await edge.kill();
  assert.deepEqual(await cutShort, Array(cases.length).fill("no answer"));
  for (const { loan } of links) loan.faults = {};
  await edge.start();

  // The agent that lost its answer tries again. The others' objects must wake by themselves.
  ok(await links[0].accept(views[0]));
  for (const [at, { state, due, faults }] of cases.entries()) {
    const [{ loan, audit }, view] = [links[at], views[at]];
    const event = await backend.next("operation.finished", { operation_id: view.operation_id });
    assert.deepEqual([event.state, loan.executions(), loan.due], [state, 1, due]);
    assert.equal((await audit(view)).body("outcome").state, faults.execute ? "unknown" : state);
  }
});
