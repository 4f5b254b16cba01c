// A question with options of its own, in a conversation.

import assert from "node:assert/strict";
import { test } from "node:test";
import { testConfig } from "../support/setup.js";
import { startPoppyWorld } from "./world.js";

const actions = [{ ...testConfig({}).actions[0], open_options: true }];
const { establish } = await startPoppyWorld({ config: { actions } });

test("its text has its own labels, and only they choose", async () => {
  const { conversation, ask } = await establish();
  const options = [
    { id: "keep", label: "Flight 102" },
    { id: "later", label: "Flight 104" },
  ];
  const { question } = await ask({ options });
  assert.match(question.text, /"Flight 102" \/ "Flight 104"/);
  assert.match((await conversation.say("Return it")).text, /Nothing was decided/);
  assert.equal((await conversation.say("Flight 104, please")).decision, "later");
});
