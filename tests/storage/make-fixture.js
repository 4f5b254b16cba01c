// Writes this version's fixture: `npm test -- tests/storage/make-fixture.js`.
// A released version's fixture never changes, since later versions must go on opening it.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import manifest from "../../package.json" with { type: "json" };
import { message } from "../poppy/agent.js";
import { now } from "../support/clock.js";
import { accept, askToExtend, lending, withHistory } from "../support/history.js";
import { ok } from "../support/http.js";
import { NOTICE } from "../support/setup.js";
import { storedObjects } from "../support/storage.js";
import { startFixtureWorld } from "./world.js";

const world = await startFixtureWorld();
const { edge, backend, company, native, poppyAgent } = world;

const who = ({ customer, user, tokens, path }) => ({ customer, sub: user.sub, tokens, path });

/** One customer with all that can be under way on the native profile. */
async function busy() {
  const link = await withHistory(native, { limits: { max_per_day: 4 } });
  const proofPath = `/operations/${link.operation.operation_id}/proof`;
  ok(await company.get(proofPath));
  const question = ok(await link.send({}, { "idempotency-key": "open" }), 201);
  const proposal = ok(await askToExtend(link), 201);
  link.user.inbox = () => new Response(null, { status: 503, headers: { "retry-after": "600" } });
  const undelivered = ok(await link.send({ action: NOTICE }), 201);
  return { ...who(link), question, proposal, undelivered };
}

/** The backend reads back other terms than it applied, so the resource stays locked. */
async function inDoubt() {
  const link = await native.establish({ capability: true });
  backend.on["operation.read_back"] = () => ({ observed: { days: 1 }, execution: "applied" });
  const operation = ok(await accept(link, ok(await askToExtend(link), 201)), 202);
  Object.assign(backend.on, lending);
  return { ...who(link), operation };
}

async function revoked() {
  const link = await native.establish();
  ok(await link.send(), 201);
  ok(await company.delete(link.path));
  return who(link);
}

async function withoutAccount() {
  const user = await native.agent.user();
  const jti = "used";
  ok(await user.session({ form: { assertion: await user.assertion({ jti, exp: now() + 290 }) } }));
  const request = ok(await askToExtend({ user, customer: "nobody" }), 202);
  return { sub: user.sub, jti, request, device: ok(await native.agent.requestConsent()) };
}

const talk = ({ customer, user, conversation: { id, cursor } }) => ({
  customer: customer.id,
  user: { sub: user.sub, tokens: user.tokens },
  conversation: { id, cursor },
});

async function asked() {
  const scene = await world.establish({ user: poppyAgent.user() });
  const { question } = await scene.ask();
  const events = ok(await scene.conversation.read()).events;
  return { ...talk(scene), question, events };
}

/** Work between two objects, of which only the first half was done. */
async function cutShort() {
  const erased = await withHistory(native);
  const approved = await world.offered({ user: poppyAgent.user() });
  const signedIn = await world.signIn({ user: poppyAgent.user() });
  const conversation = await signedIn.user.open();

  await edge.restart({ failingCalls: ["EraseFromParty", "Append", "Respond"] });
  ok(await company.delete(`/customers/${erased.customer}`), 503);
  await world.approve(approved.offer, approved.customer);
  ok(await conversation.post("messages", { message: message("Please alert me") }), 202);
  return {
    erased: who(erased),
    unannounced: talk(approved),
    unanswered: talk({ ...signedIn, conversation }),
  };
}

/** Without what the next retry of an event changes. */
async function exported(customer) {
  const { records } = ok(await company.get(`/customers/${customer}/export?limit=500`));
  for (const { data } of records.filter(({ type }) => type === "event")) {
    delete data.attempts;
    delete data.next_attempt_at;
  }
  return records.filter(({ type, data }) => type !== "event" || data.type === "question.ended");
}

/** The database as one file, without its write-ahead log. */
function bytesOf(file) {
  using database = new DatabaseSync(file);
  database.prepare("VACUUM INTO ?").run(`${file}.whole`);
  return readFileSync(`${file}.whole`, "hex");
}

test("make the fixture", async () => {
  const scenes = {};
  for (const scene of [busy, inDoubt, revoked, asked, withoutAccount]) {
    scenes[scene.name] = await scene();
  }
  const exports = {};
  for (const { customer } of Object.values(scenes).filter((scene) => scene.customer)) {
    exports[customer] = await exported(customer);
  }
  Object.assign(scenes, await cutShort());
  await edge.kill();

  const databases = Object.fromEntries(
    storedObjects(edge.stateFolder).map(({ file }) => [
      file,
      bytesOf(join(edge.stateFolder, file)),
    ]),
  );
  const fixture = JSON.stringify({ madeAt: Date.now(), scenes, exports, databases });
  writeFileSync(
    join(import.meta.dirname, `${manifest.version}.json.gz`),
    gzipSync(fixture, { level: 9 }),
  );
});
