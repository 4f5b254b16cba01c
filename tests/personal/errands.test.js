// What the agent does while its owner is away: the webhook, standing answers and proofs.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { connectClient, startLibrary } from "../mcp/world.js";
import { eventually } from "../support/eventually.js";
import { ok } from "../support/http.js";
import { serve } from "../support/server.js";
import { NOTICE } from "../support/setup.js";
import { startAgent } from "./agent.js";

const [library, agent] = [await startLibrary(), await startAgent()];
const { owner } = agent;

const hook = { posts: [], status: 204 };
const receiver = await serve(async (request) => {
  const text = await request.text();
  if (hook.status === 204) hook.posts.push(text);
  return new Response(null, { status: hook.status });
});
after(receiver.close);
const nextPost = () => eventually(() => hook.posts.shift());
const nextNews = async () => JSON.parse(await nextPost());
const side = await agent.relate(library);

test("the webhook hears of each arrival and approval, in none of the company's words", async (t) => {
  const { last } = await owner("PUT", "/webhook", { url: receiver.url });
  assert.deepEqual([last.failure, (await nextNews()).event], [undefined, "test"]);
  await side.send({ summary: "<!channel> @everyone" });
  const text = `${library.domain} asks you a question. ${agent.url}/`;
  assert.deepEqual(await nextNews(), {
    event: "question",
    text,
    content: text,
    url: `${agent.url}/`,
  });

  const { token } = await owner("POST", "/assistants", { name: "Script" });
  const tools = await connectClient(t, agent.mcp, { token });
  const held = await tools.call("answer", { id: (await tools.newest()).id, option: "keep" });
  assert.partialDeepStrictEqual(await nextNews(), { event: "approval", url: held.approval_url });
});

test("a post that fails is shown, and is repeated after a restart", async () => {
  await owner("PUT", "/webhook", { url: receiver.url, format: "text" });
  await nextPost();
  hook.status = 503;
  await side.send({ action: NOTICE });
  await eventually(async () => (await agent.overview()).webhook.last.failure === "it answered 503");
  await agent.restart();
  hook.status = 204;
  assert.equal(await nextPost(), `${library.domain} sent you a notice. ${agent.url}/`);
});

test("a standing answer is given with no page open, and the owner is told", async () => {
  await side.send();
  assert.match(await nextPost(), /asks you a question/);
  const choice = { message_id: (await side.newest()).id, decision: "return", always: true };
  await owner("POST", `/links/${side.id}/answer`, choice);
  const question = await side.send();
  assert.match(await nextPost(), /got your standing answer/);
  assert.equal(await side.decisionOn(question), "return");
  assert.deepEqual(hook.posts, []);
});

test("a proposal that waits for the company's staff is followed to its proof", async () => {
  side.loan.quote = { review_required: true };
  const { content } = await side.propose();
  const { id, review } = await eventually(
    async () => (await side.newest()).review && side.newest(),
  );
  const { terms_digest } = review;
  await owner("POST", `/links/${side.id}/accept`, { message_id: id, terms_digest });
  assert.equal((await side.newest()).review.state, "waiting_human");
  const decision = { decision: "denied", terms_digest, role: "librarian" };
  ok(await library.company.call("POST", `/operations/${content.operation_id}/review`, decision));
  const { verdict } = await eventually(async () => (await side.newest()).proof);
  assert.equal(verdict.final_state, "failed");
});
