import assert from "node:assert/strict";
import { test } from "node:test";
import { newAddress } from "../support/hosted.js";
import { atOnce, ok, tally } from "../support/http.js";
import { startPoppyWorld } from "./world.js";

const rate_limits = { poppy_calls_per_visitor: 4 };
const { edge, newAgent, signIn } = await startPoppyWorld({ config: { rate_limits } });

test("an approved agent's reads are not counted against its address", async () => {
  const { user } = await signIn();
  const conversation = await user.but({ address: newAddress() }).open();
  assert.deepEqual(tally(await atOnce(8, () => conversation.read())), { 200: 8 });
  ok(await conversation.post("close"), 202);
});

test("a new agent's reads are limited, and leave its posts alone", async () => {
  await edge.newWindow();
  const conversation = await (await newAgent()).user({ address: newAddress() }).open();
  const reads = await atOnce(8, () => conversation.read());
  assert.ok(tally(reads)["429 rate_limited"] >= 4);
  ok(await conversation.post("close"), 202);
});
