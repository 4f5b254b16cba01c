// Proposals, as the person reads them among their agents' messages.

import assert from "node:assert/strict";
import { test } from "node:test";
import { HOUR } from "../support/clock.js";
import { ok } from "../support/http.js";
import { LATER, startOperations } from "./world.js";

const { edge, company, link } = await startOperations();

test("each proposal shows its latest terms and what came of them", async () => {
  const { customer, propose, accept, counter, cancel } = await link();
  async function newest() {
    const { agents } = ok(await company.get(`/customers/${customer}/overview`));
    const [{ text, detail }] = agents[0].messages.lines;
    return `${text}: ${detail}`;
  }
  const first = await propose();
  assert.equal(await newest(), `Keep Middlemarch until ${LATER}: Waiting for an answer`);
  ok(await accept(ok(await counter(first, { due: "2027-01-20" }))));
  assert.equal(await newest(), "Keep Middlemarch until 2027-01-20: Accepted and done");
  ok(await cancel(await propose()));
  assert.match(await newest(), /: Declined by your agent$/);
  await propose();
  await edge.advance(HOUR);
  assert.match(await newest(), /: Not answered in time$/);
});
