// Standing answers: what one binds, and what it never covers.

import assert from "node:assert/strict";
import { test } from "node:test";
import { OTHER_QUESTION, QUESTION } from "../support/setup.js";
import { startMaker } from "./maker.js";
import { ACTIONS, BRANCHES, CHOICE, relate, startLibrary } from "./world.js";

const [library, otherLibrary] = [await startLibrary(), await startLibrary()];
const maker = await startMaker(library);
const { standingAnswers } = maker.mcp;

const newest = async ({ person }) => (await maker.agent.listMessages({ person })).messages[0];
const stateOf = async ({ call }, { id }, option) => (await call("answer", { id, option })).state;

/** A person who always keeps the book. */
async function keeper(t) {
  const ana = await maker.newPerson(t);
  await ana.send();
  return { ...ana, standing: await standingAnswers.set(ana.person, await newest(ana), "keep") };
}

test("it covers that option of that question, for that person, until it is removed", async (t) => {
  const ana = await keeper(t);
  assert.equal(await stateOf(ana, await ana.ask(), "return"), "needs_approval");
  assert.equal(await stateOf(ana, await ana.ask(), "keep"), "answered");
  const unasked = await ana.send();
  assert.equal((await standingAnswers.apply(await newest(ana))).decision, "keep");
  assert.equal(await ana.decisionOn(unasked), "keep");
  await ana.send({ action: OTHER_QUESTION });
  assert.equal(await standingAnswers.apply(await newest(ana)), undefined);

  const bruno = await maker.newPerson(t);
  assert.equal(await stateOf(bruno, await bruno.ask(), "keep"), "needs_approval");
  const foreign = standingAnswers.set(bruno.person, await newest(ana), "collect");
  await assert.rejects(foreign, { code: "message_not_found" });

  await standingAnswers.remove(ana.person, ana.standing.id);
  assert.equal(await stateOf(ana, await ana.ask(), "keep"), "needs_approval");
});

test("from onMessage, it answers while the company is still delivering", async (t) => {
  const ana = await keeper(t);
  maker.onMessage = (message) => standingAnswers.apply(message);
  t.after(() => delete maker.onMessage);
  assert.equal(await ana.decisionOn(await ana.send()), "keep");
});

test("another company's question with the same words is not covered", async (t) => {
  const ana = await keeper(t);
  await (await relate(otherLibrary, ana)).send();
  assert.equal(await stateOf(ana, await ana.newest(), "keep"), "needs_approval");
});

test("none can be set for a proposal, or for options that vary", async (t) => {
  const ana = await maker.newPerson(t);
  const refusal = { code: "standing_answer_not_allowed" };
  await ana.propose();
  await assert.rejects(standingAnswers.set(ana.person, await newest(ana), "accept"), refusal);
  await ana.send({ action: CHOICE, options: BRANCHES });
  await assert.rejects(standingAnswers.set(ana.person, await newest(ana), "north"), refusal);
  assert.deepEqual(await standingAnswers.list(ana.person), []);
});

test("once the company changes a label, the person is asked again", async (t) => {
  const ana = await keeper(t);
  const actions = structuredClone(ACTIONS);
  actions.find(({ id }) => id === QUESTION).options[0].wording.en = "Buy it";
  await library.edge.restart({ config: { actions } });
  assert.equal(await stateOf(ana, await ana.ask(), "keep"), "needs_approval");
  assert.equal(await standingAnswers.apply(await newest(ana)), undefined);
});
